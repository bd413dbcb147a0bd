/*
 * The tables of abi/filter.h. Events have much in common, such as the members of a task, so tables
 * that are alike are written once.
 */
#include "translator/emit/events.h"

#include "translator/emit/emit.h"
#include "translator/location/scope.h"
#include "translator/pass/names.h"
#include "translator/variables/fields.h"

#include <string.h>

#define add g_string_append_printf

enum {
	NAME_BYTES = 127 /* what a struct tl_filter_request has room for */
};

struct event_probe {
	struct probe *probe;
	int index;
};

/* A group that some site of the event has. */
struct column {
	const char *name, *kind; /* which together tell it from the others */
	const char *members;	 /* a table */
	const char *reader;	 /* at the site in hand, or NULL */
};

struct event {
	const char *name;
	LIST(struct event_probe) probes;
	struct mentions mentions;
	LIST(struct column) columns;
};

struct tables {
	struct unit *u;
	GString *out;
	struct numbering written;
	GHashTable *records; /* from a struct's body to its table, or to "" if it has no fields */
};

/* Returns its name. */
static const char *table_share(struct tables *t, const char *type, const GString *rows)
{
	const char *key = arena_printf(t->u->arena, "%s\n%s", type, rows->str);
	bool fresh;
	const char *name =
		arena_printf(t->u->arena, "fields%u", numbering_add(&t->written, key, &fresh));

	if (fresh)
		add(t->out, "static const %s %s[] = {\n%s};\n\n", type, name, rows->str);
	return name;
}

static void step_write(GString *rows, const char *kind, int64_t operand)
{
	add(rows, "\t{ TL_STEP_%s, %#" G_GINT64_MODIFIER "x },\n", kind, (uint64_t)operand);
}

static bool steps_write(GString *rows, const struct expr *e, bool may_keep);

static bool load_write(GString *rows, const struct expr *e, bool may_keep)
{
	int spare_bits = 64 - 8 * e->access.size;

	if (e->access.space == SPACE_VECTOR || !steps_write(rows, e->args.items[0], may_keep))
		return false;
	step_write(rows, e->access.space == SPACE_FRAME ? "FRAME" : "LOAD", e->access.size);
	if (e->access.is_signed && spare_bits) {
		step_write(rows, "SHIFT_LEFT", spare_bits);
		step_write(rows, "SHIFT_RIGHT", spare_bits);
	}
	return true;
}

static bool arithmetic_write(GString *rows, const struct expr *e, bool may_keep)
{
	static const char *const kinds[OP_COMPLEMENT + 1] = {
		[OP_ADD] = "ADD",
		[OP_MULTIPLY] = "MULTIPLY",
		[OP_BIT_AND] = "AND",
		[OP_SHIFT_LEFT] = "SHIFT_LEFT",
		[OP_SHIFT_RIGHT] = "SHIFT_RIGHT",
		[OP_SHIFT_RIGHT_UNSIGNED] = "SHIFT_RIGHT_UNSIGNED",
	};
	const struct expr *right = e->args.items[1];

	if (!kinds[e->op] || !steps_write(rows, e->args.items[0], may_keep))
		return false;
	if (right->kind == EXPR_NUMBER) {
		step_write(rows, kinds[e->op], right->number);
		return true;
	}
	step_write(rows, "KEEP", 0);
	if (e->op != OP_ADD || !may_keep || !steps_write(rows, right, false))
		return false;
	step_write(rows, "ADD_KEPT", 0);
	return true;
}

/* False if the expression is beyond what a reader can do. */
static bool steps_write(GString *rows, const struct expr *e, bool may_keep)
{
	switch (e->kind) {
	case EXPR_ARGUMENT:
	case EXPR_NUMBER:
		step_write(rows, e->kind == EXPR_NUMBER ? "NUMBER" : "WORD", e->number);
		return true;
	case EXPR_LOAD:
		return load_write(rows, e, may_keep);
	case EXPR_BINARY:
		return arithmetic_write(rows, e, may_keep);
	default:
		return false;
	}
}

static const char *reader_share(struct tables *t, const struct expr *value)
{
	g_autoptr(GString) rows = g_string_new(NULL);

	if (!steps_write(rows, value, true))
		return NULL;
	step_write(rows, "END", 0);
	return table_share(t, "struct tl_step", rows);
}

static void member_write(GString *rows, const struct tl_member *member)
{
	static const char *const types[] = { "SIGNED", "UNSIGNED", "POINTER", "STRING",
					     "CHARACTERS" };

	if (strspn(member->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") ==
	    strlen(member->name))
		add(rows, "\t{ \"%s\", TL_FIELD_%s, %u, %u },\n", member->name, types[member->type],
		    member->bit_offset, member->bits);
}

static void part_write(const struct ctype_part *part, void *rows)
{
	struct tl_member member;

	if (field_of_member(part, &member))
		member_write(rows, &member);
}

/* Returns "" if there are none. */
static const char *members_share(struct tables *t, const struct field_group *group)
{
	const struct ctype_body *body = group->record ? ctype_parts(group->record) : NULL;
	const char *name = g_hash_table_lookup(t->records, body);
	g_autoptr(GString) rows = g_string_new(NULL);

	if (name)
		return name;
	if (body)
		ctype_each_member(group->record, part_write, rows);
	else
		member_write(rows, &group->single);
	name = rows->len ? table_share(t, "struct tl_member", rows) : "";
	if (body)
		g_hash_table_insert(t->records, (void *)body, (void *)name);
	return name;
}

/* The sites of a marker may differ in the sign of an argument, and it is still one field. */
static void column_fill(struct tables *t, struct event *event, const struct field_group *group)
{
	const char *members = members_share(t, group), *kind = members;
	const char *reader = *members ? reader_share(t, group->value) : NULL;
	struct column *added;

	if (!reader)
		return;
	if (!group->record && group->single.type <= TL_FIELD_POINTER)
		kind = "number";
	list_each(column, &event->columns) {
		if (!strcmp(column->name, group->name) && !strcmp(column->kind, kind)) {
			column->reader = reader;
			return;
		}
	}
	added = arena_new(t->u->arena, struct column);
	*added = (struct column){ group->name, kind, members, reader };
	list_add(t->u->arena, &event->columns, added);
}

static void site_write(struct tables *t, struct event *event, const struct event_probe *at,
		       GString *rows)
{
	const struct site *site = at->probe->site;
	const struct attachment *attached = probe_attachment(t->u, at->probe);
	bool in_user_space = site->scope->in_user_space;
	g_autoptr(GString) readers = g_string_new(NULL);
	struct field_groups groups = { 0 };

	fields_list(t->u, site, &event->mentions, at->probe->marker, &groups);
	list_each(group, &groups.list)
		column_fill(t, event, group);
	list_each(column, &event->columns) {
		add(readers, "\t%s,\n", column->reader ? column->reader : "NULL");
		column->reader = NULL;
	}
	add(rows, "{ &probes[%d], %s, %s, %d, %d, %d }, ", at->index,
	    c_string(t->u, in_user_space ? "" : attached->module),
	    table_share(t, "struct tl_step *const", readers), event->columns.count, in_user_space,
	    attached->retry_argument);
}

static void event_write(struct tables *t, struct event *event, GString *rows)
{
	g_autoptr(GString) sites = g_string_new(NULL);
	g_autoptr(GString) groups = g_string_new(NULL);

	list_each(at, &event->probes)
		site_write(t, event, at, sites);
	list_each(column, &event->columns)
		add(groups, "\t{ %s, %s, TL_COUNT_OF(%s) },\n", c_string(t->u, column->name),
		    column->members, column->members);
	add(rows, "\t{ %s, %s, %d,\n\t  (const struct tl_event_site[]){ %s}, %d },\n",
	    c_string(t->u, event->name), table_share(t, "struct tl_field_group", groups),
	    event->columns.count, sites->str, event->probes.count);
}

/* It names a folder, and a marker's note may say anything. */
static const char *event_name(struct unit *u, const struct probe *probe)
{
	const char *given = probe->marker ? probe->marker : probe->site->scope->name;
	char *name = arena_printf(u->arena, "%.*s", NAME_BYTES, *given ? given : "_");

	return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
}

static void event_join(struct unit *u, struct event *event, int index)
{
	struct event_probe *at = arena_new(u->arena, struct event_probe);

	*at = (struct event_probe){ u->probes.items[index], index };
	list_add(u->arena, &event->probes, at);
	list_each(mention, &at->probe->mentions.list) {
		bool known = false;

		list_each(earlier, &event->mentions.list)
			known |= earlier->is_bound == mention->is_bound &&
				 !strcmp(earlier->name, mention->name);
		if (!known)
			list_add(u->arena, &event->mentions.list, mention);
	}
}

/* The probes that our libraries declare for their own accounts have to see every event. */
static GPtrArray *events_gather(struct unit *u)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *events = g_ptr_array_new();

	for (int i = 0; i < u->probes.count; i++) {
		const struct probe *probe = u->probes.items[i];
		struct event *event;
		const char *name;

		if (probe->plan->kind != HANDLER_EVENT || !site_has_fields(probe->site) ||
		    range_is_trusted(probe->range))
			continue;
		name = event_name(u, probe);
		event = g_hash_table_lookup(by_name, name);
		if (!event) {
			event = arena_new(u->arena, struct event);
			event->name = name;
			g_hash_table_insert(by_name, (void *)name, event);
			g_ptr_array_add(events, event);
		}
		event_join(u, event, i);
	}
	return events;
}

void emit_events(struct unit *u, GString *out)
{
	g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) events = events_gather(u);
	g_autoptr(GString) rows = g_string_new(NULL);
	struct tables t = { .u = u, .out = out, .records = records };

	numbering_init(&t.written);
	for (unsigned i = 0; i < events->len; i++)
		event_write(&t, events->pdata[i], rows);
	numbering_clear(&t.written);
	add(out, "static const struct tl_event events[] = {\n%s};\n\n", rows->str);
}
