enum colour {
	RED = 3,
	GREEN
};
struct item {
	int count;
	long price;
	colour shade;
};
struct till {
	static int total;
	static const int LIMIT = 7;
	static int open(int key);
};
int other(item *p);

static inline __attribute__((always_inline)) int doubled(int half)
{
	static int times = 60;

	asm volatile("orl $0, %0" : "+m"(times) : "r"(half));
	return 2 * half;
}
