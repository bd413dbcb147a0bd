/* Calls of every kind, each with an argument that tells it from the rest. */
#include <alloca.h>
#include <setjmp.h>

#define APART __attribute__((__noipa__))

static volatile int sum;
static jmp_buf back;

APART int leaf(int n)
{
	if (n == 51)
		longjmp(back, 1);
	sum += n;
	return -n;
}

APART int middle(int n)
{
	return leaf(n + 1) + 100;
}

/* Only its frame pointer leads past it. */
APART int sized(int n)
{
	volatile char *room = alloca(n * 8);

	*room = 0;
	return middle(n + 1) + *room + 100;
}

APART int jumped(int n)
{
	return leaf(n + 1) + 100;
}

APART int relay(int n)
{
	return leaf(n + 1);
}

APART int top(int last)
{
	sum += leaf(10);
	sum += middle(20);
	sum += sized(30);
	sum += relay(60);
	return jumped(last);
}

int main(void)
{
	static int (*volatile pointer)(int) = top;

	sum += leaf(800) + sized(810);
	sum += pointer(40);
	sum += jumped(820);
	if (!setjmp(back))
		sum += top(50);
	sum += jumped(830);
	return 0;
}
