#include "shapes.h"

struct far::hidden {
	long before = 1, key = 22;
};
struct near::hidden {
	int key = 11;
};
far::hidden *far_make() { return new far::hidden; }
near::hidden *near_make() { return new near::hidden; }
int far::Counted::count = 99;
int Counted::count = 31;
thread_local int Counted::each = 5;
