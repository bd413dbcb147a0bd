/* Entering a context the slow way, failing, stopping, and the accounts of all that. */
#include "kernel/context/lane.h"

#include "abi/primitives.h"
#include "abi/session.h"
#include "abi/strings.h"
#include "core/setup.h"

u32 tl_stop_cause;
bool tl_fired[TL_DEBUTS + 1] __read_mostly;

static struct tl_failure first_failure;
static u64 failure_epoch;
static u32 failure_claimed, failure_ready;

static __always_inline u32 interrupt_level_of(u32 count)
{
	if (count & NMI_MASK)
		return 3;
	if (count & HARDIRQ_MASK)
		return 2;
	return count & SOFTIRQ_OFFSET ? 1 : 0;
}

static __always_inline struct tl_context *lane_enter(struct tl_lane *lane)
{
	tl_occupy(&lane->context);
	if (READ_ONCE(lane->context.attention))
		tl_cut_attend(lane);
	return &lane->context;
}

/* An interrupt may undo this for another point, which then only comes the slow way again. */
static __always_inline void debut_note(struct tl_context *first, u32 debut)
{
	if (!tl_fired[debut])
		WRITE_ONCE(tl_fired[debut], true);
	if (debut && debut <= TL_GATE_DEBUTS)
		first->unheard[(debut - 1) / 8] &= ~BIT((debut - 1) % 8);
}

/* Until `busy` is set, this must call nothing that could be probed. */
TL_ASIDE struct tl_context *tl_enter_slow(const struct tl_probe *probe)
{
	struct tl_cpu *cpu = tl_cpus[raw_smp_processor_id()];
	struct tl_lane *lanes = cpu->lanes;
	u32 level = interrupt_level_of(preempt_count());

	if (READ_ONCE(tl_stop_cause))
		return NULL;
	debut_note(&lanes->context, probe->debut);
	for (u32 depth = 0; depth < TL_DEPTHS; depth++) {
		u32 busy = READ_ONCE(lanes[depth].context.busy);

		if (!busy) {
			lane_enter(&lanes[depth]);
			if (!depth && READ_ONCE(cpu->strain.hits_left))
				tl_overload_note(cpu, probe);
			return &lanes[depth].context;
		}
		if (interrupt_level_of(busy) == level)
			break;
	}
	/* Each level has its own counter, so nothing can interrupt this and write it too. */
	lanes[level].context.lost[TL_LOST_REENTRY]++;
	lanes[level].context.lost_position[TL_LOST_REENTRY] = probe->position;
	return NULL;
}

TL_ASIDE u64 tl_reschedule(void)
{
	preempt_disable_notrace();
	preempt_enable_notrace();
	return 0;
}

/* Handlers cannot be preempted, so a task never finds the first context busy. */
struct tl_context *tl_task_enter(unsigned long *interrupts)
{
	struct tl_context *c;

	local_irq_save(*interrupts);
	c = lane_enter(tl_cpus[smp_processor_id()]->lanes);
	tl_context_reset(c);
	c->actions = tl_limits.kernel_actions;
	c->probe = NULL;
	c->regs = NULL;
	c->interrupts = *interrupts;
	return c;
}

void tl_task_leave(struct tl_context *c, unsigned long interrupts)
{
	tl_publish_records(c);
	tl_leave(c);
	local_irq_restore(interrupts);
}

void tl_lanes_visit_idle(struct tl_cpu *cpu, void (*visit)(struct tl_lane *lane))
{
	for (struct tl_lane *lane = cpu->lanes; lane < cpu->lanes + TL_DEPTHS; lane++) {
		if (READ_ONCE(lane->context.busy))
			continue;
		tl_occupy(&lane->context);
		visit(lane);
		tl_leave(&lane->context);
	}
}

void tl_attend_everywhere(void)
{
	/* The reason comes before the flags; pairs with the exchange in tl_cut_attend(). */
	smp_mb();
	for (u32 cpu = 0; cpu < nr_cpu_ids; cpu++)
		for (u32 depth = 0; tl_cpus[cpu] && depth < TL_DEPTHS; depth++)
			WRITE_ONCE(tl_cpus[cpu]->lanes[depth].context.attention, 1);
}

void tl_stop(enum tl_stop cause)
{
	if (cmpxchg(&tl_stop_cause, TL_RUNNING, cause) == TL_RUNNING)
		tl_attend_everywhere();
}

void tl_exit(struct tl_context *c)
{
	tl_lane_of(c)->has_exited = true;
	tl_stop(TL_STOP_EXIT);
	tl_cpu_signal(c, TL_NEED_NEWS);
}

static void failure_publish(u32 error, u32 position, struct tl_str message)
{
	first_failure.error = error;
	first_failure.position = position;
	memcpy(first_failure.message, message.bytes,
	       min_t(u64, message.length, TL_MESSAGE_BYTES - 1));
	failure_epoch = tl_cut_epoch();
	/* Pairs with tl_status_get(). */
	smp_store_release(&failure_ready, 1);
}

/* Ends the run with this error, unless another came first. */
static void handler_end_run(struct tl_context *c)
{
	if (!xchg(&failure_claimed, 1)) {
		u32 error = c->error, position = c->position;

		c->error = TL_OK;
		failure_publish(error, position, tl_expand(c, c->message));
	}
	tl_stop(TL_STOP_ERROR);
	tl_cpu_signal(c, TL_NEED_NEWS);
}

void tl_stop_with_error(u32 position, const char *message)
{
	if (!xchg(&failure_claimed, 1))
		failure_publish(TL_ERROR_LIMIT, position,
				(struct tl_str){ message, strlen(message) });
	tl_stop(TL_STOP_ERROR);
	tl_cpu_signal(this_cpu_read(tl_first_context), TL_NEED_NEWS);
}

static void handler_account(struct tl_context *c)
{
	bool bad_address = c->error == TL_ERROR_FAULT || c->error == TL_ERROR_ABSENT;
	bool aborted = c->error == TL_ERROR_LIMIT && !c->message.length;

	if (aborted)
		return;
	if (bad_address && !(tl_limits.flags & TL_STRICT))
		tl_lose(c, c->error == TL_ERROR_FAULT ? TL_LOST_FAULT : TL_LOST_ABSENT, 1);
	else if (c->error == TL_ERROR_MEMORY)
		tl_lose(c, TL_LOST_MEMORY, 1);
	else if (tl_limits.flags & TL_SUPPRESS_ERRORS)
		tl_lose(c, TL_LOST_ERROR, 1);
	else
		handler_end_run(c);
}

TL_ASIDE u64 tl_handler_failed(struct tl_context *c)
{
	if (c->error == TL_ERROR_RETRY) {
		tl_ring_take_back(c);
	} else {
		tl_publish_records(c);
		handler_account(c);
	}
	c->error = TL_OK;
	c->position = 0;
	return 0;
}

static void status_add_losses(struct tl_status *status, const struct tl_context *c)
{
	for (u32 kind = 0; kind < TL_LOSS_KINDS; kind++) {
		status->lost[kind] += READ_ONCE(c->lost[kind]);
		status->lost_position[kind] =
			READ_ONCE(c->lost_position[kind]) ?: status->lost_position[kind];
	}
}

void tl_status_get(struct tl_status *status)
{
	int cpu;

	status->stop = READ_ONCE(tl_stop_cause);
	if (smp_load_acquire(&failure_ready)) {
		status->failure = first_failure;
		status->failure_epoch = failure_epoch;
	}
	for_each_possible_cpu(cpu)
		for (u32 depth = 0; depth < TL_DEPTHS; depth++)
			status_add_losses(status, &tl_cpus[cpu]->lanes[depth].context);
	memcpy(status->fired, tl_fired, sizeof(status->fired));
	status->memory_bytes = tl_memory_used();
	status->memory_budget = tl_memory_budget();
}
