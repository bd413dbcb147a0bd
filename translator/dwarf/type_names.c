/*
 * Finding a type by its name, in languages that have scopes. A type's *key* has a line for its own
 * name, and then one for each scope around it, from the inside out, which starts with a mark.
 */
#include "translator/dwarf/die.h"
#include "translator/program/spelling.h"

#include <string.h>

enum mark {
	MARK_NAMESPACE = 'n',
	MARK_UNSPOKEN = 'u', /* an inline or an anonymous namespace */
	MARK_CLASS = 'c',
};

enum {
	MOST_SCOPES = 64,
	RIVALS_SHOWN = 4,
};

struct type_indexer {
	type_entry_fn *add;
	void *data;
	GString *key;
	GHashTable **seen;
};

static void line_append(GString *key, const char *name)
{
	spelling_type(key, name ? name : "");
	g_string_append_c(key, '\n');
}

static void scope_append(GString *scopes, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	int tag = dwarf_tag(die);

	if (tag == DW_TAG_lexical_block ||
	    (tag == DW_TAG_namespace && (!name || dwarf_hasattr(die, DW_AT_export_symbols))))
		g_string_append_c(scopes, MARK_UNSPOKEN);
	else if (tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type)
		g_string_append_c(scopes, MARK_NAMESPACE);
	else
		g_string_append_c(scopes, MARK_CLASS);
	line_append(scopes, name);
}

/* An entry does not say what its parent is, so this comes down from the unit. */
bool die_parent(Dwarf_Die *die, Dwarf_Die *out)
{
	Dwarf_Die last;
	int depth = 0;

	if (!dwarf_diecu(die, &last, NULL, NULL))
		return false;
	for (; last.addr != die->addr; depth++) {
		*out = last;
		die_each_child(child, out) {
			if (child.addr > die->addr)
				break;
			last = child;
		}
		if (last.addr == out->addr)
			return false;
	}
	return depth > 1;
}

static void scopes_append(GString *scopes, Dwarf_Die die)
{
	for (int depth = 0; depth < MOST_SCOPES; depth++) {
		Dwarf_Die next;

		/* What is defined outside its scope refers to its declaration, which is inside. */
		if (!die_follow(&die, DW_AT_specification, &next)) {
			if (!die_parent(&die, &next))
				return;
			next = die_defining(&next);
			scope_append(scopes, &next);
		}
		die = next;
	}
}

const char *die_key(struct debug *debug, Dwarf_Die *die)
{
	g_autoptr(GString) key = g_string_new(NULL);

	line_append(key, dwarf_diename(die));
	if (debug->types.space == SPACE_USER)
		scopes_append(key, *die);
	return arena_strdup(debug->types.unit->arena, key->str);
}

static const char *line_next(const char *line)
{
	return strchr(line, '\n') + 1;
}

const char *key_spell(struct unit *u, const char *key)
{
	g_autoptr(GString) name = g_string_new_len(key, line_next(key) - key - 1);

	for (const char *line = line_next(key); *line; line = line_next(line)) {
		if (line[1] != '\n') {
			g_string_prepend(name, "::");
			g_string_prepend_len(name, line + 1, line_next(line) - line - 2);
		}
	}
	return arena_strdup(u->arena, name->str);
}

bool key_is_private(const char *key)
{
	return strstr(key, (char[]){ '\n', MARK_UNSPOKEN, '\n', 0 });
}

static void type_add(struct type_indexer *x, Dwarf_Die *named, Dwarf_Die *die, const char *scopes,
		     enum ctype_namespace where)
{
	const char *name = dwarf_diename(named);
	size_t length;

	if (!name || dwarf_hasattr(die, DW_AT_declaration))
		return;
	g_string_truncate(x->key, 0);
	line_append(x->key, name);
	g_string_append(x->key, scopes);
	length = x->key->len;
	/* Those that come from one header are still one type. */
	if (*scopes && key_is_private(x->key->str))
		g_string_append_printf(x->key, "%s:%d", die_file(die) ? die_file(die) : "",
				       (int)die_number(die, DW_AT_decl_line, 0));
	/* Two releases of one crate have the same names. */
	if (*scopes)
		g_string_append_printf(x->key, " %d", dwarf_bytesize(die));
	if (g_hash_table_contains(x->seen[where], x->key->str))
		return;
	g_hash_table_add(x->seen[where], g_strdup(x->key->str));
	x->add(x->data, g_string_truncate(x->key, length)->str, die, where);
}

static void types_walk(struct type_indexer *x, Dwarf_Die *parent, const char *outer, int depth);

static void inside_walk(struct type_indexer *x, Dwarf_Die *die, const char *scopes, int depth)
{
	g_autoptr(GString) inside = g_string_new(NULL);
	bool is_enum = dwarf_tag(die) == DW_TAG_enumeration_type;

	if (!is_enum || dwarf_hasattr(die, DW_AT_enum_class))
		scope_append(inside, die);
	g_string_append(inside, scopes);
	if (!is_enum)
		types_walk(x, die, inside->str, depth + 1);
	else
		die_each_child(enumerator, die)
			type_add(x, &enumerator, die, inside->str, NAMESPACE_ENUMERATOR);
}

/* A `depth` of MOST_SCOPES keeps it out of classes. */
static void types_walk(struct type_indexer *x, Dwarf_Die *parent, const char *outer, int depth)
{
	die_each_child(die, parent) {
		g_autoptr(GString) own = NULL;
		const char *scopes = outer;
		int tag = dwarf_tag(&die);
		bool is_record = tag_is_record(tag);

		if ((is_record || tag == DW_TAG_enumeration_type) &&
		    dwarf_hasattr(&die, DW_AT_specification)) {
			own = g_string_new(NULL);
			scopes_append(own, die);
			scopes = own->str;
		}
		if (is_record)
			type_add(x, &die, &die, scopes,
				 tag == DW_TAG_union_type ? NAMESPACE_UNION : NAMESPACE_STRUCT);
		else if (tag == DW_TAG_typedef || tag == DW_TAG_base_type)
			type_add(x, &die, &die, scopes, NAMESPACE_PLAIN);
		else if (tag == DW_TAG_enumeration_type)
			type_add(x, &die, &die, scopes, NAMESPACE_ENUM);
		if (tag == DW_TAG_enumeration_type ||
		    ((is_record || tag == DW_TAG_namespace) && depth < MOST_SCOPES))
			inside_walk(x, &die, scopes, depth);
	}
}

int die_language(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

bool die_is_c(Dwarf_Die *die)
{
	int language = die_language(die);

	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* A struct of C's is no scope, and the kernel has millions. */
void unit_types_index(Dwarf_Die *unit, GHashTable **seen, type_entry_fn *add, void *data)
{
	g_autoptr(GString) key = g_string_new(NULL);

	types_walk(&(struct type_indexer){ add, data, key, seen }, unit, "",
		   die_is_c(unit) ? MOST_SCOPES : 0);
}

/* The key that a script's name would have, but with no marks. */
static const char *name_key(struct unit *u, const char *name)
{
	g_autoptr(GString) key = g_string_new(NULL);
	g_autofree char *rest = g_strdup(name);

	for (;;) {
		char *last = (char *)spelling_last(rest);

		line_append(key, last);
		if (last == rest)
			return arena_strdup(u->arena, key->str);
		last[-2] = 0;
	}
}

static enum fit key_fit(const char *wanted, const char *key)
{
	bool qualified = *line_next(wanted);
	enum fit fit = FIT_WHOLE;

	wanted = line_next(wanted);
	for (key = line_next(key); *key; key = line_next(key)) {
		if (*wanted && *wanted != '\n' &&
		    !strncmp(wanted, key + 1, line_next(wanted) - wanted))
			wanted = line_next(wanted);
		else if (*key == MARK_UNSPOKEN)
			continue;
		else if (*wanted || (*key == MARK_CLASS && !qualified && fit == FIT_WHOLE))
			return FIT_NONE;
		else
			fit = FIT_TAIL;
	}
	/* The empty line is that of a leading "::". */
	return *wanted && *wanted != '\n' ? FIT_NONE : fit;
}

enum fit key_name_fit(struct unit *u, const char *key, const char *name)
{
	return key_fit(name_key(u, name), key);
}

GPtrArray *key_scopes(const char *key)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(names, g_strndup(key, line_next(key) - key));
	for (key = line_next(key); *key; key = line_next(key))
		if (*key != MARK_UNSPOKEN)
			g_ptr_array_add(names, g_strndup(key + 1, line_next(key) - key - 1));
	return names;
}

static const char *entry_key(struct debug *debug, const struct symbol *entry)
{
	return symbol_name(debug_index(debug, DEBUG_INDEX_TYPES), entry);
}

/* The types, or else the enumerators, that the name fits best. */
static GPtrArray *entries_fitting(struct debug *debug, enum ctype_namespace where, const char *name)
{
	const char *wanted = name_key(debug->types.unit, name);
	g_autofree char *own = g_strndup(wanted, line_next(wanted) - wanted);
	GPtrArray *found = g_ptr_array_new();
	enum fit best = FIT_TAIL;
	size_t count;
	const struct symbol *entries =
		symbols_starting(debug_index(debug, DEBUG_INDEX_TYPES), own, &count);

	for (size_t i = 0; i < count; i++) {
		enum fit fit = key_fit(wanted, entry_key(debug, &entries[i]));

		if (fit < best ||
		    (entries[i].kind == NAMESPACE_ENUMERATOR) != (where == NAMESPACE_ENUMERATOR))
			continue;
		if (fit > best)
			g_ptr_array_set_size(found, 0);
		best = fit;
		g_ptr_array_add(found, (void *)&entries[i]);
	}
	return found;
}

static const struct ctype *entry_type(struct debug *debug, const struct symbol *entry)
{
	Dwarf_Die die;

	return index_die(debug, entry, &die) ? die_as_type(debug, &die) : NULL;
}

/* C lets a struct and a typedef share a name, and several typedefs may be of one type. */
static bool entries_agree(struct debug *debug, const struct symbol *a, const struct symbol *b)
{
	const struct ctype *x = entry_type(debug, a), *y = entry_type(debug, b);

	if (a->kind != b->kind && !strcmp(entry_key(debug, a), entry_key(debug, b)))
		return true;
	return x && y && (x->kind == CTYPE_ENUM ? x->body == y->body : ctype_compatible(x, y));
}

const struct ctype *type_by_name(struct debug *debug, enum ctype_namespace where, const char *name)
{
	g_autoptr(GPtrArray) entries = entries_fitting(debug, where, name);
	const struct symbol *found = NULL;

	for (unsigned i = 0; i < entries->len; i++) {
		const struct symbol *entry = entries->pdata[i];

		if (i && !entries_agree(debug, entries->pdata[0], entry))
			return NULL;
		if (!found && entry->kind == where)
			found = entry;
	}
	return found ? entry_type(debug, found) : NULL;
}

const struct ctype *type_by_key(struct debug *debug, enum ctype_namespace where, const char *key)
{
	size_t count;
	const struct symbol *entries =
		symbols_find(debug_index(debug, DEBUG_INDEX_TYPES), key, &count);
	const struct symbol *found = NULL;

	for (size_t i = 0; i < count; i++) {
		if (entries[i].kind == where && found)
			return NULL;
		if (entries[i].kind == where)
			found = &entries[i];
	}
	return found ? entry_type(debug, found) : NULL;
}

/* Those of that name in any scope, or else the instances of that template. */
static const char *namesakes_hint(struct debug *debug, enum ctype_namespace where, const char *name)
{
	struct unit *u = debug->types.unit;
	const char *wanted = name_key(u, name), *previous = "";
	const struct symbols *index = debug_index(debug, DEBUG_INDEX_TYPES);
	g_autoptr(GString) prefix = g_string_new_len(wanted, line_next(wanted) - wanted);
	g_autoptr(GString) list = g_string_new(NULL);
	size_t count, shown = 0;
	const struct symbol *entries = symbols_starting(index, prefix->str, &count);

	if (!count) {
		g_string_append_c(g_string_truncate(prefix, strcspn(wanted, "<\n")), '<');
		entries = symbols_starting(index, prefix->str, &count);
	}
	for (size_t i = 0; i < count && shown <= RIVALS_SHOWN; i++) {
		const char *key = entry_key(debug, &entries[i]);

		if (entries[i].kind != where)
			continue;
		if (!strcmp(key, previous))
			return "; several different ones have that name, so start from a variable";
		previous = key;
		g_string_append(list, shown ? " or " : "; did you mean ");
		if (shown++ < RIVALS_SHOWN)
			g_string_append_printf(list, "'%s'", key_spell(u, key));
		else
			g_string_append(list, "another");
	}
	return shown ? arena_printf(u->arena, "%s?", list->str) : NULL;
}

void type_names_suggest(struct ctype_source *source, enum ctype_namespace where,
			struct suggestion *suggestion)
{
	struct debug *debug = (struct debug *)source;
	const struct symbols *index = debug_index(debug, DEBUG_INDEX_TYPES);

	if (source->space == SPACE_USER && !suggestion->hint)
		suggestion->hint = namesakes_hint(debug, where, suggestion->wanted);
	for (size_t i = 0; i < index->count; i++)
		if (index->items[i].kind == where)
			suggestion_offer(suggestion, key_spell(source->unit,
							       entry_key(debug, &index->items[i])));
}
