/* goid(). */
#include "kernel/compat.h"

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/task.h"
#include "abi/user_probe.h"
#include "kernel/base/visit.h"
#include "kernel/probe/subject.h"
#include "kernel/stack/go.h"

/* A bad address only shows that it was no goroutine. An absent page is still waited for. */
static u64 goroutine_peek(void *context, u64 address)
{
	struct tl_context *c = context;
	u64 word = c->error ? 0 : tl_load_user(c, address, sizeof(word));

	if (c->error == TL_ERROR_FAULT)
		c->error = TL_OK;
	return word;
}

s64 tl_goid(struct tl_context *c, s64 form)
{
	u64 goroutine, top;

	if (!form) {
		tl_raise(
			c, TL_ERROR_SCRIPT,
			TL_STR("goid() needs a probe on a 64-bit Go program, or one as the target"));
		return 0;
	}
	if (!tl_task_memory() ||
	    (form < 0 && (tl_task()->tgid != tl_target_pid || !tl_lineage_has(tl_task()))))
		return 0;
	goroutine =
		tl_goroutine_find((struct tl_go_search){ tl_task_regs(), goroutine_peek, c }, &top);
	return goroutine && !c->error ? tl_load_user(c, goroutine + abs(form), sizeof(u64)) : 0;
}
