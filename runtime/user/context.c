#include "user/context.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "abi/strings.h"
#include "core/setup.h"
#include "user/clock.h"
#include "user/memory.h"

#define SCRATCH_LEAST (1ULL << 20)
/* Linux leaves the stack at least 128 MiB to grow into, whatever the limit was at exec. */
#define STACK_BYTES (120ULL << 20)
#define TABLE_ALIGNMENT 64

struct tl_limits tl_limits;

/* Returns the address that script calls may take the stack down to. */
static u64 stack_deepen(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_STACK, &limit);
	if (limit.rlim_cur < STACK_BYTES) {
		limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
		setrlimit(RLIMIT_STACK, &limit);
	}
	/* The rest is for the environment above this frame, and for libraries below the last. */
	return (u64)__builtin_frame_address(0) -
	       (limit.rlim_cur < STACK_BYTES ? limit.rlim_cur : STACK_BYTES) / 4 * 3;
}

/* Only the pages that get used cost anything, but a limit on address space may want less. */
static void *scratch_reserve(u64 *bytes)
{
	for (*bytes = memory_default_budget(); *bytes >= SCRATCH_LEAST; *bytes /= 8) {
		void *scratch = mmap(NULL, *bytes, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (scratch != MAP_FAILED)
			return scratch;
	}
	return NULL;
}

static int store_create(struct tl_context *c, struct tl_store *s)
{
	u64 bytes = tl_table_bytes(s->global);
	void *table = NULL;

	if (bytes) {
		if (posix_memalign(&table, TABLE_ALIGNMENT, bytes))
			return -ENOMEM;
		memset(table, 0, bytes);
	}
	return tl_store_init(c, s, s->global, table) ? 0 : -ENOMEM;
}

int context_create(struct tl_context *c, const struct tl_script *script)
{
	u64 bytes;
	void *scratch = scratch_reserve(&bytes), *state;
	int err = 0;

	tl_limits = script->limits;
	if (!tl_limits.user_bytes)
		tl_limits.user_bytes = memory_default_budget();
	memory_set_budget(tl_limits.user_bytes);
	c->stack_floor = stack_deepen();
	state = scratch ? calloc(1, tl_state_bytes()) : NULL;
	if (!state)
		return -ENOMEM;
	tl_context_init(c, scratch, bytes & ~(sizeof(u64) - 1), state,
			clock_read_ns(CLOCK_REALTIME) ^ getpid());
	context_prepare(c, NULL);
	for (u32 id = 0; id < script->store_count && !err; id++)
		err = store_create(c, script->stores[id]);
	return err;
}

void context_prepare(struct tl_context *c, const struct tl_probe *probe)
{
	tl_context_reset(c);
	c->actions = probe && tl_limits.user_actions ? (s64)tl_limits.user_actions : TL_S64_MAX;
	c->depth = 0;
	c->position = 0;
	c->probe = probe;
	c->value = TL_STR("");
	tl_once(c->attention) = 0;
}
