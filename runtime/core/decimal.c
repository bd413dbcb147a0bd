/* Floating-point numbers to and from decimal text, by way of wide integers. */
#include "abi/primitives.h"
#include "abi/tally.h"
#include "core/error.h"
#include "core/put.h"
#include "core/real.h"
#include "core/wide.h"

/* A word holds this many decimal digits, whatever they are. */
#define WORD_DIGITS 19
/* Enough for a double's integer part, or for its fraction. */
#define PART_WORDS 18
/* Beyond this power of ten, any number that we read is infinite or 0. */
#define LARGEST_POWER 350
/* A word above the point and these below leave 64 bits of 10^-350. */
#define FRACTION_WORDS 20

/* Returns what does not fit. */
static u64 wide_scale(u64 *number, u32 words, u64 factor)
{
	unsigned __int128 carry = 0;

	for (u32 i = 0; i < words; i++, carry >>= 64) {
		carry += (unsigned __int128)number[i] * factor;
		number[i] = (u64)carry;
	}
	return (u64)carry;
}

static u32 wide_length(const u64 *number, u32 words)
{
	while (words && !number[words - 1])
		words--;
	return words;
}

/* Sets the words to as much of mantissa * 2^shift as they hold. */
static void wide_place(u64 *number, u32 words, u64 mantissa, s32 shift)
{
	for (u32 i = 0; i < words; i++, shift -= 64) {
		if (shift <= -64 || shift >= 64)
			number[i] = 0;
		else
			number[i] = shift < 0 ? mantissa >> -shift : mantissa << shift;
	}
}

static u64 power_of_ten(u32 exponent)
{
	u64 power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

static void put_integer_part(struct tl_text *t, u64 *number)
{
	struct tl_field field = { .precision = -1, .conversion = 'u' };
	u64 groups[PART_WORDS];
	u32 count = 0;

	do
		groups[count++] = tl_wide_divide(number, PART_WORDS, power_of_ten(WORD_DIGITS));
	while (wide_length(number, PART_WORDS));
	for (; count--; field.precision = WORD_DIGITS)
		tl_put_number(t, groups[count], field);
}

/* Adds one to the last digit. Returns whether that carries out of the first. */
static bool digits_increment(const char *start, char *end)
{
	while (end-- > start) {
		if (*end == '.')
			continue;
		if (*end != '9') {
			++*end;
			return false;
		}
		*end = '0';
	}
	return true;
}

/* An exact half goes to the even digit. */
static bool fraction_rounds_up(const u64 *fraction, bool odd)
{
	const u64 half = 1ULL << 63, top = fraction[PART_WORDS - 1];

	return top > half || (top == half && (odd || wide_length(fraction, PART_WORDS - 1)));
}

static void put_real(struct tl_text *t, struct tl_real real, s32 precision)
{
	char *start = t->next;
	u64 part[PART_WORDS];

	wide_place(part, PART_WORDS, real.mantissa, real.exponent);
	put_integer_part(t, part);
	if (precision)
		tl_put_char(t, '.');
	wide_place(part, PART_WORDS, real.mantissa, real.exponent + 64 * PART_WORDS);
	while (precision-- && !t->cut)
		tl_put_char(t, (char)('0' + wide_scale(part, PART_WORDS, 10)));
	if (!t->cut && fraction_rounds_up(part, t->next[-1] & 1) &&
	    digits_increment(start, t->next)) {
		tl_put_char(t, '0');
		memmove(start + 1, start, t->next - start - 1);
		*start = '1';
	}
}

struct tl_str tl_fp_to_string(struct tl_context *c, s64 a, s64 precision)
{
	struct tl_text t;

	if (tl_real_is_nan(a))
		return TL_STR("nan");
	if (!tl_real_is_finite(a))
		return a < 0 ? TL_STR("-inf") : TL_STR("inf");
	tl_text_begin(c, &t);
	if (a < 0)
		tl_put_char(&t, '-');
	put_real(&t, tl_real_unpack(a), tl_field_size(precision));
	return tl_text_finish(&t);
}

/* digits * 10^power, and a little more if `inexact`. */
struct decimal {
	u64 digits;
	s64 power;
	bool inexact;
};

static bool text_accept(struct tl_str *s, char byte)
{
	if (!s->length || s->bytes[0] != byte)
		return false;
	*s = tl_str_from(*s, 1);
	return true;
}

/* Returns whether it is a minus. */
static bool sign_read(struct tl_str *s)
{
	return !text_accept(s, '+') && text_accept(s, '-');
}

/* Returns whether there were any. */
static bool digits_read(struct tl_str *s, struct decimal *number, bool after_point)
{
	const u64 full = power_of_ten(WORD_DIGITS - 1), length = s->length;

	for (; s->length && *s->bytes >= '0' && *s->bytes <= '9'; *s = tl_str_from(*s, 1)) {
		if (number->digits < full) {
			number->digits = number->digits * 10 + *s->bytes - '0';
			number->power -= after_point;
		} else {
			number->inexact |= *s->bytes != '0';
			number->power += !after_point;
		}
	}
	return s->length < length;
}

static bool decimal_read(struct tl_str s, struct decimal *number)
{
	bool has_digits = digits_read(&s, number, false);

	if (text_accept(&s, '.'))
		has_digits |= digits_read(&s, number, true);
	if (text_accept(&s, 'e') || text_accept(&s, 'E')) {
		struct decimal power = { 0 };
		s64 sign = sign_read(&s) ? -1 : 1;

		has_digits &= digits_read(&s, &power, false);
		number->power += sign * (s64)tl_least(power.digits, 1ULL << 40);
	}
	return has_digits && !s.length;
}

static u64 decimal_to_real(struct decimal number)
{
	const u32 point = number.power < 0 ? FRACTION_WORDS : 0;
	u64 wide[FRACTION_WORDS + 1] = { 0 },
				  left = tl_least(tl_magnitude(number.power), LARGEST_POWER);
	u32 top, spare;

	if (!number.digits)
		return 0;
	wide[point] = number.digits;
	for (u64 step; (step = tl_least(left, WORD_DIGITS)); left -= step) {
		if (number.power < 0)
			number.inexact |= tl_wide_divide(wide, point + 1, power_of_ten(step)) != 0;
		else
			wide_scale(wide, TL_COUNT_OF(wide), power_of_ten(step));
	}
	top = wide_length(wide, TL_COUNT_OF(wide)) - 1;
	spare = 63 - tl_top_bit(wide[top]);
	wide_scale(wide, top + 1, 1ULL << spare);
	number.inexact |= wide_length(wide, top) != 0;
	return tl_real_pack((struct tl_real){ wide[top] | number.inexact,
					      64 * ((s32)top - (s32)point) - (s32)spare, false });
}

s64 tl_string_to_fp(struct tl_context *c, struct tl_str s)
{
	const u64 sign = sign_read(&s) ? TL_REAL_SIGN : 0;
	struct decimal number = { 0 };

	if (decimal_read(s, &number))
		return sign | decimal_to_real(number);
	tl_raise(c, TL_ERROR_SCRIPT, TL_STR("string_to_fp needs a number such as -1.5 or 2e10"));
	return 0;
}

/* Up to 18 leading digits of a number above 0. */
static struct decimal decimal_from_real(struct tl_real real)
{
	const u64 full = power_of_ten(WORD_DIGITS - 2);
	struct decimal number = { 0 };
	u64 part[PART_WORDS];

	wide_place(part, PART_WORDS, real.mantissa, real.exponent);
	for (; wide_length(part, PART_WORDS) > 1 || part[0] >= 10 * full; number.power++)
		tl_wide_divide(part, PART_WORDS, 10);
	number.digits = part[0];
	wide_place(part, PART_WORDS, real.mantissa, real.exponent + 64 * PART_WORDS);
	for (; number.digits < full; number.power--)
		number.digits = number.digits * 10 + wide_scale(part, PART_WORDS, 10);
	return number;
}

/* The fewest digits that come within `slack` doubles of it. */
static struct decimal decimal_shortest(u64 bits, u64 slack)
{
	const struct decimal whole = decimal_from_real(tl_real_unpack(bits));
	struct decimal number = whole;

	for (u32 dropped = WORD_DIGITS - 2; dropped; dropped--) {
		const u64 unit = power_of_ten(dropped);

		number = (struct decimal){ (whole.digits + unit / 2) / unit,
					   .power = whole.power + dropped };
		if (tl_magnitude((s64)(decimal_to_real(number) - bits)) <= slack)
			break;
	}
	for (; number.digits % 10 == 0; number.power++)
		number.digits /= 10;
	return number;
}

static void put_decimal_number(struct tl_text *t, struct decimal number)
{
	const s64 length = tl_decimal_length((s64)number.digits), point = length + number.power;
	const bool is_plain = point > -4 && point <= WORD_DIGITS - 3;
	const s32 places = (s32)(!is_plain ? length - 1 : number.power < 0 ? -number.power : 0);
	const u64 unit = power_of_ten(tl_least(places, WORD_DIGITS));

	if (is_plain && number.power > 0)
		number.digits *= power_of_ten(number.power);
	tl_put_decimal(t, (s64)(number.digits / unit));
	if (places) {
		tl_put_char(t, '.');
		tl_put_number(t, (s64)(number.digits % unit),
			      (struct tl_field){ .precision = places, .conversion = 'u' });
	}
	if (!is_plain) {
		tl_put_char(t, 'e');
		tl_put_decimal(t, point - 1);
	}
}

struct tl_str tl_fp_text(struct tl_context *c, s64 a, s64 single)
{
	/* A float has 29 bits fewer, so this is less than half of the step between two. */
	const u64 slack = single ? (1 << 28) - 1 : 0;
	struct tl_text t;

	if (!tl_real_is_finite(a) || !tl_real_size(a))
		return tl_fp_to_string(c, a, 0);
	tl_text_begin(c, &t);
	if (a < 0)
		tl_put_char(&t, '-');
	put_decimal_number(&t, decimal_shortest(tl_real_size(a), slack));
	return tl_text_finish(&t);
}
