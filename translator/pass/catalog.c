#include "translator/pass/catalog.h"
#include "translator/front/library.h"

#include <fnmatch.h>
#include <string.h>

enum {
	MAX_CHOICES_SHOWN = 12
};

/* The tree goes by names alone; parameters are compared at its ends. */
struct node {
	const char *name;
	struct node *parent;
	int depth;
	GTree *children; /* or NULL */
	LIST(struct meaning) meanings;
	const char
		*unread; /* the name of library aliases that belong here and are not yet parsed */
	const struct alias_source *source; /* of what has yet to be put here, or below a root */
};

struct catalog {
	struct unit *u;
	struct node root;
	GHashTable *files; /* whose aliases are in the tree */
};

/* A point on its way down the tree. */
struct descent {
	struct catalog *catalog;
	const struct point *point;
	GPtrArray *parameters; /* what the point gives each level so far */
	GHashTable *found;     /* ** can reach one meaning in several ways */
	struct matches matches;
};

static struct node *node_child(const struct node *node, const char *name)
{
	return node->children ? g_tree_lookup(node->children, name) : NULL;
}

static struct node *node_grow(struct catalog *catalog, struct node *node, const char *name)
{
	struct node *child = node_child(node, name);

	if (child)
		return child;
	if (!node->children)
		node->children = arena_adopt(catalog->u->arena, g_tree_new((GCompareFunc)strcmp),
					     (GDestroyNotify)g_tree_unref);
	child = arena_make(catalog->u->arena, struct node, arena_strdup(catalog->u->arena, name),
			   node, .depth = node->depth + 1);
	g_tree_insert(node->children, (void *)child->name, child);
	return child;
}

#define node_each_child(at, node)                                                               \
	for (GTreeNode *at = (node)->children ? g_tree_node_first((node)->children) : NULL; at; \
	     at = g_tree_node_next(at))

static void meaning_add(struct catalog *catalog, struct meaning meaning)
{
	struct node *node = &catalog->root;

	list_each(component, &meaning.name->components)
		node = node_grow(catalog, node, component->name);
	list_add(catalog->u->arena, &node->meanings, arena_copy(catalog->u->arena, &meaning));
}

static void form_add(const struct provider *provider, const struct point *form, void *catalog)
{
	meaning_add(catalog, (struct meaning){ .name = form, .provider = provider });
}

static void file_add(struct file *file, void *data)
{
	struct catalog *catalog = data;

	if (!g_hash_table_add(catalog->files, file))
		return;
	list_each(alias, &file->aliases)
		list_each(name, &alias->names)
			meaning_add(catalog, (struct meaning){ name, NULL, alias, file });
}

static void unread_add(const char *name, void *data)
{
	struct catalog *catalog = data;
	struct node *node = &catalog->root;
	g_auto(GStrv) parts = g_strsplit(name, ".", -1);

	for (char **part = parts; *part; part++)
		node = node_grow(catalog, node, *part);
	node->unread = arena_strdup(catalog->u->arena, name);
}

struct generation {
	struct catalog *catalog;
	struct node *node;
	const struct alias_source *source;
};

static void generated_name_add(const char *name, void *data)
{
	const struct generation *g = data;
	struct node *node = node_grow(g->catalog, g->node, name);

	node->source = node_grow(g->catalog, node, "return")->source = g->source;
}

static void generated_text_add(const char *text, void *data)
{
	const struct generation *g = data;
	struct unit *u = g->catalog->u;
	struct file *file = parse_generated(u, g->source->title, arena_strdup(u->arena, text));

	if (file)
		file_add(file, g->catalog);
}

/* Before its children are looked at. */
static void node_open(struct catalog *catalog, struct node *node)
{
	if (node->source && node->depth == 1) {
		struct generation g = { catalog, node, g_steal_pointer(&node->source) };

		g.source->list(catalog->u, generated_name_add, &g);
	}
}

static void node_generate(struct catalog *catalog, struct node *node)
{
	struct generation g = { catalog, node, g_steal_pointer(&node->source) };
	bool returns = node->depth == 3;
	const struct node *named = returns ? node->parent : node;

	g.source->write(catalog->u, named->parent->name, named->name, returns, generated_text_add,
			&g);
}

struct catalog *catalog_open(struct unit *u)
{
	struct catalog *catalog =
		arena_make(u->arena, struct catalog, u, .files = arena_table(u->arena));

	provider_forms(u, form_add, catalog);
	for (const struct alias_source *const *source = alias_sources; *source; source++)
		for (const char *const *root = (*source)->roots; *root; root++)
			node_grow(catalog, &catalog->root, *root)->source = *source;
	list_each(file, &u->files)
		file_add(file, catalog);
	library_names(u, LIBRARY_ALIAS, unread_add, catalog);
	return catalog;
}

static void node_read(struct catalog *catalog, struct node *node)
{
	const char *name = g_steal_pointer(&node->unread);

	node_open(catalog, node);
	if (node->source)
		node_generate(catalog, node);
	if (name)
		library_find(catalog->u, LIBRARY_ALIAS, name, file_add, catalog);
}

bool point_has_wildcard(const struct point *point)
{
	list_each(component, &point->components) {
		const struct expr *parameter = component->parameter;

		if (strchr(component->name, '*') || (parameter && parameter->kind == EXPR_STRING &&
						     strpbrk(parameter->text, "*?[")))
			return true;
	}
	return false;
}

/* A provider takes any literal of the right kind, and an alias only its own. */
static bool parameter_fits(const struct expr *given, const struct expr *own, bool is_alias)
{
	if (!given || !own)
		return given == own;
	if (given->kind != own->kind)
		return false;
	if (!is_alias)
		return true;
	if (given->kind == EXPR_NUMBER)
		return given->number == own->number;
	return !strcmp(given->text, own->text) || !fnmatch(given->text, own->text, 0);
}

static bool meaning_fits(const struct descent *d, const struct meaning *meaning)
{
	for (int i = 0; i < meaning->name->components.count; i++)
		if (!parameter_fits(d->parameters->pdata[i],
				    meaning->name->components.items[i]->parameter, meaning->alias))
			return false;
	return true;
}

static void match_add(struct descent *d, const struct meaning *meaning, int suffix)
{
	struct arena *arena = d->catalog->u->arena;
	struct match *match = arena_make(arena, struct match, meaning, *d->point);

	match->point.components = (typeof(match->point.components)){ 0 };
	for (int i = 0; i < meaning->name->components.count; i++) {
		struct component *component = arena_copy(arena, meaning->name->components.items[i]);

		component->range = d->point->range;
		if (meaning->provider)
			component->parameter = d->parameters->pdata[i];
		list_add(arena, &match->point.components, component);
	}
	for (int i = suffix; i < d->point->components.count; i++)
		list_add(arena, &match->point.components, d->point->components.items[i]);
	list_add(arena, &d->matches.list, match);
}

/* Takes the node's aliases or its providers, with the components from `suffix` on left over. */
static bool node_take(struct descent *d, struct node *node, bool aliases, int suffix)
{
	bool any = false;

	node_read(d->catalog, node);
	list_each(meaning, &node->meanings) {
		if (!meaning->alias == aliases || !meaning_fits(d, meaning))
			continue;
		any = true;
		if (g_hash_table_add(d->found, meaning))
			match_add(d, meaning, suffix);
	}
	return any;
}

static bool node_descend(struct descent *d, struct node *node, int at);

static bool child_enter(struct descent *d, struct node *child, int at)
{
	g_ptr_array_set_size(d->parameters, child->depth - 1);
	g_ptr_array_add(d->parameters, d->point->components.items[at]->parameter);
	return node_descend(d, child, at + 1);
}

/* Each ** may also stand for a *, a dot and then ** again. */
static bool glob_descend(struct descent *d, struct node *node, int at, const char *glob)
{
	bool any = false;

	node_each_child(item, node)
	{
		struct node *child = g_tree_node_value(item);

		if (strstr(glob, "**"))
			node_open(d->catalog, child);
		if (g_pattern_match_simple(glob, child->name))
			any |= child_enter(d, child, at);
		for (const char *rest = strstr(glob, "**"); rest && child->children;
		     rest = strstr(rest + strspn(rest, "*"), "**")) {
			g_autofree char *head = g_strndup(glob, rest - glob + 1);

			if (!g_pattern_match_simple(head, child->name))
				continue;
			g_ptr_array_set_size(d->parameters, node->depth);
			g_ptr_array_add(d->parameters, NULL);
			any |= glob_descend(d, child, at, rest);
		}
	}
	return any;
}

/* What follows an alias's name is a suffix only if no longer name takes it. */
static bool node_descend(struct descent *d, struct node *node, int at)
{
	node_open(d->catalog, node);
	if (at == d->point->components.count) {
		bool any = node_take(d, node, true, at);

		return node_take(d, node, false, at) || any;
	}

	const char *name = d->point->components.items[at]->name;
	struct node *child = node_child(node, name);

	if (child ? child_enter(d, child, at)
		  : strchr(name, '*') && glob_descend(d, node, at, name))
		return true;
	return node_take(d, node, true, at);
}

struct matches catalog_match(struct catalog *catalog, const struct point *point)
{
	g_autoptr(GPtrArray) parameters = g_ptr_array_new();
	g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
	struct descent d = { catalog, point, parameters, found, { { 0 } } };

	node_descend(&d, &catalog->root, 0);
	return d.matches;
}

static void choice_append(GString *text, const char *choice, bool first, bool last)
{
	g_string_append_printf(text, "%s%s", first ? "" : last ? " or " : ", ", choice);
}

static const char *forms_advice(struct catalog *catalog, const struct node *node)
{
	struct unit *u = catalog->u;
	g_autoptr(GString) text = g_string_new("; write it as ");
	int count = MIN(node->meanings.count, MAX_CHOICES_SHOWN);

	for (int i = 0; i < count; i++) {
		const struct meaning *meaning = node->meanings.items[i];

		choice_append(text, (meaning->alias ? point_text : form_text)(u, meaning->name),
			      i == 0, i == count - 1);
	}
	return arena_strdup(u->arena, text->str);
}

static const char *children_advice(struct catalog *catalog, const struct node *node)
{
	struct arena *arena = catalog->u->arena;
	g_autoptr(GString) text = g_string_new(NULL);

	if (!node->parent)
		return "; stap -l '*WORD*' searches every kind of point";
	if (!node->children)
		return arena_printf(arena, "; nothing can follow '%s'", node->name);
	if (g_tree_nnodes(node->children) > MAX_CHOICES_SHOWN)
		return arena_printf(arena, "; stap -l lists what can follow '%s'", node->name);
	node_each_child(item, node)
		choice_append(text, g_tree_node_key(item), !text->len, !g_tree_node_next(item));
	return arena_printf(arena, "; '%s' is followed by %s", node->name, text->str);
}

const char *catalog_advice(struct catalog *catalog, const struct point *point)
{
	struct node *node = &catalog->root;

	list_each(component, &point->components) {
		struct node *child = node_child(node, component->name);

		if (child) {
			node = child;
			continue;
		}

		struct suggestion suggestion = { .wanted = component->name };

		node_each_child(item, node) suggestion_offer(&suggestion, g_tree_node_key(item));

		return suggestion.best ? suggestion_hint(catalog->u, &suggestion, "")
				       : children_advice(catalog, node);
	}
	node_read(catalog, node);
	return node->meanings.count ? forms_advice(catalog, node) : children_advice(catalog, node);
}

static void node_visit(struct catalog *catalog, struct node *node,
		       void (*each)(const struct meaning *, void *data), void *data)
{
	node_read(catalog, node);
	list_each(meaning, &node->meanings)
		each(meaning, data);
	node_each_child(item, node) node_visit(catalog, g_tree_node_value(item), each, data);
}

void catalog_each(struct catalog *catalog, void (*each)(const struct meaning *, void *data),
		  void *data)
{
	node_visit(catalog, &catalog->root, each, data);
}
