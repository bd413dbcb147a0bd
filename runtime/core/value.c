/* Stored strings, and what all values have in common. */
#include "core/value.h"
#include "abi/strings.h"
#include "abi/table.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/stat.h"

/* An empty string has no block. */
struct string_block {
	u64 length;
	char bytes[];
};

/* Rounded up, so that a string of much the same length can take another's place. */
static u64 block_bytes(u64 length)
{
	return (sizeof(struct string_block) + length + 15) & ~15ULL;
}

struct tl_str tl_value_string(const u64 *value)
{
	const struct string_block *block = value ? tl_word_pointer(*value) : NULL;

	return block ? (struct tl_str){ block->bytes, block->length } : TL_STR("");
}

void tl_value_set_string(struct tl_context *c, u64 *value, struct tl_str s)
{
	struct string_block *old = tl_word_pointer(*value), *block = NULL;

	if (s.length) {
		bool fits = old && block_bytes(old->length) == block_bytes(s.length);

		block = fits ? old : tl_alloc(c, block_bytes(s.length));
		if (!block) {
			tl_raise_memory(c);
			return;
		}
		memmove(block->bytes, s.bytes, s.length);
		block->length = s.length;
	}
	if (old && old != block)
		tl_free(c, old, block_bytes(old->length));
	*value = (unsigned long)block;
}

void tl_value_clear(struct tl_context *c, const struct tl_global *g, u64 *value)
{
	if (g->type == TL_STRING)
		tl_value_set_string(c, value, TL_STR(""));
	else if (g->histogram_count)
		tl_buckets_release(c, g, value);
	memset(value, 0, tl_value_words(g) * sizeof(u64));
}

void tl_value_combine(struct tl_context *c, const struct tl_global *g, u64 *value, const u64 *other)
{
	if (g->type == TL_LONG)
		value[0] += other[0];
	else if (g->type == TL_STAT)
		tl_stat_combine(c, g, value, other, tl_buckets_all(g, other));
	else
		tl_value_set_string(c, value, tl_value_string(other));
}
