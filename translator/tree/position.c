/* From byte offsets to lines and columns. */
#include "translator/tree/diag.h"
#include "translator/tree/unit.h"

#include <string.h>

static void source_index(struct unit *u, struct source *source)
{
	const char *end = source->text + source->length;
	uint32_t count = 1;

	for (const char *p = source->text; (p = memchr(p, '\n', end - p)); p++)
		count++;
	source->line_starts = arena_array(u->arena, uint32_t, count);
	source->line_count = 1;
	for (const char *p = source->text; (p = memchr(p, '\n', end - p)); p++)
		source->line_starts[source->line_count++] = p + 1 - source->text;
}

/* Counted from 0. */
static uint32_t source_line_at(const struct source *source, uint32_t offset)
{
	uint32_t low = 0, high = source->line_count;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (source->line_starts[middle] <= offset)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static unsigned characters_between(const struct source *source, uint32_t begin, uint32_t end)
{
	unsigned count = 0;

	for (uint32_t i = begin; i < end; i++)
		count += (source->text[i] & 0xc0) != 0x80;
	return count;
}

struct position range_position(struct unit *u, struct range range)
{
	struct source *source = range.source;

	if (!source)
		return (struct position){ 0 };
	if (!source->line_starts)
		source_index(u, source);

	uint32_t line = source_line_at(source, range.begin);
	struct position *last = &source->last_position;

	/* Counting from the last answer keeps a script that is one long line linear. */
	if (last->line != line + 1) {
		*last = (struct position){ line + 1, 1 };
		source->last_offset = source->line_starts[line];
	}
	last->column += characters_between(source, source->last_offset, range.begin);
	last->column -= characters_between(source, range.begin, source->last_offset);
	source->last_offset = range.begin;
	return *last;
}

struct range range_in_script(struct range range)
{
	while (!range.source || range.source->library) {
		if (!range.origin)
			return (struct range){ 0 };
		range = range.origin->use;
	}
	return range;
}

static int origin_depth(const struct origin *origin)
{
	int depth = 0;

	for (; origin; origin = origin->use.origin)
		depth++;
	return depth;
}

struct range range_join(struct range first, struct range last)
{
	int first_depth = origin_depth(first.origin), last_depth = origin_depth(last.origin);

	/* Where the ends came from different macros, the uses of those macros stand for them. */
	while (first.origin != last.origin) {
		if (first_depth >= last_depth) {
			first = first.origin->use;
			first_depth--;
		} else {
			last = last.origin->use;
			last_depth--;
		}
	}
	if (first.source == last.source) {
		first.begin = MIN(first.begin, last.begin);
		first.end = MAX(first.end, last.end);
	}
	return first;
}

const struct source *range_home(struct range range)
{
	while (range.origin && range.origin->use.source && !strcmp(range.origin->what, "macro"))
		range = range.origin->use;
	return range.source;
}

bool range_is_users(struct range range)
{
	const struct source *home = range_home(range);

	return home && !home->library;
}

bool range_is_trusted(struct range range)
{
	const struct source *home = range_home(range);

	return home && home->trusted;
}
