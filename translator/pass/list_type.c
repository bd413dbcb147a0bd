/* stap -L 'struct NAME': the members that `->` finds in a type, or an enum's values. */
#include "translator/lookup/sources.h"
#include "translator/pass/list.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct layout {
	struct unit *u;
	LIST(struct ctype_part) members;
	int name_width;
};

static void member_keep(const struct ctype_part *member, void *data)
{
	struct layout *layout = data;

	list_add(layout->u->arena, &layout->members, arena_copy(layout->u->arena, member));
	layout->name_width = MAX(layout->name_width, (int)strlen(ctype_part_name(member)));
}

static void member_print(const struct layout *layout, const struct ctype_part *member)
{
	if (member->kind >= PART_VIRTUAL_BASE)
		printf("%6s", "-");
	else
		printf("%6" PRIu64, member->bit_offset / 8);
	printf("  %-*s  %s", layout->name_width, ctype_part_name(member), member->type->name);
	if (member->bit_size)
		printf(", %u bit%s", member->bit_size, member->bit_size == 1 ? "" : "s");
	putchar('\n');
}

static void record_print(struct unit *u, const struct ctype *type)
{
	struct layout layout = { u, .name_width = (int)strlen("MEMBER") };

	ctype_each_member(type, member_keep, &layout);
	list_each(other, &ctype_parts(type)->others)
		member_keep(other, &layout);
	printf("%s, %" PRIu64 " bytes\n", type->name, type->size);
	printf("OFFSET  %-*s  TYPE\n", layout.name_width, "MEMBER");
	list_each(member, &layout.members)
		member_print(&layout, member);
}

static void enum_print(const struct ctype *type)
{
	puts(type->name);
	list_each(enumerator, &ctype_parts(type)->parts)
		printf(type->is_signed ? "%6" PRId64 "  %s\n" : "%6" PRIu64 "  %s\n",
		       enumerator->value, enumerator->name);
}

bool listing_is_type(const char *text)
{
	return g_regex_match_simple("^(struct|union|enum|class) +\\S", text, G_REGEX_RAW, 0);
}

bool list_type(struct unit *u, const char *spelling)
{
	const GPtrArray *arguments = u->options->arguments;
	const char *places = arguments->len ? arguments->pdata[0] : "", *failure, *ignored;
	const struct ctype *type = type_find(u, spelling, places, &failure);

	/* Whether a name is a typedef's is part of what the user does not know. */
	if (!type)
		type = type_find(u, strchr(spelling, ' ') + 1, places, &ignored);
	if (!type)
		return diag_fail(
			u, "%s%s", failure,
			*places || g_str_has_suffix(failure, "?")
				? ""
				: "; for a module's or a program's, give its name after the type");
	type = ctype_complete(type);
	if (type->kind == CTYPE_ENUM)
		enum_print(type);
	else if (ctype_is_record(type))
		record_print(u, type);
	else
		return diag_fail(u, "%s has no members", type->name);
	return true;
}
