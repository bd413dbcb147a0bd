// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Lines that compilers copy, and lines that only seem to have copies. Each line with a NOTE counts
 * its own executions. It builds as a program and as a module, and its layout is part of the test.
 * Optimizing, clang leaves some copies of the "merged" lines out of its DWARF.
 */
/* clang-format off */
#ifdef __KERNEL__
#include <linux/jump_label.h>
#include <linux/module.h>
static DEFINE_STATIC_KEY_FALSE(key);
#define PATCHED static_branch_unlikely(&key)
#define printf pr_info
#else
#include <stdio.h>
#define PATCHED __builtin_expect(sink >= 0, 0)
#endif

#define KEPT __attribute__((__noinline__))
#define NOTE note(__LINE__)
#define CHECK(x) do { NOTE; if (__builtin_expect(x, 0)) { rare(); sink++; } sink++; } while (0)
#define DEBUG() do { NOTE; if (PATCHED) { sink++; other(3); } sink++; } while (0)

static int counts[200];
static volatile int sink, three = 3;

static KEPT int note(int line) { counts[line]++; return three; }
static KEPT int other(int n) { return sink += n; }
static KEPT __attribute__((__cold__)) void rare(void) { sink++; }

static KEPT void unrolled(int n)
{
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) {
		other(i);
		NOTE;
	}
#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		NOTE; /* merged */
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		CHECK(n & 1 << i); /* merged */
	}
}

static KEPT void threaded(int n)
{
	if (n & 1)
		other(1);
	NOTE;
	if (n & 1)
		other(2);
	else
		other(5), sink++;
}

static KEPT void unswitched(int n, int flag)
{
	for (int i = 0; i < n; i++) {
		NOTE;
		if (flag)
			other(i);
		else
			sink++;
	}
}

static KEPT void tested(int n)
{
	for (int i = 0; i < three; i++) {
		int left = n;

		while (NOTE < left)
			left -= other(0) * 0 + 1;
	}
	do {
		NOTE;
	} while (n--);
}

static KEPT void parts(int n)
{
	NOTE; other(1); if (n & 1) other(2); else rare();
	CHECK(n & 2);
	DEBUG();
	if (PATCHED)
		NOTE;
	sink = NOTE + other(n & 1 ?
			    other(1) :
			    other(2));
	for (int i = NOTE; i < n; i++)
		other(i);
}

static inline __attribute__((__always_inline__)) void inlined(int n)
{
	NOTE; /* merged */
	CHECK(n & 1); /* merged */
}

static inline __attribute__((__always_inline__)) void pair(void)
{
	NOTE;
	NOTE;
}

static inline __attribute__((__always_inline__)) void single(void) { NOTE; }

static KEPT void repeated(void)
{
#pragma GCC unroll 2
	for (int i = 0; i < 2; i++)
		pair();
	single();
	single();
}

static KEPT void cases(int n)
{
	switch (n) {
	case 0: inlined(n); break;
	case 1: NOTE; break;
	case 2: CHECK(sink); break;
	case 3: other(7); inlined(n); inlined(n + 1); break;
	case 4: other(8); sink++; break;
	case 5: NOTE; sink--; break;
	}
#pragma GCC unroll 2
	for (int i = 0; i < 2; i++)
		inlined(n + i);
}

static int run(void)
{
	for (int n = 0; n < three * 4; n++) {
		unrolled(n);
		threaded(n);
		unswitched(n, n & 1);
		tested(n);
		parts(n);
		cases(n);
		repeated();
	}
	for (int line = 0; line < 200; line++)
		if (counts[line])
			printf("ran %d %d\n", line, counts[line]);
	return 0;
}

#ifdef __KERNEL__
static int run_set(const char *text, const struct kernel_param *parameter)
{
	static_branch_enable(&key);
	return run();
}
module_param_call(run, run_set, NULL, NULL, 0200);
/* Some kernels cannot probe inside a module's last function: see doc/probes.md. */
static void __exit lines_exit(void) {}
module_exit(lines_exit);
MODULE_DESCRIPTION("Lines for Tapline's tests to probe");
MODULE_LICENSE("GPL");
#else
int main(void) { return run(); }
#endif
