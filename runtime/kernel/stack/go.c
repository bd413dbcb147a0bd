/* The stacks of a Go thread: its own, and that of the goroutine which it is working for. */
#include "kernel/stack/go.h"

/* Go gives each of its threads a stack of this size for signals. */
#define GO_SIGNAL_STACK_BYTES (32 << 10)
/* Releases have the goroutine's g at different words of runtime.m. */
#define GO_M_WORDS 32
/* Where C made the thread, Go takes a place in one of its own first frames for the top. */
#define GO_TOP_BYTES 256

static bool user_read(void *to, u64 from, size_t bytes)
{
	return from >= PAGE_SIZE && !tl_user_copy(to, (const void __user *)from, bytes);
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

/* False unless a Go runtime has a g at the address. */
static bool go_thread_read(const struct tl_go_search *search, u64 address, void *out)
{
	struct tl_go_thread *thread = out;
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

static u64 go_word_peek(void *unused, u64 address)
{
	u64 word;

	return user_read(&word, address, sizeof(word)) ? word : 0;
}

/* In C the register may have a g that has gone to another thread, and this test would pass it. */
void tl_go_thread_find(struct pt_regs *regs, struct tl_go_thread *thread)
{
	if (tl_task()->sas_ss_size >= GO_SIGNAL_STACK_BYTES && !tl_regs_are_compat(regs))
		tl_go_g_find(&(struct tl_go_search){ regs, go_word_peek, NULL }, false,
			     go_thread_read, thread);
}
