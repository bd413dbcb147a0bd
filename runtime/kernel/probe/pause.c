/*
 * A task holds no lock at sys_enter or sys_exit, and ptrace stops it right beside both. Since Linux
 * 6.13 their callbacks may simply sleep. Before that the kernel turns preemption off around them,
 * only so that RCU keeps the list of callbacks that it is walking, and the callbacks in it. We turn
 * it on again, and keep both in other ways:
 *
 * - The list is freed after a grace period of RCU and then one of tracepoint_srcu, which serves
 *   tracepoints in the idle loop. So a reader of that, if it begins before preemption comes on,
 *   keeps the list. It has to last to the end of the walk, so a worker ends it.
 * - Others free their callbacks after RCU alone. Ours have the lowest priority, so theirs have all
 *   returned. Those that follow are other scripts', and wait in tl_callbacks_sync().
 * - Those may pause too, when it is too late for their own reader to keep the list. So each pause
 *   is a reader of RCU Tasks Trace as well, and the worker outwaits one for each other callback.
 */
#include "kernel/probe/provider.h"

#include "kernel/probe/pause.h"

#if !TL_PAUSES_BY_SRCU

int tl_callback_attach(struct tracepoint *tracepoint, void *callback, void *data)
{
	return tracepoint_probe_register(tracepoint, callback, data);
}

void tl_callbacks_sync(void)
{
	tracepoint_synchronize_unregister();
}

bool tl_pause_begin(struct tl_pause *pause)
{
	return !pause->tracepoint || TL_CALLBACKS_PREEMPTIBLE;
}

void tl_pause_end(struct tl_pause *pause)
{
}

void tl_pause_finish(struct tl_pause *pause)
{
}

#else

#include <linux/rcupdate_trace.h>

#define PAUSE_PRIORITY INT_MIN

struct pause_debts {
	u32 readers[2]; /* of tracepoint_srcu that are yet to be ended, by index */
	u32 followers;	/* the most callbacks that may come after one of theirs */
};

static DEFINE_RAW_SPINLOCK(pause_lock);
static struct pause_debts pause_debts;
static bool pauses_can_precede;

static void pauses_settle(struct work_struct *work)
{
	struct pause_debts debts;

	raw_spin_lock(&pause_lock);
	debts = pause_debts;
	pause_debts = (struct pause_debts){};
	raw_spin_unlock(&pause_lock);
	synchronize_rcu();
	while (debts.followers--) {
		synchronize_rcu_tasks_trace();
		synchronize_rcu();
	}
	for (int index = 0; index < ARRAY_SIZE(debts.readers); index++)
		while (debts.readers[index]--)
			srcu_read_unlock_notrace(&tracepoint_srcu, index);
}

static DECLARE_WORK(pause_settlement, pauses_settle);

int tl_callback_attach(struct tracepoint *tracepoint, void *callback, void *data)
{
	if (strcmp(tracepoint->name, "sys_enter") && strcmp(tracepoint->name, "sys_exit"))
		return tracepoint_probe_register(tracepoint, callback, data);
	pauses_can_precede = true;
	return tracepoint_probe_register_prio(tracepoint, callback, data, PAUSE_PRIORITY);
}

void tl_callbacks_sync(void)
{
	/* A walk that still has our callback has then ended, or become a reader of SRCU. */
	if (pauses_can_precede)
		synchronize_rcu();
	tracepoint_synchronize_unregister();
	flush_work(&pause_settlement);
}

/* A script stops before it detaches, so any callback that can pause is in the present list. */
static u32 pause_others_count(struct tracepoint *tracepoint)
{
	const struct tracepoint_func *each = rcu_dereference_sched(tracepoint->funcs);
	u32 count = 0;

	for (; each && each->func; each++)
		count += each->prio == PAUSE_PRIORITY;
	/* Likewise, ours was in it unless we have stopped. */
	smp_rmb();
	return count - (count && !tl_script_has_stopped());
}

bool tl_pause_begin(struct tl_pause *pause)
{
	if (!pause->tracepoint)
		return true;
	if (tl_script_has_stopped() || preempt_count() != PREEMPT_DISABLE_OFFSET ||
	    irqs_disabled() || rcu_preempt_depth())
		return false;
	if (!pause->holds) {
		pause->index = srcu_read_lock_notrace(&tracepoint_srcu);
		rcu_read_lock_trace();
		pause->holds = true;
	}
	preempt_enable_notrace();
	return true;
}

void tl_pause_end(struct tl_pause *pause)
{
	if (pause->tracepoint)
		preempt_disable_notrace();
}

void tl_pause_finish(struct tl_pause *pause)
{
	if (!pause->holds)
		return;
	rcu_read_unlock_trace();
	raw_spin_lock(&pause_lock);
	pause_debts.readers[pause->index]++;
	pause_debts.followers = max(pause_debts.followers, pause_others_count(pause->tracepoint));
	raw_spin_unlock(&pause_lock);
	queue_work(tl_unbound_queue, &pause_settlement);
}

#endif
