/* Folding an update of a flushed global into this CPU's buffer: no lock, and no allocation. */
#ifndef TL_ABI_FOLD_H
#define TL_ABI_FOLD_H

#include "abi/handler.h"

/*
 * A buffer is a log of partials with an index in front. The index is only a cache: a key that it
 * does not find gets a second partial, and staprun adds the two up. A context always has a
 * buffer, and keeps a full one until there is a spare.
 */
struct tl_buffer {
	u64 shift; /* turns a hash into a slot */
	u32 next;  /* where the next partial goes; offsets count bytes from the buffer's start */
	u32 end;
	u32 *index; /* slot * index_count + the global's own number: the offset of a chain, or 0 */
	u64 memo_room; /* the bytes that memos may yet take */
	u64 reserved[4];
	u64 fixed[]; /* the module's fixed partials; the others follow */
};

/*
 * Seals the context's buffer and gives it one with room for `bytes`. Without a spare, or past
 * TL_PARTIAL_MAX_WORDS, it counts a lost update and returns 0.
 */
TL_ASIDE u64 tl_buffer_replace(struct tl_context *c, u64 bytes);

#define TL_PARTIAL_MAX_WORDS 0xffff
/* Keys chosen to collide cost a second partial, not a long search. */
#define TL_FOLD_SEARCH 16

/* Only the high bits are good, and a slot is taken from those. */
TL_INLINE u64 tl_fold_hash(const u64 *key, u64 words)
{
	u64 hash = 0;

	TL_FOR_EACH_WORD(i, words, hash = (hash ^ key[i]) * 0x9e3779b97f4a7c15ULL);
	return hash;
}

TL_INLINE bool tl_fold_matches(const u64 *stored, const u64 *key, u64 words)
{
	TL_FOR_EACH_WORD(i, words, if (tl_unlikely(stored[i] != key[i])) return false);
	return true;
}

/*
 * Returns the tally for this key, all zeroes if it is new, or NULL if the update is lost. All but
 * the key are constants, and so is its length unless it holds a string.
 */
TL_INLINE u64 *tl_fold(struct tl_context *c, const struct tl_global *g, u32 index, u32 index_count,
		       const u64 *key, u64 key_words)
{
	const u64 tally_words = TL_TALLY_WORDS(g->fields);
	const u64 words = 1 + tally_words + key_words;
	const u64 hash = tl_fold_hash(key, key_words);
	struct tl_buffer *b = c->buffer;
	u32 *slot = &b->index[(hash >> b->shift) * index_count + index];
	struct tl_partial *p;

	/* Strings carry their lengths, so a shorter key differs before it ends. */
	for (u32 at = *slot, left = TL_FOLD_SEARCH; tl_likely(at && left); at = p->chain, left--) {
		p = (struct tl_partial *)((char *)b + at);
		if (tl_likely(tl_fold_matches(p->tally + tally_words, key, key_words)))
			return tl_not_null(&p->tally[0]);
	}

	if (tl_unlikely(b->next + words * sizeof(u64) > b->end || words > TL_PARTIAL_MAX_WORDS)) {
		if (!tl_call_aside(tl_buffer_replace, c, words * sizeof(u64)))
			return NULL;
		b = c->buffer;
		slot = &b->index[(hash >> b->shift) * index_count + index];
	}
	p = (struct tl_partial *)((char *)b + b->next);
	p->tag = g->id;
	p->words = words;
	p->chain = *slot;
	*slot = b->next;
	b->next += words * sizeof(u64);
#pragma GCC unroll 8
	for (u64 i = 0; i < tally_words; i++)
		p->tally[i] = 0;
	TL_FOR_EACH_WORD(i, key_words, p->tally[tally_words + i] = key[i]);
	return tl_not_null(&p->tally[0]);
}

/*
 * A memo leads from the operands that a key was made of to the tally of its partial. It is a
 * partial that says nothing, whose `chain` is that tally's offset and whose key is those operands.
 * They have the last index. One takes the place of another in its slot, and together they take at
 * most half of a buffer, so operands that never repeat cause no flushes.
 */
TL_INLINE u32 *tl_memo_slot(struct tl_buffer *b, u32 index_count, const u64 *key, u64 key_words)
{
	return &b->index[(tl_fold_hash(key, key_words) >> b->shift) * index_count + index_count -
			 1];
}

/* The first word of the key tells the folds apart, and so decides its length. */
TL_INLINE u64 *tl_memo_find(struct tl_context *c, u32 index_count, const u64 *key, u64 key_words)
{
	struct tl_buffer *b = c->buffer;
	u32 at = *tl_memo_slot(b, index_count, key, key_words);
	const struct tl_partial *p = (struct tl_partial *)((char *)b + at);

	if (tl_unlikely(!at || !tl_fold_matches(p->tally + 1, key, key_words)))
		return NULL;
	return tl_not_null((u64 *)((char *)b + p->chain));
}

TL_INLINE s64 tl_strings_cut(struct tl_context *c)
{
	return c->lost[TL_LOST_STRING_ENDS];
}

/* A key that was cut as it was made gets no memo, so that each cut is counted. */
TL_INLINE void tl_memo_add(struct tl_context *c, const struct tl_global *g, u32 index_count,
			   const u64 *key, u64 key_words, const u64 *tally, s64 cut_before)
{
	const u64 words = 2 + key_words, bytes = words * sizeof(u64);
	struct tl_buffer *b = c->buffer;
	u32 *slot = tl_memo_slot(b, index_count, key, key_words);
	struct tl_partial *p = (struct tl_partial *)((char *)b + *slot);

	if (!tally || tl_strings_cut(c) != cut_before)
		return;
	if (!*slot || p->words < words) {
		if (bytes > b->memo_room || b->next + bytes > b->end)
			return;
		*slot = b->next;
		b->next += bytes;
		b->memo_room -= bytes;
		p = (struct tl_partial *)((char *)b + *slot);
		*p = (struct tl_partial){ .tag = g->id, .words = words };
		p->tally[0] = 0;
	}
	p->chain = (const char *)tally - (char *)b;
	TL_FOR_EACH_WORD(i, key_words, p->tally[1 + i] = key[i]);
}

/* The tally of the fixed partial that starts at this word. */
TL_INLINE u64 *tl_fold_fixed(struct tl_context *c, u32 word)
{
	return &c->buffer->fixed[word + 1];
}

/* The first word of a partial, for the module's list of fixed ones. */
#define TL_PARTIAL_HEADER(tag, words) ((u64)(words) << 16 | (tag))

/* A store with no turn is all that its handler stamps. */
TL_INLINE void tl_fold_store(struct tl_context *c, const struct tl_global *g, u64 *tally,
			     s64 number)
{
	bool has_turn = g->fields & TL_TALLY_TURN;

	tally[0]++;
	tally[TL_TALLY_AT(g->fields, TL_TALLY_STAMP)] = has_turn ? tl_handler_stamp(c) : tl_stamp();
	if (g->fields & TL_TALLY_STORED)
		tally[TL_TALLY_AT(g->fields, TL_TALLY_STORED)] = number;
	if (has_turn)
		tally[TL_TALLY_AT(g->fields, TL_TALLY_TURN)] = ++c->stores;
}

#endif
