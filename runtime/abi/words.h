/* Text, eight bytes at a time. A word's first byte is its least significant. */
#ifndef TL_ABI_WORDS_H
#define TL_ABI_WORDS_H

#include "abi/base.h"

#define TL_EACH_BYTE(byte) (0x0101010101010101ULL * (u8)(byte))

/* These need no alignment. */
TL_INLINE u64 tl_word_read(const char *at)
{
	u64 word;

	__builtin_memcpy(&word, at, sizeof(word));
	return word;
}

TL_INLINE void tl_word_write(char *at, u64 word)
{
	__builtin_memcpy(at, &word, sizeof(word));
}

/* The bytes after a string's last whole word, padded with zeroes. It reads nothing beyond them. */
TL_INLINE u64 tl_word_last(struct tl_str s)
{
	const u8 *bytes = (const u8 *)s.bytes;
	const u64 count = s.length;
	u32 low, high;

	if (count >= sizeof(u64))
		return tl_word_read(s.bytes + count - sizeof(u64)) >> 1 >> (63 - count % 8 * 8);
	if (count >= sizeof(u32)) {
		__builtin_memcpy(&low, bytes, sizeof(low));
		__builtin_memcpy(&high, bytes + count - sizeof(high), sizeof(high));
		return low | (u64)high << (count - sizeof(high)) * 8;
	}
	if (!count)
		return 0;
	return bytes[0] | (u32)bytes[count / 2] << count / 2 * 8 |
	       (u32)bytes[count - 1] << (count - 1) * 8;
}

/*
 * A mark has the top bit of the first byte that was looked for, and is 0 if there is none. Its
 * higher bits may be set for any byte, and are for each one that was looked for.
 */
TL_INLINE u64 tl_nul_mark(u64 word)
{
	return (word - TL_EACH_BYTE(1)) & ~word & TL_EACH_BYTE(0x80);
}

/* Of the bytes that C would escape between double quotes. Only its lowest bit means anything. */
TL_INLINE u64 tl_escape_mark(u64 word)
{
	return ((word - TL_EACH_BYTE(' ')) | (word + TL_EACH_BYTE(1)) |
		((word ^ TL_EACH_BYTE('"')) - TL_EACH_BYTE(1)) |
		((word ^ TL_EACH_BYTE('\\')) - TL_EACH_BYTE(1))) &
	       TL_EACH_BYTE(0x80);
}

TL_INLINE u64 tl_mark_index(u64 mark)
{
	return (u64)__builtin_ctzll(mark) / 8;
}

/* As memmove(), which takes longer to start than this takes over a short string. */
void tl_bytes_move(void *to, const void *from, u64 length);

#endif
