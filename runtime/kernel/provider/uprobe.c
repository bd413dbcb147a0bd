/* Instructions and returns in user programs. Their handlers run in the task, which may sleep. */
#include "kernel/provider/calls.h"

#include "abi/target.h"

struct user_point {
	struct tl_subject subject;
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	const struct tl_probe *probe;
	const struct tl_probe *entry; /* of a return probe that has per-call data */
	struct call_pool calls;
	atomic64_t missed;
};

static struct user_point *point_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct user_point, consumer);
}

static __attribute__((__no_stack_protector__)) void
handler_run(const struct tl_probe *probe, struct pt_regs *regs, u64 place, void *data)
{
	struct tl_paging paging __attribute__((__uninitialized__));
	struct tl_attempt attempt = { 0 };

	tl_user_probe_call_paging(probe, regs, place, data, &paging, &attempt, NULL);
}

static void call_begin(struct user_point *point, struct pt_regs *regs)
{
	struct call *call;

	/* The kernel follows only so many nested calls, and keeps no count of the rest. */
	if (current->utask && current->utask->depth >= MAX_URETPROBE_DEPTH) {
		atomic64_inc(&point->missed);
		return;
	}
	/* Without memory, it is the return that counts as missed. */
	call = point->entry ? call_create(&point->calls, user_stack_pointer(regs)) : NULL;
	if (!call)
		return;
	handler_run(point->entry, regs, instruction_pointer(regs), call->data);
	call_push(call);
}

/* Another tracer's breakpoint, or one that a child inherited, brings other processes here too. */
static int instruction_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TL_UPROBE_DATA)
{
	struct user_point *point = point_of(consumer);

	if (!tl_subject_has(&point->subject, current, current->mm))
		return tl_subject_has_memory(&point->subject, current->mm) ? 0
									   : UPROBE_HANDLER_REMOVE;
	if (consumer->ret_handler)
		call_begin(point, regs);
	else
		handler_run(point->probe, regs, instruction_pointer(regs), NULL);
	return 0;
}

static int return_hit(struct uprobe_consumer *consumer, unsigned long function,
		      struct pt_regs *regs TL_UPROBE_DATA)
{
	struct user_point *point = point_of(consumer);
	struct call *call;

	if (!tl_subject_has(&point->subject, current, current->mm))
		return 0;
	if (!point->entry) {
		handler_run(point->probe, regs, function, NULL);
		return 0;
	}
	call = call_pop(&point->calls, user_stack_pointer(regs));
	if (!call) {
		atomic64_inc(&point->missed);
		return 0;
	}
	/* An entry's handler that did not get to its end has counted the loss. */
	if (call->data[0])
		handler_run(point->probe, regs, function, call->data);
	call_release(call);
	return 0;
}

static bool memory_is_wanted(struct uprobe_consumer *consumer,
			     TL_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	return tl_subject_has_memory(&point_of(consumer)->subject, mm);
}

static int hook_attach(struct tl_hook *hook)
{
	struct user_point *point = hook->state;
	const s64 *parameters = hook->probe->parameters;

	point->probe = hook->probe;
	point->entry = parameters[TL_ENTRY_BYTES] ? hook[-1].probe : NULL;
	call_pool_init(&point->calls, parameters[TL_ENTRY_BYTES]);
	point->consumer.handler = instruction_hit;
	point->consumer.ret_handler = parameters[TL_UPROBE_RETURNS] ? return_hit : NULL;
	point->consumer.filter = memory_is_wanted;
	point->uprobe =
		tl_uprobe_register(tl_subject_inode(&point->subject), parameters[TL_UPROBE_OFFSET],
				   parameters[TL_UPROBE_SEMAPHORE], &point->consumer);
	hook->armed = !IS_ERR(point->uprobe);
	return PTR_ERR_OR_ZERO(point->uprobe);
}

static int uprobes_arm(struct tl_hook *hooks, u32 count)
{
	const struct tl_hook *previous = NULL;
	int err = tl_lineage_start();

	calls_init();
	/* Of the consumers at one address the latest runs first, and this gives the script's order.
	 */
	for (u32 i = count; i-- && !err && !tl_stop_is_due();) {
		struct tl_hook *hook = &hooks[i];
		struct user_point *point = hook->state;

		err = tl_subject_open(&point->subject, hook->probe, previous);
		if (!err) {
			previous = hook;
			err = hook_attach(hook);
		}
		if (err)
			err = tl_hook_failed(hook, err);
		if (hook->probe->parameters[TL_ENTRY_BYTES])
			i--;
	}
	return err;
}

static void uprobes_disarm(struct tl_hook *hooks, u32 count)
{
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct user_point *point = hook->state;

		if (hook->armed)
			tl_uprobe_unregister(point->uprobe, tl_subject_inode(&point->subject),
					     hook->probe->parameters[TL_UPROBE_OFFSET],
					     &point->consumer);
	}
	uprobe_unregister_sync();
	calls_abandon();
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct user_point *point = hook->state;

		call_pool_destroy(&point->calls);
		tl_subject_close(&point->subject);
	}
	tl_lineage_stop();
}

static u64 uprobe_missed(const struct tl_hook *hook)
{
	return atomic64_read(&((const struct user_point *)hook->state)->missed);
}

const struct tl_provider tl_provider_uprobe = {
	.state_bytes = sizeof(struct user_point),
	.kernel_bytes = 512,
	.arm = uprobes_arm,
	.disarm = uprobes_disarm,
	.missed = uprobe_missed,
	.lingers = true,
};
