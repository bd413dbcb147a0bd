/* Script code that runs in the kernel because staprun asks: calls and moved reports. */
#include "kernel/runtime.h"

#include <linux/sizes.h>

#include "abi/strings.h"

#define CALL_MAX_BYTES SZ_64M

/* Runs script code on what staprun passed, and gives its string. */
typedef struct tl_str body_fn(struct tl_context *c, struct tl_run *run, const void *arguments);

/* `room` has run->length bytes, for the result to wait in until it can be copied out. */
static void run_in_context(struct tl_run *run, body_fn *body, const void *arguments, char *room)
{
	unsigned long interrupts;
	struct tl_context *c = tl_task_enter(&interrupts);
	struct tl_str string = body(c, run, arguments);

	if (c->error)
		string = TL_STR("");
	if (string.length > run->length)
		tl_lose(c, TL_LOST_STRING_ENDS, 1);
	run->length = min(run->length, string.length);
	memcpy(room, string.bytes, run->length);
	tl_failure_take(c, &run->failure);
	tl_task_leave(c, interrupts);
}

/* The arguments are run->count units of `size` bytes. */
static int run_with_copies(struct tl_run *run, body_fn *body, size_t size)
{
	size_t argument_bytes = run->count * size, bytes = argument_bytes + run->length;
	void *memory;
	int err = -EFAULT;

	if (run->count > CALL_MAX_BYTES / size || run->length > CALL_MAX_BYTES)
		return -EINVAL;
	memory = tl_memory_borrow(bytes, 0);
	if (!memory)
		return -ENOMEM;
	if (!copy_from_user(memory, u64_to_user_ptr(run->words), argument_bytes)) {
		tl_pool_refill(0);
		run_in_context(run, body, memory, memory + argument_bytes);
		if (!copy_to_user(u64_to_user_ptr(run->string), memory + argument_bytes,
				  run->length))
			err = 0;
	}
	tl_memory_free(memory, bytes);
	return err;
}

static struct tl_str call_body(struct tl_context *c, struct tl_run *run, const void *words)
{
	struct tl_str string = TL_STR("");

	tl_module.calls[run->index](c, words, &run->number, &string);
	return string;
}

int tl_run_call(struct tl_run *run)
{
	if (run->index >= tl_module.call_count)
		return -EINVAL;
	return run_with_copies(run, call_body, sizeof(u64));
}

/* A report's argument is the bytes of its value, such as a procfs file's, and so is its result. */
static struct tl_str report_body(struct tl_context *c, struct tl_run *run, const void *value)
{
	c->probe = &tl_module.probes[run->index];
	c->value = (struct tl_str){ value, run->count };
	((tl_report_fn *)c->probe->handler)(c);
	return c->value;
}

int tl_run_report(struct tl_run *run)
{
	const struct tl_probe *probe;

	if (run->index >= tl_module.probe_count)
		return -EINVAL;
	probe = &tl_module.probes[run->index];
	if (probe->provider || !probe->handler)
		return -EINVAL;
	return run_with_copies(run, report_body, 1);
}
