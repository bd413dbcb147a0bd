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

/* The digits, which are written before `end`. */
static struct tl_str number_digits(char *end, s64 value, char conversion)
{
	const char *alphabet = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	u32 bits = conversion == 'o' ? 3 : 4;
	u64 size = conversion == 'd' ? tl_magnitude(value) : (u64)value;
	char *at = end;

	if (conversion == 'd' || conversion == 'u') {
		tl_digits_write(end, size);
		at -= tl_digit_count(size);
	} else {
		do
			*--at = alphabet[size & ((1u << bits) - 1)];
		while (size >>= bits);
	}
	return (struct tl_str){ at, end - at };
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

static void put_integer(struct tl_text *t, s64 value, struct tl_field field)
{
	char space[TL_NUMBER_BYTES];
	struct tl_str digits = number_digits(space + sizeof(space), value, field.conversion);
	struct tl_str prefix = number_prefix(value, field);
	s64 zeroes = field.precision > (s64)digits.length ? field.precision - digits.length : 0;
	s64 length = prefix.length + zeroes + digits.length;

	if ((field.flags & (TL_FORMAT_ZERO | TL_FORMAT_LEFT)) == TL_FORMAT_ZERO &&
	    field.width > length) {
		zeroes += field.width - length;
		length = field.width;
	}
	tl_pad_before(t, field, length);
	if (prefix.length)
		tl_put_bytes(t, prefix.bytes, prefix.length);
	tl_put_repeated(t, '0', zeroes);
	tl_put_bytes(t, digits.bytes, digits.length);
	tl_pad_after(t, field, length);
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
