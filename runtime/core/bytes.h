/* The few byte functions that the kernel and libc both have, and helpers over them. */
#ifndef TL_CORE_BYTES_H
#define TL_CORE_BYTES_H

#include "abi/base.h"
#include "abi/name.h"

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <string.h>
#endif

/* The largest block that the kernel half's tl_alloc() is asked for in order to grow something. */
#ifdef TL_KERNEL
#define TL_LARGEST_BLOCK (64ULL << 10)
#else
#define TL_LARGEST_BLOCK (16ULL << 30)
#endif

#define TL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

TL_INLINE u64 tl_least(u64 a, u64 b)
{
	return a < b ? a : b;
}

/* From here on the processor's own copying is quicker. */
#define TL_LONG_MOVE_BYTES 256

TL_INLINE void tl_bytes_move_inline(void *to, const void *from, u64 length)
{
	char *target = to;
	const char *source = from;
	u32 low, high;

	if (length >= sizeof(u64)) {
		u64 last = tl_word_read(source + length - sizeof(u64));

		if (tl_unlikely(length >= TL_LONG_MOVE_BYTES ||
				(unsigned long)to - (unsigned long)from < length)) {
			memmove(to, from, length);
			return;
		}
		length -= sizeof(u64);
		for (u64 at = 0; at < length; at += sizeof(u64))
			tl_word_write(target + at, tl_word_read(source + at));
		tl_word_write(target + length, last);
	} else if (length >= sizeof(u32)) {
		__builtin_memcpy(&low, source, sizeof(low));
		__builtin_memcpy(&high, source + length - sizeof(high), sizeof(high));
		__builtin_memcpy(target, &low, sizeof(low));
		__builtin_memcpy(target + length - sizeof(high), &high, sizeof(high));
	} else if (length) {
		char first = source[0], middle = source[length / 2], last = source[length - 1];

		target[0] = first;
		target[length / 2] = middle;
		target[length - 1] = last;
	}
}

TL_INLINE struct tl_str tl_c_string(const char *text)
{
	return (struct tl_str){ text, strlen(text) };
}

TL_INLINE struct tl_str tl_str_from(struct tl_str s, u64 start)
{
	return start < s.length ? (struct tl_str){ s.bytes + start, s.length - start } : TL_STR("");
}

u64 tl_str_find_by_words(struct tl_str s, char byte);

/* The index of the first `byte`, or the length. */
TL_INLINE u64 tl_str_find(struct tl_str s, char byte)
{
#ifdef TL_KERNEL
	return tl_str_find_by_words(s, byte);
#else
	const char *at = s.length ? memchr(s.bytes, byte, s.length) : NULL;

	return at ? (u64)(at - s.bytes) : s.length;
#endif
}

/* How many bytes at the start need no escape between double quotes. */
u64 tl_plain_length(struct tl_str s);

/* More than any base if the byte is no digit. */
static inline s64 tl_digit_value(char byte)
{
	char letter = (char)(byte | ('a' - 'A'));

	if (byte >= '0' && byte <= '9')
		return byte - '0';
	return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : TL_S64_MAX;
}

#endif
