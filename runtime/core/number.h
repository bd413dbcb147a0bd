/* Writing numbers and names where there is known to be room. */
#ifndef TL_CORE_NUMBER_H
#define TL_CORE_NUMBER_H

#include "abi/name.h"
#include "abi/tally.h"

/* Room for a sign and 20 decimal digits, or for 22 octal ones. */
#define TL_NUMBER_BYTES 24

extern const char tl_digit_pairs[];
/* The least number of N + 1 digits. */
extern const u64 tl_least_with_digits[];

TL_INLINE u64 tl_digit_count(u64 value)
{
	/* 1233 / 4096 is just under the logarithm of 2, so the guess is right or one short. */
	u64 guess = (tl_top_bit(value | 1) + 1) * 1233 >> 12;

	return guess + (value >= tl_least_with_digits[guess]);
}

/* Writes the digits that come before `end`. */
TL_INLINE void tl_digits_write(char *end, u64 value)
{
	u32 small;

	for (; tl_unlikely(value >> 32); value /= 100)
		__builtin_memcpy(end -= 2, tl_digit_pairs + value % 100 * 2, 2);
	for (small = value; small >= 100; small /= 100)
		__builtin_memcpy(end -= 2, tl_digit_pairs + (u64)(small % 100) * 2, 2);
	if (small >= 10)
		__builtin_memcpy(end - 2, tl_digit_pairs + (u64)small * 2, 2);
	else
		end[-1] = (char)('0' + small);
}

/* These three return the end of what they wrote, and may have written past it. */
TL_INLINE char *tl_decimal_write(char *at, s64 value)
{
	u64 size = value;

	if (size < 10) {
		*at = (char)('0' + size);
		return at + 1;
	}
	if (tl_unlikely(value < 0)) {
		*at++ = '-';
		size = -size;
	}
	at += tl_digit_count(size);
	tl_digits_write(at, size);
	return at;
}

TL_INLINE char *tl_repeat_write(char *at, char byte, s64 count)
{
	for (s64 done = 0; done < count; done += sizeof(u64))
		tl_word_write(at + done, TL_EACH_BYTE(byte));
	return at + count;
}

TL_INLINE char *tl_name_write(char *at, struct tl_name name)
{
	__builtin_memcpy(at, &name.words[0], 8);
	__builtin_memcpy(at + 8, &name.words[1], 8);
	return at + tl_name_length(name);
}

#endif
