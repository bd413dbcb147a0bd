#include <stdio.h>
#include <string>
#include <string_view>

namespace near
{
struct hidden;
}
namespace far
{
struct hidden;
}
near::hidden *near_make();
far::hidden *far_make();

struct Counted {
	int own = 1;
	static int count, plain;
	static thread_local int each;
	static constexpr int limit = -7;
	static inline long changed = 4;
};
namespace far
{
struct Counted {
	static int count;
};
} // namespace far
