/* Passes arguments of each width, and prints them as the functions got them. */
#include <stdio.h>

#define PROBED __attribute__((noipa))

PROBED void narrow(int a, unsigned b, int c, unsigned d, unsigned long e, void *f)
{
	printf("narrow %d %u %d %u %lu %p\n", a, b, c, d, e, f);
}

PROBED void wide(long long a, unsigned long long b, long long c, unsigned long long d)
{
	printf("wide %llx %llx %llx %llx\n", a, b, c, d);
}

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#else
#define IN_REGISTERS
#endif

PROBED IN_REGISTERS int mixed(int a, int b, int c, int d)
{
	return a + b + c + d;
}

int main(void)
{
	mixed(21, 22, 23, 24);
	narrow(-1, -2, -3, -4, 5, (void *)6);
	wide(-0x100000002, 0x300000004, 0x500000006, 0x700000008);
	return 0;
}
