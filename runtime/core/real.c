/* Floating-point arithmetic, rounded as IEEE 754 asks. */
#include "core/real.h"
#include "abi/primitives.h"
#include "abi/tally.h"
#include "core/error.h"
#include "core/wide.h"

#define FRACTION_BITS 52
/* Of the least number above 0. */
#define LEAST_EXPONENT (-1074)
#define SPECIAL_EXPONENT 0x7ff

/* The numbers are those of fp_to_long(). */
enum rounding {
	TO_NEAREST_EVEN,
	TOWARD_ZERO,
	DOWNWARD,
	UPWARD,
	TO_NEAREST_AWAY,
	TO_ODD = 6,
};

/* Whatever is shifted out sets the lowest bit. */
static u64 shift_sticky(u64 value, u32 count)
{
	if (count >= 64)
		return value != 0;
	return value >> count | ((value & ((1ULL << count) - 1)) != 0);
}

/* The size of a number whose mantissa loses `count` bits, at least 2. */
static u64 shift_rounding(struct tl_real real, u32 count, enum rounding mode)
{
	const u64 kept = shift_sticky(real.mantissa, count - 2);
	const u64 whole = kept >> 2, quarters = kept & 3;

	switch (mode) {
	case TO_NEAREST_EVEN:
		return whole + (quarters + (whole & 1) > 2);
	case TO_NEAREST_AWAY:
		return whole + (quarters >= 2);
	case DOWNWARD:
	case UPWARD:
		return whole + (quarters && real.negative == (mode == DOWNWARD));
	case TO_ODD:
		return whole | (quarters != 0);
	default:
		return whole;
	}
}

static struct tl_real real_normalise(struct tl_real real, u32 top_bit)
{
	u32 shift = real.mantissa ? top_bit - tl_top_bit(real.mantissa) : 0;

	real.mantissa <<= shift;
	real.exponent -= (s32)shift;
	return real;
}

struct tl_real tl_real_unpack(u64 bits)
{
	const s32 biased = (s32)(tl_real_size(bits) >> FRACTION_BITS);
	struct tl_real real = { bits & ((1ULL << FRACTION_BITS) - 1), LEAST_EXPONENT, bits >> 63 };

	if (biased) {
		real.mantissa |= 1ULL << FRACTION_BITS;
		real.exponent += biased - 1;
	}
	return real_normalise(real, 62);
}

u64 tl_real_pack(struct tl_real real)
{
	const u64 sign = real.negative ? TL_REAL_SIGN : 0;
	s32 dropped = 63 - FRACTION_BITS, biased;

	if (!real.mantissa)
		return sign;
	real = real_normalise(real, 63);
	if (real.exponent + dropped < LEAST_EXPONENT)
		dropped = LEAST_EXPONENT - real.exponent;
	biased = real.exponent + dropped - LEAST_EXPONENT;
	if (biased >= SPECIAL_EXPONENT - 1)
		return sign | TL_REAL_INFINITY;
	/* The mantissa's top bit, and any carry from rounding, add to the exponent. */
	return sign |
	       (((u64)biased << FRACTION_BITS) + shift_rounding(real, dropped, TO_NEAREST_EVEN));
}

s64 tl_fp_add(struct tl_context *c __attribute__((__unused__)), s64 a, s64 b)
{
	const bool swap = tl_real_size(a) < tl_real_size(b);
	const u64 larger = swap ? b : a, smaller = swap ? a : b;
	struct tl_real sum = tl_real_unpack(larger), part = tl_real_unpack(smaller);

	if (tl_real_is_nan(larger))
		return TL_REAL_NAN;
	if ((larger ^ smaller) == TL_REAL_SIGN)
		return tl_real_is_finite(larger) ? 0 : TL_REAL_NAN;
	if (!tl_real_is_finite(larger) || !part.mantissa)
		return larger;
	part.mantissa = shift_sticky(part.mantissa, sum.exponent - part.exponent);
	sum.mantissa += sum.negative == part.negative ? part.mantissa : -part.mantissa;
	return tl_real_pack(sum);
}

s64 tl_fp_mul(struct tl_context *c __attribute__((__unused__)), s64 a, s64 b)
{
	const struct tl_real x = tl_real_unpack(a), y = tl_real_unpack(b);
	const unsigned __int128 product = (unsigned __int128)x.mantissa * y.mantissa;

	if (tl_real_is_nan(a) || tl_real_is_nan(b))
		return TL_REAL_NAN;
	if (!tl_real_is_finite(a) || !tl_real_is_finite(b))
		return product ? ((a ^ b) & TL_REAL_SIGN) | TL_REAL_INFINITY : TL_REAL_NAN;
	return tl_real_pack((struct tl_real){ (u64)(product >> 64) | ((u64)product != 0),
					      x.exponent + y.exponent + 64, (a ^ b) < 0 });
}

s64 tl_fp_div(struct tl_context *c __attribute__((__unused__)), s64 a, s64 b)
{
	const struct tl_real x = tl_real_unpack(a), y = tl_real_unpack(b);
	const u64 sign = (a ^ b) & TL_REAL_SIGN;
	u64 quotient[2] = { 0, x.mantissa / 2 }, remainder;

	if (tl_real_is_nan(a) || tl_real_is_nan(b) || (!x.mantissa && !y.mantissa))
		return TL_REAL_NAN;
	if (!tl_real_is_finite(b))
		return tl_real_is_finite(a) ? sign : TL_REAL_NAN;
	if (!tl_real_is_finite(a) || !y.mantissa)
		return sign | TL_REAL_INFINITY;
	remainder = tl_wide_divide(quotient, 2, y.mantissa);
	return tl_real_pack((struct tl_real){ quotient[0] | (remainder != 0),
					      x.exponent - y.exponent - 63, sign != 0 });
}

s64 tl_fp_rem(struct tl_context *c __attribute__((__unused__)), s64 a, s64 b)
{
	struct tl_real x = tl_real_unpack(a), y = tl_real_unpack(b);
	bool odd = false;

	if (!tl_real_is_finite(a) || tl_real_is_nan(b) || !y.mantissa)
		return TL_REAL_NAN;
	if (!tl_real_is_finite(b) || !x.mantissa || x.exponent < y.exponent - 1)
		return a;
	/* Long division, keeping only the quotient's last bit. It ends with x at twice y's scale.
	 */
	for (; x.exponent >= y.exponent; x.exponent--) {
		odd = x.mantissa >= y.mantissa;
		x.mantissa = (x.mantissa - (odd ? y.mantissa : 0)) * 2;
	}
	if (x.mantissa > y.mantissa || (x.mantissa == y.mantissa && odd)) {
		x.mantissa = 2 * y.mantissa - x.mantissa;
		x.negative = !x.negative;
	}
	return tl_real_pack(x);
}

s64 tl_fp_sqrt(struct tl_context *c __attribute__((__unused__)), s64 a)
{
	const struct tl_real x = tl_real_unpack(a);
	const bool odd = x.exponent & 1;
	const unsigned __int128 square = (unsigned __int128)(x.mantissa << odd) << 64;
	u64 root = 0;

	if (!x.mantissa || a == TL_REAL_INFINITY)
		return a;
	if (x.negative || tl_real_is_nan(a))
		return TL_REAL_NAN;
	for (u64 bit = 1ULL << 63; bit; bit /= 2)
		if ((unsigned __int128)(root | bit) * (root | bit) <= square)
			root |= bit;
	root |= (unsigned __int128)root * root != square;
	return tl_real_pack((struct tl_real){ root, (x.exponent - odd - 64) / 2, false });
}

s64 tl_long_to_fp(struct tl_context *c __attribute__((__unused__)), s64 number)
{
	return tl_real_pack((struct tl_real){ tl_magnitude(number), 0, number < 0 });
}

s64 tl_fp32_to_fp64(struct tl_context *c __attribute__((__unused__)), s64 single)
{
	const s32 biased = (s32)(single >> 23 & 0xff);
	struct tl_real real = { single & 0x7fffff, -149, single >> 31 & 1 };

	if (biased == 0xff)
		return real.mantissa ? TL_REAL_NAN : (u64)real.negative << 63 | TL_REAL_INFINITY;
	if (biased) {
		real.mantissa |= 1 << 23;
		real.exponent += biased - 1;
	}
	return tl_real_pack(real);
}

/* The x87's format: `top` has the sign and the exponent, and the leading 1 is written out. */
s64 tl_fp80_to_fp64(struct tl_context *c __attribute__((__unused__)), s64 mantissa, s64 top)
{
	const s32 biased = (s32)(top & 0x7fff), bias = 16383 + 63;
	const struct tl_real real = { mantissa, biased - bias, top >> 15 & 1 };

	if (biased == 0x7fff)
		return real.mantissa << 1 ? TL_REAL_NAN
					  : (u64)real.negative << 63 | TL_REAL_INFINITY;
	return tl_real_pack(real);
}

s64 tl_fp_round(struct tl_context *c, s64 a, s64 mode)
{
	const struct tl_real x = tl_real_unpack(a);
	u64 size;

	if (mode < TO_NEAREST_EVEN || mode > TO_ODD) {
		tl_raise_number(c, "fp_to_long: the rounding mode is ", mode, ", not from 0 to 6");
		return 0;
	}
	if (x.exponent > 0)
		return x.negative ? TL_S64_MIN : TL_S64_MAX;
	size = x.exponent > -2 ? x.mantissa >> -x.exponent : shift_rounding(x, -x.exponent, mode);
	return x.negative ? -size : size;
}
