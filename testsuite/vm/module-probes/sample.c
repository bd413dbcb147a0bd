// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Functions whose arguments, locals and results are known. Writing to the parameter `run` calls
 * each of them. The test finds lines by the marks in their comments.
 */
#include <linux/module.h>

#define KEPT __attribute__((noipa)) static

enum colour {
	RED = -1,
	GREEN = 5,
	BLUE
};

struct pair {
	long first;
	int second, third;
};

struct triple {
	long a, b, c;
};

struct shape {
	int low : 3;
	unsigned int high : 12;
	enum colour colour;
	char name[8];
	short row[3];
	union {
		u32 whole;
		u8 bytes[4];
	};
	struct pair pair;
	struct shape *next;
};

static struct shape sample_shape = {
	.low = -2,
	.high = 1000,
	.colour = RED,
	.name = "square",
	.row = { 4, 5, -6 },
	.whole = 0x04030201,
	.pair = { 7, 8, 9 },
};
static int sample_calls;

KEPT long sample_many(s8 a, u16 b, int c, long d, bool e, u32 f, int g, long h)
{
	return a + b + c + d + e + f + g + h;
}

/* `late` does not fit in the one register that is left, and `last` then takes that. */
KEPT long sample_records(struct pair early, struct triple big, int x, int y, int z,
			 struct pair late, int last)
{
	return early.third + big.c + x + y + z + late.second + last;
}

KEPT struct pair sample_pair(int seed)
{
	return (struct pair){ seed, seed + 1, seed + 2 };
}

KEPT struct triple sample_triple(int seed)
{
	return (struct triple){ seed, seed + 1, seed + 2 };
}

KEPT int sample_touch(struct shape *shape, int *count)
{
	return shape->high + *count;
}

KEPT int sample_factorial(int n)
{
	int below = n > 1 ? sample_factorial(n - 1) : 1;

	OPTIMIZER_HIDE_VAR(below);
	return n * below;
}

/* The compiler clones this without `unused`, and with `shape` replaced by the one member. */
static noinline int sample_cloned(int unused, const struct shape *shape, int kept)
{
	return sample_factorial(1) + shape->pair.second * kept;
}

static __always_inline int sample_inlined(int amount)
{
	int one = sample_factorial(1);

	sample_calls += amount;
	return one + amount;
}

KEPT int sample_locals(int start)
{
	int count = start * 2;
	int total = sample_touch(&sample_shape, &count);

	total += sample_inlined(start); /* mark: locals */
	if (total < 0)
		goto out;
	total += sample_inlined(start + 1);
	total +=
		sample_cloned(total, &sample_shape, start) + sample_cloned(0, &sample_shape, total);
out:
	return total + sample_touch(&sample_shape, &count);
}

/* What is above the result in its register is not part of it. */
#define NARROW(type, name)                         \
	KEPT type sample_narrow_##name(long whole) \
	{                                          \
		return whole;                      \
	}
NARROW(s8, s8)
NARROW(u16, u16)
NARROW(int, int)
NARROW(enum colour, enum)
NARROW(long, long)

static int sample_run(const char *text, const struct kernel_param *parameter)
{
	sample_many(-1, 65535, -3, -4, true, 4000000000U, -7, 8);
	sample_records((struct pair){ 1, 2, 3 }, (struct triple){ 4, 5, 6 }, 7, 8, 9,
		       (struct pair){ 10, 11, 12 }, 13);
	sample_pair(20);
	sample_triple(30);
	sample_factorial(3);
	sample_locals(21);
	sample_narrow_s8(0x1ea);
	sample_narrow_u16(-22);
	sample_narrow_int(-22);
	sample_narrow_enum(RED);
	sample_narrow_long(0xffffffea);
	return 0;
}

module_param_call(run, sample_run, NULL, NULL, 0200);
MODULE_DESCRIPTION("Functions for Tapline's tests to probe");
MODULE_LICENSE("GPL");
