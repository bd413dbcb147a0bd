/* The tracepoints and markers among a script's probes, and how a filter reads their fields. */
#include "translator/location/scope.h"
#include "translator/lower/lower.h"
#include "translator/variables/fields.h"

#include <string.h>

enum {
	NAME_BYTES = 127, /* what a struct tl_filter_request has room for */
	NO_TABLE = -1,
	ANY_NUMBER = -2,
};

/* A group that some site of the event has. */
struct column {
	struct ir_group group;
	int kind;   /* with the group's name, it tells the column from the others */
	int reader; /* at the site in hand */
};

struct event {
	struct mentions mentions;
	LIST(struct column) columns;
};

struct tables {
	struct unit *u;
	struct ir_filters *out;
	GHashTable *records; /* from a struct's body to its table of members */
};

/* Tables are told apart by their bytes, so rows start as zeroes, and names are interned. */
#define ROWS(type) g_array_new(false, true, sizeof(type))
#define ROW_ADD(rows, type) \
	(g_array_set_size(rows, (rows)->len + 1), &g_array_index(rows, type, (rows)->len - 1))

static int table_share(struct tables *t, struct numbering *tables, GArray *rows)
{
	return numbering_add(t->u->arena, tables, rows->data,
			     rows->len * g_array_get_element_size(rows));
}

static bool step_add(GArray *steps, enum tl_step_kind kind, int64_t operand)
{
	struct tl_step *step = ROW_ADD(steps, struct tl_step);

	step->kind = kind;
	step->operand = operand;
	return true;
}

static bool steps_add(GArray *steps, const struct expr *e, bool may_keep);

static bool load_add(GArray *steps, const struct expr *e, bool may_keep)
{
	int spare_bits = 64 - 8 * e->access.size;

	if (e->access.space == SPACE_VECTOR || !steps_add(steps, e->args.items[0], may_keep))
		return false;
	step_add(steps, e->access.space == SPACE_FRAME ? TL_STEP_FRAME : TL_STEP_LOAD,
		 e->access.size);
	if (e->access.is_signed && spare_bits) {
		step_add(steps, TL_STEP_SHIFT_LEFT, spare_bits);
		step_add(steps, TL_STEP_SHIFT_RIGHT, spare_bits);
	}
	return true;
}

static bool arithmetic_add(GArray *steps, const struct expr *e, bool may_keep)
{
	static const enum tl_step_kind kinds[OP_COMPLEMENT + 1] = {
		[OP_ADD] = TL_STEP_ADD,
		[OP_MULTIPLY] = TL_STEP_MULTIPLY,
		[OP_BIT_AND] = TL_STEP_AND,
		[OP_SHIFT_LEFT] = TL_STEP_SHIFT_LEFT,
		[OP_SHIFT_RIGHT] = TL_STEP_SHIFT_RIGHT,
		[OP_SHIFT_RIGHT_UNSIGNED] = TL_STEP_SHIFT_RIGHT_UNSIGNED,
	};
	const struct expr *right = e->args.items[1];

	if (!kinds[e->op] || !steps_add(steps, e->args.items[0], may_keep))
		return false;
	if (right->kind == EXPR_NUMBER)
		return step_add(steps, kinds[e->op], right->number);
	return e->op == OP_ADD && may_keep && step_add(steps, TL_STEP_KEEP, 0) &&
	       steps_add(steps, right, false) && step_add(steps, TL_STEP_ADD_KEPT, 0);
}

/* False if the expression is beyond what a reader can do. */
static bool steps_add(GArray *steps, const struct expr *e, bool may_keep)
{
	switch (e->kind) {
	case EXPR_ARGUMENT:
		return step_add(steps, TL_STEP_WORD, e->number);
	case EXPR_NUMBER:
		return step_add(steps, TL_STEP_NUMBER, e->number);
	case EXPR_LOAD:
		return load_add(steps, e, may_keep);
	case EXPR_BINARY:
		return arithmetic_add(steps, e, may_keep);
	default:
		return false;
	}
}

static int reader_share(struct tables *t, const struct expr *value)
{
	g_autoptr(GArray) steps = ROWS(struct tl_step);

	if (!steps_add(steps, value, true))
		return NO_TABLE;
	step_add(steps, TL_STEP_END, 0);
	return table_share(t, &t->out->readers, steps);
}

static void member_add(GArray *members, const struct tl_member *member)
{
	if (member->name[strspn(member->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
		return;

	struct tl_member *row = ROW_ADD(members, struct tl_member);

	row->name = g_intern_string(member->name);
	row->type = member->type;
	row->bit_offset = member->bit_offset;
	row->bits = member->bits;
}

static void part_add(const struct ctype_part *part, void *members)
{
	struct tl_member member;

	if (field_of_member(part, &member))
		member_add(members, &member);
}

static int members_share(struct tables *t, const struct field_group *group)
{
	const struct ctype_body *body = group->record ? ctype_parts(group->record) : NULL;
	g_autoptr(GArray) members = ROWS(struct tl_member);
	void *known;
	int table;

	if (g_hash_table_lookup_extended(t->records, body, NULL, &known))
		return GPOINTER_TO_INT(known);
	if (body)
		ctype_each_member(group->record, part_add, members);
	else
		member_add(members, &group->single);
	table = members->len ? table_share(t, &t->out->members, members) : NO_TABLE;
	if (body)
		g_hash_table_insert(t->records, (void *)body, GINT_TO_POINTER(table));
	return table;
}

/* The sites of a marker may differ in the sign of an argument, and it is still one field. */
static void column_fill(struct tables *t, struct event *event, const struct field_group *group)
{
	int members = members_share(t, group);
	int kind = !group->record && group->single.type <= TL_FIELD_POINTER ? ANY_NUMBER : members;
	int reader = members == NO_TABLE ? NO_TABLE : reader_share(t, group->value);
	const char *name = g_intern_string(group->name);
	struct column *added;

	if (reader == NO_TABLE)
		return;
	list_each(column, &event->columns) {
		if (column->group.name == name && column->kind == kind) {
			column->reader = reader;
			return;
		}
	}
	added = arena_make(t->u->arena, struct column, { name, members }, kind, reader);
	list_add(t->u->arena, &event->columns, added);
}

static void site_fill(struct tables *t, struct event *event, struct ir_event_site *site)
{
	const struct probe *probe = t->u->probes.items[site->probe];
	g_autoptr(GArray) readers = ROWS(int);
	struct field_groups groups = { 0 };

	fields_list(t->u, probe->site, &event->mentions, probe->marker, &groups);
	list_each(group, &groups.list)
		column_fill(t, event, group);
	list_each(column, &event->columns) {
		g_array_append_val(readers, column->reader);
		column->reader = NO_TABLE;
	}
	site->readers = table_share(t, &t->out->reader_lists, readers);
	site->in_user_space = probe->site->scope->in_user_space;
}

static void mentions_join(struct unit *u, struct mentions *all, const struct mentions *more)
{
	list_each(mention, &more->list) {
		bool known = false;

		list_each(earlier, &all->list)
			known |= earlier->is_bound == mention->is_bound &&
				 !strcmp(earlier->name, mention->name);
		if (!known)
			list_add(u->arena, &all->list, mention);
	}
}

static void event_fill(struct tables *t, struct ir_event *ir)
{
	g_autoptr(GArray) groups = ROWS(struct ir_group);
	struct event event = { 0 };

	list_each(site, &ir->sites)
		mentions_join(t->u, &event.mentions, &t->u->probes.items[site->probe]->mentions);
	list_each(site, &ir->sites)
		site_fill(t, &event, site);
	list_each(column, &event.columns)
		g_array_append_val(groups, column->group);
	ir->groups = table_share(t, &t->out->group_lists, groups);
}

/* It names a folder, and a marker's note may say anything. */
static const char *event_name(struct unit *u, const struct probe *probe)
{
	const char *given = probe->marker ? probe->marker : probe->site->scope->name;
	char *name = arena_printf(u->arena, "%.*s", NAME_BYTES, *given ? given : "_");

	return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
}

/* The probes that our libraries declare for their own accounts have to see every event. */
static void events_gather(struct unit *u, struct ir_filters *out)
{
	struct numbering names = { 0 };

	for (int i = 0; i < u->probes.count; i++) {
		const struct probe *probe = u->probes.items[i];

		if (probe->plan->kind != HANDLER_EVENT || !site_has_fields(probe->site) ||
		    range_is_trusted(probe->range))
			continue;

		struct ir_event_site *site = arena_make(u->arena, struct ir_event_site, .probe = i);
		const char *name = event_name(u, probe);
		int number = numbering_add_text(u->arena, &names, name);

		if (number == out->events.count)
			list_add(u->arena, &out->events,
				 arena_make(u->arena, struct ir_event, .name = name));
		list_add(u->arena, &out->events.items[number]->sites, site);
	}
}

void lower_filters(struct unit *u, struct ir_filters *out)
{
	struct tables t = { u, out, arena_table(u->arena) };

	events_gather(u, out);
	list_each(event, &out->events)
		event_fill(&t, event);
}
