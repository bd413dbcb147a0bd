/*
 * The guard against handlers that are too costly. A timer samples whether each CPU is in a handler
 * or being drained. When one is, its next hits are sent through the slow entry and timed as a
 * burst. A CPU that is mostly so occupied, and never gets through a burst quickly, ends the run. So
 * a cheap handler may fire as often as it likes, and the fast path pays nothing.
 *
 * Printing is paid for later, when staprun takes the CPU to catch up, so no burst shows its cost.
 * That time is shared among the hits, whose number follows from the bytes that were printed.
 */
#include "kernel/context/lane.h"

#include <linux/cpu.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#define OVERLOAD_SAMPLE_NS (23 * NSEC_PER_MSEC) /* in step with no common timer */
#define OVERLOAD_WINDOW_SAMPLES 128
#define OVERLOAD_BURST_HITS 64
#define OVERLOAD_HANDLER_US 50
#define OVERLOAD_DRAINED_US 500
#define OVERLOAD_BACKLOG_BYTES SZ_1M /* less than this is not what holds a CPU */
#define OVERLOAD_MESSAGE(what, microseconds)                                 \
	what " took over half of a CPU for 3 seconds, at over " __stringify( \
		microseconds) " microseconds a hit; make this one cheaper, or lift the limit with -DSTP_NO_OVERLOAD"

/* A timer cannot see a handler that keeps its own CPU's interrupts off, so there are two. */
static struct overload_sampler {
	struct hrtimer timer;
	u32 samples;
} overload_samplers[2];

static u32 overload_sampler_count, overload_first_cpu;
static struct task_struct *main_thread; /* staprun's, held */

static void backlog_note(struct tl_backlog *backlog, const struct tl_context *c, bool follows)
{
	if (follows && c->lost[TL_LOST_RECORDS] == backlog->last_lost) {
		WRITE_ONCE(backlog->hits, backlog->hits + 1);
		WRITE_ONCE(backlog->bytes, backlog->bytes + c->ring_next - backlog->last_place);
	}
	backlog->last_place = c->ring_next;
	backlog->last_lost = c->lost[TL_LOST_RECORDS];
}

static void backlog_end_window(struct tl_backlog *backlog, u64 place, u32 drain_samples)
{
	if (drain_samples > OVERLOAD_WINDOW_SAMPLES / 2) {
		backlog->drain_samples += drain_samples;
	} else {
		backlog->drain_samples = 0;
		backlog->start_place = backlog->window_place;
	}
	backlog->window_place = place;
}

static bool backlog_is_costly(const struct tl_backlog *backlog)
{
	u64 printed = backlog->window_place - backlog->start_place;
	u64 bytes_a_hit = div64_u64(READ_ONCE(backlog->bytes), READ_ONCE(backlog->hits) ?: 1);

	return bytes_a_hit && printed >= OVERLOAD_BACKLOG_BYTES &&
	       backlog->drain_samples * OVERLOAD_SAMPLE_NS >
		       div64_u64(printed, bytes_a_hit) * OVERLOAD_DRAINED_US * NSEC_PER_USEC;
}

void tl_overload_note(struct tl_cpu *cpu, const struct tl_probe *probe)
{
	struct tl_strain *strain = &cpu->strain;
	u64 now = ktime_get_mono_fast_ns();

	/* The system calls that staprun makes as it catches up are not what it is behind with. */
	if (current->group_leader == main_thread && in_task() && current->policy == SCHED_FIFO) {
		WRITE_ONCE(cpu->lanes[0].context.attention, 1);
		return;
	}
	backlog_note(&strain->backlog, &cpu->lanes[0].context,
		     strain->hits_left < OVERLOAD_BURST_HITS);
	if (strain->hits_left == OVERLOAD_BURST_HITS) {
		strain->burst_start = now;
		strain->longest_gap = 0;
	} else if (now - strain->last_hit > strain->longest_gap) {
		strain->longest_gap = now - strain->last_hit;
		WRITE_ONCE(strain->suspect, strain->last_probe);
	}
	strain->last_hit = now;
	strain->last_probe = probe;
	if (strain->hits_left > 1)
		WRITE_ONCE(cpu->lanes[0].context.attention, 1);
	else
		WRITE_ONCE(strain->quickest_burst, min_not_zero(READ_ONCE(strain->quickest_burst),
								now - strain->burst_start + 1));
	WRITE_ONCE(strain->hits_left, strain->hits_left - 1);
}

static u64 burst_ns(u64 microseconds_a_hit)
{
	return OVERLOAD_BURST_HITS * microseconds_a_hit * NSEC_PER_USEC;
}

static bool strain_saw_quick_burst(const struct tl_strain *strain)
{
	u64 quickest = READ_ONCE(strain->quickest_burst);

	return quickest && quickest < burst_ns(OVERLOAD_HANDLER_US);
}

/* A thread at an ordinary priority has only its share of a CPU, like any other. */
static bool thread_has_taken(const struct task_struct *thread, u32 cpu)
{
	return thread && READ_ONCE(thread->on_cpu) && task_cpu(thread) == cpu &&
	       READ_ONCE(thread->policy) == SCHED_FIFO;
}

static void overload_sample(struct tl_cpu *cpu)
{
	struct tl_context *c = &cpu->lanes[0].context;

	if (READ_ONCE(c->busy))
		cpu->strain.busy_samples++;
	else if (thread_has_taken(READ_ONCE(cpu->drain_task), c->cpu) ||
		 thread_has_taken(main_thread, c->cpu))
		cpu->strain.drain_samples++;
	else
		return;
	if (!strain_saw_quick_burst(&cpu->strain) &&
	    !cmpxchg(&cpu->strain.hits_left, 0, OVERLOAD_BURST_HITS))
		WRITE_ONCE(c->attention, 1);
}

/* Draining may hold up cheap hits for a whole window, so there a burst has to have ended. */
static const char *overload_verdict(const struct tl_strain *strain)
{
	const u32 half = OVERLOAD_WINDOW_SAMPLES / 2;

	if (strain->busy_samples > half && !strain_saw_quick_burst(strain))
		return OVERLOAD_MESSAGE("handlers", OVERLOAD_HANDLER_US);
	if (strain->busy_samples + strain->drain_samples > half &&
	    (READ_ONCE(strain->quickest_burst) > burst_ns(OVERLOAD_DRAINED_US) ||
	     backlog_is_costly(&strain->backlog)))
		return OVERLOAD_MESSAGE("handlers and their draining", OVERLOAD_DRAINED_US);
	return NULL;
}

static void overload_judge(struct tl_cpu *cpu)
{
	struct tl_strain *strain = &cpu->strain;
	const struct tl_probe *suspect = READ_ONCE(strain->suspect);
	const char *verdict;

	backlog_end_window(&strain->backlog, READ_ONCE(cpu->lanes[0].channel->ring_head),
			   strain->drain_samples);
	verdict = overload_verdict(strain);
	if (suspect && verdict)
		tl_stop_with_error(suspect->position, verdict);
	strain->busy_samples = strain->drain_samples = 0;
	WRITE_ONCE(strain->quickest_burst, 0);
}

static enum hrtimer_restart overload_tick(struct hrtimer *timer)
{
	struct overload_sampler *sampler = container_of(timer, struct overload_sampler, timer);
	bool window_ends = ++sampler->samples % OVERLOAD_WINDOW_SAMPLES == 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		/* The second sampler looks at the CPU of the first, and the first all others. */
		bool is_seconds = overload_sampler_count > 1 && cpu == overload_first_cpu;

		if (sampler != &overload_samplers[is_seconds])
			continue;
		overload_sample(tl_cpus[cpu]);
		if (window_ends)
			overload_judge(tl_cpus[cpu]);
	}
	hrtimer_forward_now(timer, OVERLOAD_SAMPLE_NS);
	return HRTIMER_RESTART;
}

static void overload_sampler_start(void *timer)
{
	hrtimer_setup((struct hrtimer *)timer, overload_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(timer, OVERLOAD_SAMPLE_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

void tl_overload_start(void)
{
	int cpu;

	if (tl_limits.flags & TL_NO_OVERLOAD)
		return;
	main_thread = get_task_struct(current->group_leader);
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		if (overload_sampler_count == ARRAY_SIZE(overload_samplers))
			break;
		if (tl_cpus[cpu]->lanes[0].channel->isolated)
			continue;
		if (!overload_sampler_count)
			overload_first_cpu = cpu;
		smp_call_function_single(cpu, overload_sampler_start,
					 &overload_samplers[overload_sampler_count++].timer, true);
	}
	cpus_read_unlock();
}

void tl_overload_stop(void)
{
	for (u32 i = 0; i < overload_sampler_count; i++)
		hrtimer_cancel(&overload_samplers[i].timer);
	if (main_thread)
		put_task_struct(main_thread);
}
