/* Floating point in integers, against the processor's and libc's. */
#include "abi/primitives.h"
#include "core/bytes.h"
#include "testsuite/lib/core_support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

union real {
	double value;
	s64 bits;
};

static bool same(s64 bits, double expected)
{
	return isnan(expected) ? isnan((union real){ .bits = bits }.value)
			       : bits == (union real){ expected }.bits;
}

static union real random_real(void)
{
	static const double special[] = {
		0, -0.0, INFINITY, -INFINITY, NAN, 0x1p-1074, 0x1.fffffffffffffp1023
	};

	switch (random_below(6)) {
	case 0:
		return (union real){ special[random_below(TL_COUNT_OF(special))] };
	case 1:
		return (union real){ .bits = (s64)random_word() };
	case 2:
		return (union real){ .bits = (s64)(random_word() >> (10 + random_below(54))) };
	case 3:
		return (union real){ ((double)random_below(64) - 32) / 4 };
	default:
		return (union real){ ldexp((double)random_number(), -(int)random_below(60)) };
	}
}

static void test_arithmetic(struct tl_context *c, union real x, union real y)
{
	const s64 number = random_number();
	const union {
		u32 bits;
		float value;
	} single = { (u32)random_word() };

	CHECK(same(tl_fp_add(c, x.bits, y.bits), x.value + y.value));
	CHECK(same(tl_fp_mul(c, x.bits, y.bits), x.value * y.value));
	CHECK(same(tl_fp_div(c, x.bits, y.bits), x.value / y.value));
	CHECK(same(tl_fp_rem(c, x.bits, y.bits), (double)remainderl(x.value, y.value)));
	CHECK(same(tl_fp_sqrt(c, x.bits), sqrt(x.value)));
	CHECK(same(tl_long_to_fp(c, number), (double)number));
	CHECK(same(tl_fp32_to_fp64(c, single.bits), single.value));
}

static void test_rounding(struct tl_context *c, union real x)
{
	double (*const modes[])(double) = { rint, trunc, floor, ceil, round };

	for (size_t mode = 0; mode < TL_COUNT_OF(modes) && fabs(x.value) < 0x1p63; mode++)
		CHECK(tl_fp_round(c, x.bits, mode) == (s64)modes[mode](x.value));
}

static void test_text(struct tl_context *c, union real x)
{
	const int precision = (int)random_below(25);
	char text[400];

	if (!isfinite(x.value))
		return;
	snprintf(text, sizeof(text), "%.*e", precision % 19, x.value);
	CHECK(same(tl_string_to_fp(c, tl_c_string(text)), strtod(text, NULL)));
	snprintf(text, sizeof(text), "%.*f", precision, x.value);
	CHECK_TEXT(tl_fp_to_string(c, x.bits, precision), text);
}

/* The text stands for the very number. */
static void test_shortest(struct tl_context *c, union real x, bool single)
{
	const struct tl_str got = tl_fp_text(c, x.bits, single);
	char text[64];

	snprintf(text, sizeof(text), "%.*s", (int)got.length, got.bytes);
	CHECK(same(x.bits, single ? strtof(text, NULL) : strtod(text, NULL)));
}

static void test_formats(struct tl_context *c)
{
	const union {
		long double value;
		s64 words[2];
	} wide = { ldexpl((long double)(s64)random_word(), (int)random_below(2400) - 1250) };

	test_shortest(c, random_real(), false);
	test_shortest(c, (union real){ (float)random_real().value }, true);
	CHECK(LDBL_MANT_DIG != 64 ||
	      same(tl_fp80_to_fp64(c, wide.words[0], wide.words[1]), (double)wide.value));
}

int main(void)
{
	struct tl_context *c = NULL;

	for (int i = 0; i < 50000; i++) {
		c = context_fresh();
		if (i % 10 == 0)
			test_formats(c);
		test_arithmetic(c, random_real(), random_real());
		test_rounding(c, random_real());
		test_text(c, random_real());
		CHECK(!c->error);
	}
	CHECK_TEXT(tl_fp_text(c, (union real){ -1200.5 }.bits, false), "-1200.5");
	CHECK_TEXT(tl_fp_text(c, (union real){ 1e20 }.bits, false), "1e20");
	CHECK_TEXT(tl_fp_text(c, (union real){ 0.001F }.bits, true), "0.001");
	CHECK(same(tl_string_to_fp(c, TL_STR("1e99999999999999999999")), INFINITY));
	CHECK(same(tl_string_to_fp(c, TL_STR("-.1e-9999")), -0.0));
	CHECK(!tl_string_to_fp(c, TL_STR("1.5x")) && c->error == TL_ERROR_SCRIPT);
	return 0;
}
