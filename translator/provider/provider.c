/* What providers have in common: their patterns, their points and their sites. */
#include "translator/provider/provider.h"

#include "translator/tree/tree.h"

#include <inttypes.h>
#include <string.h>

struct spelling {
	struct unit *u;
	const struct provider *provider;
	void (*each)(const struct provider *, const struct point *form, void *data);
	void *data;
};

static struct component *component_parse(struct unit *u, const char *text)
{
	struct component *component = arena_new(u->arena, struct component);
	size_t length = strcspn(text, "(");

	component->name = arena_strndup(u->arena, text, length);
	if (text[length])
		component->parameter = arena_make(
			u->arena, struct expr,
			.kind = strcmp(text + length, "(STR)") ? EXPR_NUMBER : EXPR_STRING);
	return component;
}

static struct point *form_parse(struct unit *u, const char *text)
{
	struct point *form = arena_new(u->arena, struct point);
	g_auto(GStrv) parts = g_strsplit(text, ".", -1);

	for (char **part = parts; *part; part++)
		list_add(u->arena, &form->components, component_parse(u, *part));
	return form;
}

static const char *bracket_end(const char *open)
{
	int depth = 0;

	for (;; open++) {
		depth += (*open == '[') - (*open == ']');
		if (!depth)
			return open;
	}
}

/* Spells the pattern without its first optional part, and then with it. */
static void pattern_spell(const struct spelling *s, const char *pattern)
{
	const char *open = strchr(pattern, '[');

	if (!open) {
		s->each(s->provider, form_parse(s->u, pattern), s->data);
		return;
	}

	const char *close = bracket_end(open);
	int before = (int)(open - pattern), inside = (int)(close - open - 1);

	pattern_spell(s, arena_printf(s->u->arena, "%.*s%s", before, pattern, close + 1));
	pattern_spell(s, arena_printf(s->u->arena, "%.*s%.*s%s", before, pattern, inside, open + 1,
				      close + 1));
}

void provider_forms(struct unit *u,
		    void (*each)(const struct provider *, const struct point *form, void *data),
		    void *data)
{
	for (const struct provider *const *family = provider_families; *family; family++)
		for (const struct provider *row = *family; row->pattern; row++)
			pattern_spell(&(struct spelling){ u, row, each, data }, row->pattern);
}

static void parameter_append(GString *text, const struct expr *parameter)
{
	if (parameter->kind == EXPR_NUMBER) {
		g_string_append_printf(text, "(%" PRId64 ")", parameter->number);
		return;
	}
	g_string_append(text, "(\"");
	for (const char *at = parameter->text; *at; at++) {
		if (*at == '"' || *at == '\\')
			g_string_append_c(text, '\\');
		g_string_append_c(text, *at);
	}
	g_string_append(text, "\")");
}

static const char *components_text(struct unit *u, const struct point *point, bool is_form)
{
	g_autoptr(GString) text = g_string_new(NULL);

	list_each(component, &point->components) {
		if (text->len)
			g_string_append_c(text, '.');
		g_string_append(text, component->name);
		if (component->parameter && is_form)
			g_string_append(text, component->parameter->kind == EXPR_NUMBER
						      ? "(number)"
						      : "(string)");
		else if (component->parameter)
			parameter_append(text, component->parameter);
	}
	return arena_strdup(u->arena, text->str);
}

const char *form_text(struct unit *u, const struct point *form)
{
	return components_text(u, form, true);
}

const char *point_text(struct unit *u, const struct point *point)
{
	return components_text(u, point, false);
}

void point_append(struct unit *u, struct point *point, const char *name, const char *text)
{
	list_add(u->arena, &point->components,
		 arena_make(u->arena, struct component, .name = name,
			    .parameter = text ? expr_string(u, point->range, text) : NULL));
}

const struct component *point_find(const struct point *point, const char *name)
{
	list_each(component, &point->components)
		if (!strcmp(component->name, name))
			return component;
	return NULL;
}

const char *point_string(const struct point *point, const char *name)
{
	const struct component *component = point_find(point, name);

	return component && component->parameter ? component->parameter->text : NULL;
}

int64_t point_number(const struct point *point, const char *name, int64_t absent)
{
	const struct component *component = point_find(point, name);

	return component && component->parameter ? component->parameter->number : absent;
}

struct site *site_add(struct unit *u, struct resolution *out, enum site_kind kind,
		      const char *point)
{
	struct site *site = arena_make(u->arena, struct site, .point = point, .kind = kind);

	list_add(u->arena, &out->sites, site);
	return site;
}
