/* The tables of abi/filter.h. */
#include "translator/emit/emit.h"

static void step_print(struct printer *p, const void *row)
{
	const struct tl_step *step = row;

	put(p, "{ %u, %s }", step->kind, c_number(p, step->operand));
}

static void member_print(struct printer *p, const void *row)
{
	const struct tl_member *member = row;

	put(p, "{ \"%s\", %u, %u, %u }", member->name, member->type, member->bit_offset,
	    member->bits);
}

static void reader_print(struct printer *p, const void *row)
{
	int reader = *(const int *)row;

	if (reader < 0)
		put(p, "NULL");
	else
		put(p, "reader%d", reader);
}

static void group_print(struct printer *p, const void *row)
{
	const struct ir_group *group = row;

	put(p, "{ %s, members%zu, TL_COUNT_OF(members%zu) }", c_string(p, group->name),
	    group->members, group->members);
}

static void emit_tables(struct printer *p, const struct numbering *tables, const char *head,
			size_t row_bytes, void (*row_print)(struct printer *p, const void *row))
{
	list_each(table, &tables->list) {
		put(p, "static const %s%u[] = {\n", head, table->number);
		for (size_t at = 0; at < table->size; at += row_bytes) {
			put(p, "\t");
			row_print(p, (const char *)table->bytes + at);
			put(p, ",\n");
		}
		put(p, "};\n\n");
	}
}

static void emit_event(struct printer *p, const struct ir_event *event)
{
	put(p, "\t{ %s, groups%u, TL_COUNT_OF(groups%u), (const struct tl_event_site[]){\n",
	    c_string(p, event->name), event->groups, event->groups);
	list_each(site, &event->sites) {
		const struct attachment *at =
			probe_attachment(p->u, p->u->probes.items[site->probe]);

		put(p, "\t\t{ &probes.all[%d], %s, readers%u, TL_COUNT_OF(readers%u), %d, %d },\n",
		    site->probe, c_string(p, site->in_user_space ? "" : at->module), site->readers,
		    site->readers, site->in_user_space, at->retry_argument);
	}
	put(p, "\t}, %d },\n", event->sites.count);
}

void emit_filters(struct printer *p)
{
	const struct ir_filters *filters = &p->program->filters;

	emit_tables(p, &filters->readers, "struct tl_step reader", sizeof(struct tl_step),
		    step_print);
	emit_tables(p, &filters->members, "struct tl_member members", sizeof(struct tl_member),
		    member_print);
	emit_tables(p, &filters->reader_lists, "struct tl_step *const readers", sizeof(int),
		    reader_print);
	emit_tables(p, &filters->group_lists, "struct tl_field_group groups",
		    sizeof(struct ir_group), group_print);
	put(p, "static const struct tl_event events[] = {\n");
	list_each(event, &filters->events)
		emit_event(p, event);
	put(p, "};\n\n");
}
