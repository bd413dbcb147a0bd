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

/* An empty string may have no address, which memmove() does not allow. */
TL_INLINE void tl_bytes_move(void *to, const void *from, u64 length)
{
	if (length)
		memmove(to, from, length);
}

TL_INLINE struct tl_str tl_c_string(const char *text)
{
	return (struct tl_str){ text, strlen(text) };
}

TL_INLINE struct tl_str tl_str_from(struct tl_str s, u64 start)
{
	return start < s.length ? (struct tl_str){ s.bytes + start, s.length - start } : TL_STR("");
}

/* The index of the first `byte`, or the length. */
TL_INLINE u64 tl_str_find(struct tl_str s, char byte)
{
	const char *at = s.length ? memchr(s.bytes, byte, s.length) : NULL;

	return at ? (u64)(at - s.bytes) : s.length;
}

/* More than any base if the byte is no digit. */
static inline s64 tl_digit_value(char byte)
{
	char letter = (char)(byte | ('a' - 'A'));

	if (byte >= '0' && byte <= '9')
		return byte - '0';
	return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : TL_S64_MAX;
}

#endif
