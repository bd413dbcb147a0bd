/* Each function is called ten times with a mark among its arguments, whichever variant has it. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

char text[8192], copy[8192];
char *old_realpath(const char *path, char *out);
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");

__attribute__((noipa)) static int plain(const char *mark, int n)
{
	return n + 1;
}

static int fancy(const char *mark, int n)
{
	return n & 1 ? plain(mark, n + 2) - 2 : n + 1;
}

static int (*own_choose(void))(const char *, int)
{
	__builtin_cpu_init();
	return __builtin_cpu_supports("sse2") ? fancy : plain;
}

int own(const char *mark, int n) __attribute__((ifunc("own_choose")));

__attribute__((target_clones("default", "sse4.2", "avx2"))) int cloned(const char *mark, int n)
{
	return n + 1;
}

int main(void)
{
	strcpy(text, "/proc");
	for (int i = 0; i < 10; i++) {
		volatile size_t sum = strlen(text) + own(text, i) + cloned(text, i);

		sum += strcspn(text, i & 1 ? "c" : "a set that is too long for one register");
		memcpy(copy, text, 4321);
		(i & 1 ? old_realpath : realpath)(text, copy);
	}
	return 0;
}
