#include "staprun/output/headings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "staprun/output/table.h"

static struct headings headings_split(const struct tl_global *g)
{
	const char *at = g->headings;
	struct headings h = { 0 };

	for (u32 i = 0; i < g->key_count; i++) {
		size_t length = strcspn(at, ",");

		h.named |= (u32)(length > 0) << i;
		if (length)
			snprintf(h.keys[i], sizeof(h.keys[i]), "%.*s", (int)length, at);
		else
			snprintf(h.keys[i], sizeof(h.keys[i]), "key%u", i + 1);
		at += length + (at[length] == ',');
	}
	snprintf(h.value, sizeof(h.value), "%s", at);
	return h;
}

static bool is_among(const struct headings *h, u32 from, u32 to, const char *name)
{
	for (u32 i = from; i < to; i++)
		if (!strcmp(h->keys[i], name))
			return true;
	return false;
}

struct headings headings_of(const struct tl_global *g, heading_test_fn *is_reserved)
{
	struct headings h = headings_split(g);

	for (u32 i = 0; i < g->key_count; i++) {
		char *name = h.keys[i];
		size_t length = strlen(name);

		/* A later key keeps its own name from one that is made up here. */
		for (u32 number = 2;
		     is_among(&h, 0, i, name) || (is_reserved && is_reserved(g, name)) ||
		     (name[length] && is_among(&h, i + 1, g->key_count, name));
		     number++)
			snprintf(name + length, sizeof(h.keys[i]) - length, "_%u", number);
	}
	return h;
}

bool headings_are_valid(struct tl_str headings, u32 key_count)
{
	u64 commas = 0, length = 0;

	for (u64 i = 0; i < headings.length; i++) {
		u8 byte = headings.bytes[i];

		commas += byte == ',';
		length = byte == ',' ? 0 : length + 1;
		if (length && (!byte || !strchr(TL_HEADING_BYTES, byte) ||
			       length > TL_MAX_HEADING || (length == 1 && !isalpha(byte))))
			return false;
	}
	return commas == key_count || !headings.length;
}

bool table_counts_samples(const struct tl_global *g)
{
	return g->type == TL_STAT && table_sort_figure(g) == TL_COUNT;
}

/* By its last word. */
static const char *name_unit(const char *name)
{
	static const char *const units[][3] = {
		{ "nanoseconds", "ns", "nsecs" },  { "microseconds", "us", "usecs" },
		{ "milliseconds", "ms", "msecs" }, { "seconds", "secs", "secs" },
		{ "bytes", "bytes", "bytes" },	   { "cycles", "cycles", "cycles" },
	};
	const char *last = strrchr(name, '_');

	for (size_t i = 0; i < TL_COUNT_OF(units); i++)
		for (size_t k = 0; k < TL_COUNT_OF(units[i]); k++)
			if (!strcmp(last ? last + 1 : name, units[i][k]))
				return units[i][0];
	return NULL;
}

const char *table_unit(const struct tl_global *g)
{
	if (table_counts_samples(g))
		return NULL;
	return name_unit(table_plain_name(g)) ?: name_unit(headings_split(g).value);
}
