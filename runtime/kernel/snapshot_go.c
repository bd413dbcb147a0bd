/* The stacks of a Go thread: its own, and that of the goroutine which it is working for. */
#include "kernel/runtime.h"

#include <linux/uaccess.h>

#include "kernel/go.h"
#include "kernel/snapshot.h"

/* Releases have the goroutine's g at different words of runtime.m. */
#define GO_M_WORDS 32
/* Where C made the thread, Go takes a place in one of its own first frames for the top. */
#define GO_TOP_BYTES 256

static bool user_read(void *to, u64 from, size_t bytes)
{
	return from >= PAGE_SIZE && !copy_from_user_nmi(to, (const void __user *)from, bytes);
}

/* The g for signals never saves its place. */
static bool goroutine_read(u64 address, u64 m, struct tl_goroutine *goroutine)
{
	struct tl_go_g g;

	if (!user_read(&g, address, sizeof(g)) || g.m != m || g.saved_g != address)
		return false;
	*goroutine = (struct tl_goroutine){ g.stack, g.saved_sp, g.saved_ip };
	return true;
}

bool tl_go_thread_read(u64 address, struct tl_go_thread *thread)
{
	u64 m[GO_M_WORDS];
	struct tl_go_g g, own;

	if (!user_read(&g, address, sizeof(g)) || !user_read(m, g.m, sizeof(m)) ||
	    !user_read(&own, m[0], sizeof(own)) || own.m != g.m)
		return false;
	thread->system = (struct tl_bounds){ own.stack.low, own.stack.high + GO_TOP_BYTES };
	if (address != m[0] && goroutine_read(address, g.m, &thread->goroutine))
		return true;
	for (int i = GO_M_WORDS - 1; i; i--)
		if (m[i] != m[0] && IS_ALIGNED(m[i], sizeof(u64)) &&
		    goroutine_read(m[i], g.m, &thread->goroutine))
			break;
	return true;
}
