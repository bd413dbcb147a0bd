/*
 * A kernel without CONFIG_PREEMPT_COUNT runs handlers with a count of 0. Their context must still
 * look busy. With no segment for per-CPU data, plain variables stand in.
 */
#define TL_KERNEL
#define TL_CPU_SEGMENT ""
#define TL_PREEMPT_COUNT "preempt_count"
#define TL_PREEMPT_COUNT_BYTES 4
#define TL_PREEMPTION_UNCOUNTED 1

#include "abi/entry.h"

#include <assert.h>

static struct tl_context context;
struct tl_context *tl_first_context = &context;
u32 preempt_count;
bool tl_fired[TL_DEBUTS + 1];

__attribute__((target("general-regs-only"))) TL_ASIDE struct tl_context *
tl_enter_slow(const struct tl_probe *probe __attribute__((unused)))
{
	return NULL;
}

int main(void)
{
	assert(tl_enter(NULL, 0) == &context);
	assert(!tl_enter(NULL, 0));
	tl_leave(&context);
	assert(tl_enter(NULL, 0) == &context);
	return 0;
}
