// Each function prints, as the compiler sees it, what shapes.stp prints for it.
#include "shapes.h"

#include <string.h>

#define PROBED extern "C" __attribute__((noinline))
#define KEEP(pointer) asm volatile("" : : "r"(pointer))

struct Top { long top = 1; int beaten = 2; static int shared; virtual ~Top() {} };
int Top::shared = 17;
struct Plain { int twice = 0; };
struct Left : virtual Top, Plain { int left = 3, beaten = 4, both = 5; };
struct Right : virtual Top, Plain { int both = 6, left2 = 7; };
struct Bottom : Left, Right { int left = 8; char pad[40] = ""; };
struct Small : virtual Plain { int small = 9; };

enum class Light : unsigned char { red = 200 };
enum class Step : signed char { back = -3 };
struct Point { int x, y; int sum() { return x + y; } };
struct Odd {
	Light light = Light::red;
	Step step = Step::back;
	int Point::*field = &Point::y, Point::*none = nullptr;
	int (Point::*method)() = nullptr;
	int minus : 5;
	unsigned long long wide : 40;
	bool flag : 1;
	int &alias;
	Odd(int &n) : minus(-9), wide(0xfedcba9876), flag(true), alias(n) {}
};
struct ToInt { int &to; };
struct ToLong { long &to; };
struct Named { std::string name; const std::string *pointer, &reference; std::string_view view; };

PROBED void statics(Counted *c)
{
	KEEP(c);
	printf("statics %d %d %d %ld %d\n", c->count, c->plain, c->limit, c->changed, c->each);
}

PROBED void bases(Bottom *b, Right *r, Small *s, Small *unbuilt)
{
	printf("bases %ld %d %d %d %d %d %d %d %ld %d\n", b->top, b->beaten, b->Top::beaten, b->left,
	       b->Left::left, b->Right::both, b->Right::twice, b->shared, r->top, r->beaten);
	printf("bases %d %d\n", (int)((char *)&r->top - (char *)r), !!unbuilt);
	printf("bases {.small=%d, .twice=%d} {.small=0, .Plain=?}\n", s->small, s->twice);
}

PROBED void references(int &n, long &&m, Point &p, Point *&q, short (&a)[3])
{
	printf("references %d %d %ld %d %d %d %d\n", n, n, m, p.y, q->x, a[2], n);
	printf("references %d n=%#lx\n", n, (long)n);
}

PROBED void alike(ToInt *a, ToLong *b)
{
	printf("alike {.to=%d} {.to=%ld}\n", a->to, b->to);
}

PROBED void odd(Odd *o)
{
	printf("odd %d %d %d %d %llu %d\n", (int)o->light, (int)o->step, (int)sizeof(int), o->minus,
	       (unsigned long long)o->wide, o->alias);
	printf("odd {.light=red, .step=back, .field=4, .none=-1, .method={.__pfn=0x0, .__delta=0}, "
	       ".minus=-9, .wide=1094624909430, .flag=1, .alias=%d}\n", o->alias);
}

PROBED void declared(near::hidden *a, far::hidden *b)
{
	printf("declared %d %d %d\n", 11 * !!a, 22 * !!b, 22);
}

PROBED void text(const std::string &s, std::string copy, std::string_view view, Named *n)
{
	std::string shown;

	for (char c : s)
		shown += c ? std::string(1, c) : "\\000";
	const char *t = shown.c_str();
	printf("text %s|%s|%s|%s|%s|%s|%s\n", t, t, t, t, t, t, t);
	printf("text s=\"%s\" copy=\"%s\" view=\"%s\" n={.name=\"%s\", .pointer=\"%s\", "
	       ".reference=\"%s\", .view=\"%s\"}\n", t, t, t, t, t, t, t);
	asm volatile("" : : "r"(&copy), "r"(view.data()), "r"(view.size()), "r"(n) : "memory");
}

PROBED void filled(std::string &out)
{
	out = "after";
	printf("filled %s \"before\" %s\n", out.c_str(), "after");
}

__attribute__((noinline)) std::string made(std::string from)
{
	printf("made %s! %s\n", from.c_str(), from.c_str());
	return from + "!";
}

PROBED void garbage(const std::string *s, const std::string *null)
{
	printf("garbage %s ? 0x0\n", s != null ? "error" : "");
}

PROBED void lengthy(const std::string &s)
{
	printf("lengthy %d x\"...\n", s.size() > 4096 ? 4096 : 0);
}

int main()
{
	Counted counted;
	Bottom bottom;
	Small small;
	Point point = { 5, 6 }, *pointer = &point;
	short row[3] = { 1, 2, -3 };
	static long zeros[8], junk[8];
	int n = -42;
	Odd o(n);

	Counted::changed = 40;
	Counted::each = 50;
	statics(&counted);
	bottom.Right::twice = 12;
	small.twice = 13;
	bases(&bottom, &bottom, &small, (Small *)zeros);
	references(n, 77, point, pointer, row);
	long big = 1L << 40;
	ToInt to_int = { n };
	ToLong to_long = { big };
	alike(&to_int, &to_long);
	odd(&o);
	declared(near_make(), far_make());
	for (std::string s : { std::string(), std::string("short"), std::string("a\0b", 3),
			       std::string(22, 's'), std::string(23, 'l') }) {
		Named named = { s, &s, s, s };

		text(s, s, s, &named);
	}
	std::string out = "before";
	filled(out);
	made(out);
	memset(junk, 0x7f, sizeof(junk));
	junk[0] = junk[2] = (long)junk + 1;
	garbage((std::string *)junk, nullptr);
	lengthy(std::string(9000, 'x'));
}
