#include "kernel/base/visit.h"

#include "abi/task.h"

DEFINE_PER_CPU(struct tl_visit *, tl_visit);

TL_ASIDE u64 tl_task_seen(void)
{
	return (u64)tl_task();
}
