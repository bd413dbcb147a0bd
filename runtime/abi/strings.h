/* The string operators, and the scratch space that their results live in. */
#ifndef TL_ABI_STRINGS_H
#define TL_ABI_STRINGS_H

#include "abi/context.h"
#include "abi/words.h"

/* Whatever takes a context here may fail for want of scratch space, and then gives "". */
struct tl_str tl_concat(struct tl_context *c, struct tl_str a, struct tl_str b);
struct tl_str tl_copy(struct tl_context *c, struct tl_str s);
struct tl_str tl_name_string(struct tl_context *c, struct tl_name name);
int tl_compare(struct tl_str a, struct tl_str b);
bool tl_equal(struct tl_str a, struct tl_str b);

/* Replaces tokens with their text. Each half's runtime defines it. */
struct tl_str tl_expand(struct tl_context *c, struct tl_str s);

/* Runs what the translator's regex_compile() made, and keeps the groups in the context's state. */
bool tl_match(struct tl_context *c, struct tl_str s, const u16 *program);
/* Runs what regex_determinize() made of that. */
bool tl_search(struct tl_str s, const u16 *automaton);
u64 tl_state_bytes(void);
void tl_state_reset(struct tl_context *c);

/* Frees scratch space from `mark` up, but for these strings, which may overlap, and may move. */
void tl_compact(struct tl_context *c, char *mark, struct tl_str *live, u32 count);

/* Whether so much has been made since `mark` that compacting is worth its cost. */
TL_INLINE bool tl_crowded(const struct tl_context *c, const char *mark)
{
	return tl_unlikely(c->top - mark > 4096);
}

/* Raises the error, and returns NULL. */
TL_COLD void *tl_scratch_spent(struct tl_context *c);

/* Scratch space, or NULL. */
TL_INLINE char *tl_scratch_bytes(struct tl_context *c, u64 count)
{
	char *at = c->top;

	if (tl_unlikely(count > (u64)(c->limit - at)))
		return tl_scratch_spent(c);
	c->top = at + count;
	return tl_not_null(at);
}

/* Likewise, aligned. */
TL_INLINE u64 *tl_scratch_words(struct tl_context *c, u64 count)
{
	u64 slack = -(unsigned long)c->top % sizeof(u64);
	char *at = tl_scratch_bytes(c, slack + count * sizeof(u64));

	return at ? (u64 *)(at + slack) : NULL;
}

/* Packing strings into the words of keys, records and calls. */
TL_INLINE u64 tl_string_words(struct tl_str s)
{
	return 1 + (s.length + 7) / 8;
}

/* Returns the word after it. */
TL_INLINE u64 *tl_pack_string(u64 *at, struct tl_str s)
{
	const u64 whole = s.length / sizeof(u64);

	*at++ = s.length;
	for (u64 i = 0; i < whole; i++)
		at[i] = tl_word_read(s.bytes + i * sizeof(u64));
	at += whole;
	if (s.length % sizeof(u64))
		*at++ = tl_word_last(s);
	return at;
}

/* The result points into the words. */
TL_INLINE struct tl_str tl_unpack_string(const u64 **at)
{
	struct tl_str s = { (const char *)(*at + 1), **at };

	*at += tl_string_words(s);
	return s;
}

#endif
