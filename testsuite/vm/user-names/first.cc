#include "shop.h"

#include <sys/sdt.h>

#define KEPT __attribute__((noinline))
#define USE(variable) (*(volatile decltype(variable) *)&variable = variable)
#define TEN(code) code code code code code code code code code code
#undef STAP_SDT_ARG_CONSTRAINT
#define STAP_SDT_ARG_CONSTRAINT m

static int count = 11;
int level = 20, times = 1, total = 2;
namespace shop {
int level = 21;
namespace back {
int level = 22;
}
}
namespace {
int hidden = 24;
}
int till::total = 31;
__thread long mine = 51;

/* Where the linker drops these, they seem to lie over the rest. */
__thread long unused_mine = 9;
int unused_level = 9;
int unused(volatile int *p)
{
	TEN(TEN(TEN(if (*p & 1) *p += count; else p[1] ^= 77;)))
	return unused_level + unused_mine;
}

KEPT int twin(volatile item *p)
{
	return p->count * 3;
}

KEPT int sibling(volatile item *q)
{
	return q->count * 3;
}

KEPT int till::open(int key)
{
	USE(total);
	return total + key + LIMIT;
}

namespace shop {
KEPT int sell(long)
{
	static int calls = 43;

	USE(calls);
	return calls;
}

KEPT int sell(item *p, int n)
{
	static int calls = 41;

	USE(calls), USE(count), USE(hidden), USE(level), USE(::level), USE(back::level), USE(mine);
	USE(::times), USE(::total), USE(till::total);
	STAP_PROBE2(shop, first, count, mine);
	return doubled(p->count) + n; /* the statement */
}
}

int main(int argc, char **)
{
	item it = { argc + 3, 5, GREEN };
	int (*volatile sell)(item *, int) = shop::sell, (*volatile open)(int) = till::open;
	int (*volatile second)(volatile item *) = sibling;
	volatile int sum = sell(&it, 6);

	sum = sum + shop::sell(sum);
	sum = sum + other(&it);
	sum = sum + open(8);
	sum = sum + second(&it);
	return argc > 1 && twin(&it);
}
