/* Putting numbers into text: the conversions "duxXopcb". */
#include "core/number.h"
#include "core/put.h"

const char tl_digit_pairs[] = "00010203040506070809101112131415161718192021222324"
			      "25262728293031323334353637383940414243444546474849"
			      "50515253545556575859606162636465666768697071727374"
			      "75767778798081828384858687888990919293949596979899";

const u64 tl_least_with_digits[] = { 0,
				     10ULL,
				     100ULL,
				     1000ULL,
				     10000ULL,
				     100000ULL,
				     1000000ULL,
				     10000000ULL,
				     100000000ULL,
				     1000000000ULL,
				     10000000000ULL,
				     100000000000ULL,
				     1000000000000ULL,
				     10000000000000ULL,
				     100000000000000ULL,
				     1000000000000000ULL,
				     10000000000000000ULL,
				     100000000000000000ULL,
				     1000000000000000000ULL,
				     10000000000000000000ULL };

u32 tl_decimal_length(s64 value)
{
	return tl_digit_count(tl_magnitude(value)) + (value < 0);
}

static __attribute__((__noinline__)) void put_decimal_slowly(struct tl_text *t, s64 value)
{
	tl_put_number(t, value, (struct tl_field){ .precision = -1, .conversion = 'd' });
}

void tl_put_decimal(struct tl_text *t, s64 value)
{
	if (tl_unlikely(tl_text_room(t) < TL_NUMBER_BYTES))
		put_decimal_slowly(t, value);
	else
		t->next = tl_decimal_write(t->next, value);
}

static u32 digit_bits(char conversion)
{
	return conversion == 'o' ? 3 : conversion == 'd' || conversion == 'u' ? 0 : 4;
}

TL_INLINE s64 digits_measure(u64 size, u32 bits)
{
	if (!bits)
		return tl_digit_count(size);
	return 1 + (bits == 4 ? tl_top_bit(size | 1) / 4 : tl_top_bit(size | 1) / 3);
}

/* Eight digits, the first in the lowest byte. */
TL_INLINE u64 hexadecimal_word(u32 value, char ten)
{
	u64 word = value;

	word = (word | word << 16) & 0x0000ffff0000ffffULL;
	word = (word | word << 8) & 0x00ff00ff00ff00ffULL;
	word = __builtin_bswap64((word | word << 4) & TL_EACH_BYTE(0xf));
	return word + TL_EACH_BYTE('0') +
	       ((word + TL_EACH_BYTE(6)) >> 4 & TL_EACH_BYTE(1)) * (ten - '9' - 1);
}

/* It may write past them. */
TL_INLINE void digits_write(char *at, s64 count, u64 size, char conversion)
{
	const char ten = conversion == 'X' ? 'A' : 'a';

	if (!digit_bits(conversion)) {
		tl_digits_write(at + count, size);
	} else if (conversion == 'o') {
		for (; count--; size /= 8)
			at[count] = (char)('0' + size % 8);
	} else {
		size <<= 64 - 4 * count;
		tl_word_write(at, hexadecimal_word(size >> 32, ten));
		if (count > 8)
			tl_word_write(at + 8, hexadecimal_word(size, ten));
	}
}

static struct tl_str number_prefix(s64 value, struct tl_field field)
{
	bool alternate = field.flags & TL_FORMAT_ALTERNATE;

	if (field.conversion == 'd' && value < 0)
		return TL_STR("-");
	if (field.conversion == 'd' && field.flags & TL_FORMAT_PLUS)
		return TL_STR("+");
	if (field.conversion == 'd' && field.flags & TL_FORMAT_SPACE)
		return TL_STR(" ");
	if (field.conversion == 'p' || (field.conversion == 'x' && alternate))
		return TL_STR("0x");
	if (field.conversion == 'X' && alternate)
		return TL_STR("0X");
	return field.conversion == 'o' && alternate ? TL_STR("0") : TL_STR("");
}

static __attribute__((__noinline__)) void put_integer_slowly(struct tl_text *t, u64 size,
							     struct tl_field field,
							     struct tl_str prefix, s64 zeroes)
{
	const s64 digits = digits_measure(size, digit_bits(field.conversion));
	char space[TL_NUMBER_BYTES];

	digits_write(space, digits, size, field.conversion);
	tl_pad_before(t, field, prefix.length + zeroes + digits);
	tl_put_bytes(t, prefix.bytes, prefix.length);
	tl_put_repeated(t, '0', zeroes);
	tl_put_bytes(t, space, digits);
	tl_pad_after(t, field, prefix.length + zeroes + digits);
}

static void put_integer(struct tl_text *t, s64 value, struct tl_field field)
{
	const u64 size = field.conversion == 'd' ? tl_magnitude(value) : (u64)value;
	const struct tl_str prefix = number_prefix(value, field);
	const s64 digits = digits_measure(size, digit_bits(field.conversion));
	s64 zeroes = field.precision > digits ? field.precision - digits : 0;
	s64 spaces = field.width - (s64)prefix.length - zeroes - digits;
	char *at = t->next;

	if (spaces < 0) {
		spaces = 0;
	} else if ((field.flags & (TL_FORMAT_ZERO | TL_FORMAT_LEFT)) == TL_FORMAT_ZERO) {
		zeroes += spaces;
		spaces = 0;
	}
	if (tl_unlikely(tl_text_room(t) < spaces + zeroes + TL_NUMBER_BYTES + sizeof(u64)))
		return put_integer_slowly(t, size, field, prefix, zeroes);
	if (!(field.flags & TL_FORMAT_LEFT))
		at = tl_repeat_write(at, ' ', spaces);
	if (prefix.length)
		__builtin_memcpy(at, prefix.bytes, 2);
	at = tl_repeat_write(at + prefix.length, '0', zeroes);
	digits_write(at, digits, size, field.conversion);
	at += digits;
	t->next = field.flags & TL_FORMAT_LEFT ? tl_repeat_write(at, ' ', spaces) : at;
}

u32 tl_escape(char *out, u8 byte, char quote)
{
	out[0] = '\\';
	if (byte >= '\a' && byte <= '\r') {
		out[1] = "abtnvfr"[byte - '\a'];
		return 2;
	}
	if (byte < ' ' || byte > '~') {
		out[1] = (char)('0' + (byte >> 6));
		out[2] = (char)('0' + (byte >> 3 & 7));
		out[3] = (char)('0' + (byte & 7));
		return 4;
	}
	if (byte == '\\' || byte == (u8)quote) {
		out[1] = (char)byte;
		return 2;
	}
	out[0] = (char)byte;
	return 1;
}

void tl_put_escaped(struct tl_text *t, struct tl_str s)
{
	u64 at = tl_plain_length(s);
	char space[TL_ESCAPE_BYTES];

	tl_put_bytes(t, s.bytes, at);
	for (; at < s.length; at++) {
		if (tl_likely(tl_text_room(t) >= TL_ESCAPE_BYTES))
			t->next += tl_escape(t->next, s.bytes[at], '"');
		else
			tl_put_bytes(t, space, tl_escape(space, s.bytes[at], '"'));
	}
}

static void put_character(struct tl_text *t, u8 byte, struct tl_field field)
{
	char space[TL_ESCAPE_BYTES] = { (char)byte };
	u32 length = field.flags & TL_FORMAT_ALTERNATE ? tl_escape(space, byte, '\'') : 1;

	tl_pad_before(t, field, length);
	tl_put_raw(t, (struct tl_str){ space, length });
	tl_pad_after(t, field, length);
}

static void put_binary(struct tl_text *t, s64 value, struct tl_field field)
{
	s32 size = field.precision >= 0 ? field.precision : field.width;

	if (size != 1 && size != 2 && size != 4)
		size = sizeof(value);
	if (field.flags & TL_FORMAT_LEFT)
		tl_put_raw(t, (struct tl_str){ (const char *)&value, size });
	for (s32 i = size; i < field.width; i++)
		tl_put_raw(t, TL_STR("\0"));
	if (!(field.flags & TL_FORMAT_LEFT))
		tl_put_raw(t, (struct tl_str){ (const char *)&value, size });
}

void tl_put_number(struct tl_text *t, s64 value, struct tl_field field)
{
	if (field.conversion == 'c')
		put_character(t, value, field);
	else if (field.conversion == 'b')
		put_binary(t, value, field);
	else
		put_integer(t, value, field);
}
