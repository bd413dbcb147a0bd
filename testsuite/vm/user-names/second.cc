#include "shop.h"

#include <sys/sdt.h>

#undef STAP_SDT_ARG_CONSTRAINT
#define STAP_SDT_ARG_CONSTRAINT m

static int count = 12;

__attribute__((noinline)) int other(item *p)
{
	static int calls = 42;

	asm volatile("orl $0, %0; orl $0, %1" : "+m"(calls), "+m"(count));
	STAP_PROBE1(shop, second, count);
	return p->count + count + calls;
}
