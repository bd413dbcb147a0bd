/* A task's name as two words: compared, measured and packed with no loop over its bytes. */
#ifndef TL_ABI_NAME_H
#define TL_ABI_NAME_H

#include "abi/words.h"

/* Whether a name is the literal of `length` bytes, under 16, whose zero-padded words are given. */
TL_INLINE bool tl_name_is(struct tl_name name, u64 first, u64 second, u32 length)
{
	if (length < 8)
		return (name.words[0] ^ first) << (56 - 8 * length) == 0;
	return name.words[0] == first && (name.words[1] ^ second) << (120 - 8 * length) == 0;
}

TL_INLINE u64 tl_name_length(struct tl_name name)
{
	u64 mark = tl_nul_mark(name.words[0]);

	if (mark)
		return tl_mark_index(mark);
	/* A name that was being changed as we read it may lack its NUL. */
	return 8 + __builtin_ctzll(tl_nul_mark(name.words[1]) | 1ULL << 63) / 8;
}

TL_INLINE struct tl_str tl_name_view(const struct tl_name *name)
{
	return (struct tl_str){ (const char *)name, tl_name_length(*name) };
}

TL_INLINE struct tl_name tl_name_of(struct tl_str s)
{
	struct tl_name name = { 0 };

	__builtin_memcpy(&name, s.bytes, s.length < sizeof(name) ? s.length : sizeof(name) - 1);
	return name;
}

/* These return the word after what they packed. */
TL_INLINE u64 *tl_pack_name(u64 *at, struct tl_name name)
{
	at[0] = name.words[0];
	at[1] = name.words[1];
	return at + 2;
}

/* As a string, for which it needs room for three words. */
TL_INLINE u64 *tl_pack_name_string(u64 *at, struct tl_name name)
{
	u64 length = tl_name_length(name);

	at[0] = length;
	tl_pack_name(at + 1, name);
	at[1 + length / 8] &= (1ULL << length % 8 * 8) - 1;
	return at + 1 + (length + 7) / 8;
}

TL_INLINE struct tl_name tl_unpack_name(const u64 **at)
{
	*at += 2;
	return (struct tl_name){ { (*at)[-2], (*at)[-1] } };
}

#endif
