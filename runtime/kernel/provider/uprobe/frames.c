/*
 * The table of frames. A call that is unwound leaves its frame behind. The next call with the same
 * slot replaces it, and otherwise it is swept away once its thread has gone.
 */
#include "kernel/probe/provider.h"

#include <linux/hash.h>

#include "abi/target.h"
#include "kernel/probe/subject.h"
#include "kernel/provider/uprobe/frames.h"
#include "kernel/provider/uprobe/tripwire.h"

#define BUCKET_BITS 12
#define THREAD_BITS 10
/* A fork cannot allocate, so this many frames are left for it. */
#define FORK_RESERVE 128
/* A sweep is followed by a rest this many times as long, within 1 to 10 seconds. */
#define SWEEP_REST 100

struct bucket {
	raw_spinlock_t lock;
	struct tl_user_frame *first;
};

static struct {
	struct bucket buckets[1 << BUCKET_BITS];
	/* By a hash of the thread, so that most forks need no search. */
	atomic_t frame_counts[1 << THREAD_BITS];
} * table;

static struct tl_spares spare_frames;
static struct tracepoint *births;

static void spares_init(struct tl_spares *spares, size_t bytes)
{
	raw_spin_lock_init(&spares->lock);
	spares->bytes = bytes;
}

static void spares_add(struct tl_spares *spares, void *block)
{
	raw_spin_lock(&spares->lock);
	*(void **)block = spares->first;
	spares->first = block;
	spares->count++;
	raw_spin_unlock(&spares->lock);
}

static void *spares_take(struct tl_spares *spares, u32 leaving)
{
	void *block;

	raw_spin_lock(&spares->lock);
	block = spares->count > leaving ? spares->first : NULL;
	if (block) {
		spares->first = *(void **)block;
		spares->count--;
	}
	raw_spin_unlock(&spares->lock);
	return block;
}

static void *spares_take_or_allocate(struct tl_spares *spares, u32 leaving)
{
	return spares_take(spares, leaving) ?: tl_memory_alloc(spares->bytes, NUMA_NO_NODE);
}

static void spares_free(struct tl_spares *spares)
{
	while (spares->count) {
		tl_memory_free(spares_take(spares, 0), spares->bytes);
		cond_resched();
	}
}

void tl_return_probe_init(struct tl_return_probe *returns, const struct tl_probe *probe,
			  const struct tl_probe *entry)
{
	returns->probe = probe;
	returns->entry = entry;
	spares_init(&returns->calls,
		    sizeof(struct tl_user_call) + (probe ? probe->parameters[TL_ENTRY_BYTES] : 0));
}

void tl_return_probe_destroy(struct tl_return_probe *returns)
{
	spares_free(&returns->calls);
}

struct tl_user_call *tl_user_call_create(struct tl_return_probe *owner, u64 function)
{
	struct tl_user_call *call = spares_take_or_allocate(&owner->calls, 0);

	if (call)
		*call = (struct tl_user_call){ NULL, owner, REFCOUNT_INIT(1), function };
	return call;
}

void tl_user_call_release(struct tl_user_call *call)
{
	while (call && refcount_dec_and_test(&call->users)) {
		struct tl_user_call *next = call->next;

		spares_add(&call->owner->calls, call);
		call = next;
	}
}

void tl_user_calls_lose(const struct tl_user_call *call)
{
	for (; call; call = call->next)
		atomic64_inc(&call->owner->unseen);
}

static atomic_t *frame_count_of(pid_t thread)
{
	return &table->frame_counts[hash_32(thread, THREAD_BITS)];
}

static void frame_init(struct tl_user_frame *frame, const struct tl_user_slot *slot, pid_t thread)
{
	*frame = (struct tl_user_frame){ .slot = *slot, .thread = slot->goroutine ? 0 : thread };
	if (frame->thread)
		atomic_inc(frame_count_of(thread));
}

struct tl_user_frame *tl_user_frame_create(const struct tl_user_slot *slot)
{
	struct tl_user_frame *frame = spares_take_or_allocate(&spare_frames, FORK_RESERVE);

	if (frame)
		frame_init(frame, slot, current->pid);
	return frame;
}

void tl_user_frame_destroy(struct tl_user_frame *frame)
{
	if (frame->thread)
		atomic_dec(frame_count_of(frame->thread));
	tl_user_call_release(frame->calls);
	spares_add(&spare_frames, frame);
}

void tl_user_frame_abandon(struct tl_user_frame *frame)
{
	if (frame->sight > TL_SIGHT_WIRED)
		tl_user_calls_lose(frame->calls);
	tl_user_frame_destroy(frame);
}

static struct bucket *bucket_of(const struct tl_user_slot *slot)
{
	return &table->buckets[hash_64(slot->program_run + slot->goroutine * 31 + slot->place,
				       BUCKET_BITS)];
}

static bool slots_share_process(const struct tl_user_slot *a, const struct tl_user_slot *b)
{
	return a->program_run == b->program_run && a->process == b->process;
}

struct tl_user_frame *tl_user_frame_take(const struct tl_user_slot *slot)
{
	struct bucket *bucket = bucket_of(slot);
	struct tl_user_frame **link, *frame;

	if (!READ_ONCE(bucket->first))
		return NULL;
	raw_spin_lock(&bucket->lock);
	for (link = &bucket->first; (frame = *link); link = &frame->next) {
		if (frame->slot.place == slot->place && frame->slot.goroutine == slot->goroutine &&
		    slots_share_process(&frame->slot, slot)) {
			WRITE_ONCE(*link, frame->next);
			break;
		}
	}
	raw_spin_unlock(&bucket->lock);
	return frame;
}

void tl_user_frame_put(struct tl_user_frame *frame)
{
	struct bucket *bucket = bucket_of(&frame->slot);

	raw_spin_lock(&bucket->lock);
	frame->next = bucket->first;
	WRITE_ONCE(bucket->first, frame);
	raw_spin_unlock(&bucket->lock);
}

static void reserve_fill(struct work_struct *work)
{
	void *block;

	while (READ_ONCE(spare_frames.count) < FORK_RESERVE &&
	       (block = tl_memory_alloc(spare_frames.bytes, NUMA_NO_NODE)))
		spares_add(&spare_frames, block);
}

static DECLARE_WORK(reserve_work, reserve_fill);

static void frame_bequeath(const struct tl_user_frame *frame, const struct task_struct *child,
			   struct tl_user_frame **copies)
{
	struct tl_user_slot slot = tl_user_slot_of(child, frame->slot.place);
	struct tl_user_frame *copy = spares_take(&spare_frames, 0);

	if (!copy) {
		tl_user_calls_lose(frame->calls);
		return;
	}
	frame_init(copy, &slot, child->pid);
	copy->caller = frame->caller;
	copy->calls = frame->calls;
	copy->count = frame->count;
	copy->sight = frame->sight == TL_SIGHT_FOLLOWED ? TL_SIGHT_FOLLOWED : TL_SIGHT_BLIND;
	refcount_inc(&copy->calls->users);
	copy->next = *copies;
	*copies = copy;
}

/* A child that shares its parent's memory returns from no more than the call that made it. */
static void fork_note(void *unused, struct task_struct *child, u64 flags)
{
	struct tl_user_slot own = tl_user_slot_of(current, 0);
	struct tl_user_frame *copies = NULL;

	if (flags & CLONE_THREAD || !atomic_read(frame_count_of(current->pid)))
		return;
	for (struct bucket *b = table->buckets; b < table->buckets + (1 << BUCKET_BITS); b++) {
		if (!READ_ONCE(b->first))
			continue;
		raw_spin_lock(&b->lock);
		for (const struct tl_user_frame *frame = b->first; frame; frame = frame->next)
			if (frame->thread == current->pid && frame->calls &&
			    slots_share_process(&frame->slot, &own) &&
			    (frame->sight == TL_SIGHT_FOLLOWED || !(flags & CLONE_VM)))
				frame_bequeath(frame, child, &copies);
		raw_spin_unlock(&b->lock);
	}
	for (struct tl_user_frame *copy; (copy = copies);) {
		copies = copy->next;
		tl_user_frame_put(copy);
	}
	queue_work(tl_unbound_queue, &reserve_work);
}

static bool frame_is_orphan(const struct tl_user_frame *frame)
{
	const struct task_struct *task;
	bool found;

	rcu_read_lock();
	task = pid_task(find_pid_ns(frame->thread ?: frame->slot.process, &init_pid_ns),
			PIDTYPE_PID);
	found = task && tl_user_slot_of(task, 0).program_run == frame->slot.program_run;
	rcu_read_unlock();
	return !found;
}

static bool frame_is_hopeless(const struct tl_user_frame *frame)
{
	return frame->sight == TL_SIGHT_BLIND || frame_is_orphan(frame);
}

/* With no test, all go, and none is counted. */
static void frames_remove(bool (*is_due)(const struct tl_user_frame *frame))
{
	for (struct bucket *b = table->buckets; b < table->buckets + (1 << BUCKET_BITS); b++) {
		struct tl_user_frame *removed = NULL, *frame;

		if (!READ_ONCE(b->first))
			continue;
		raw_spin_lock(&b->lock);
		for (struct tl_user_frame **link = &b->first; (frame = *link);) {
			if (is_due && !is_due(frame)) {
				link = &frame->next;
				continue;
			}
			WRITE_ONCE(*link, frame->next);
			frame->next = removed;
			removed = frame;
		}
		raw_spin_unlock(&b->lock);
		while ((frame = removed)) {
			removed = frame->next;
			(is_due ? tl_user_frame_abandon : tl_user_frame_destroy)(frame);
		}
		cond_resched();
	}
}

static void frames_sweep(struct work_struct *work)
{
	u64 start = ktime_get_ns(), rest;

	frames_remove(frame_is_orphan);
	rest = clamp_t(u64, SWEEP_REST * (ktime_get_ns() - start), NSEC_PER_SEC, 10 * NSEC_PER_SEC);
	tl_tripwires_sweep();
	queue_delayed_work(tl_unbound_queue, to_delayed_work(work), nsecs_to_jiffies(rest));
}

static DECLARE_DELAYED_WORK(sweep_work, frames_sweep);

int tl_user_frames_start(void)
{
	struct tracepoint *tracepoint = tl_tracepoint_find("task_newtask");
	int err;

	if (!tracepoint)
		return -ENOENT;
	table = tl_memory_alloc(sizeof(*table), NUMA_NO_NODE);
	if (!table)
		return -ENOMEM;
	for (u32 i = 0; i < ARRAY_SIZE(table->buckets); i++)
		raw_spin_lock_init(&table->buckets[i].lock);
	spares_init(&spare_frames, sizeof(struct tl_user_frame));
	reserve_fill(NULL);
	err = tracepoint_probe_register(tracepoint, fork_note, NULL);
	if (err)
		return err;
	births = tracepoint;
	queue_delayed_work(tl_unbound_queue, &sweep_work, HZ);
	return 0;
}

void tl_user_frames_settle(void)
{
	if (table)
		frames_remove(frame_is_hopeless);
}

void tl_user_frames_stop(void)
{
	if (!table)
		return;
	if (births) {
		tracepoint_probe_unregister(births, fork_note, NULL);
		tracepoint_synchronize_unregister();
	}
	cancel_delayed_work_sync(&sweep_work);
	cancel_work_sync(&reserve_work);
	tl_tripwires_remove();
	frames_remove(NULL);
	spares_free(&spare_frames);
	tl_memory_free(table, sizeof(*table));
}
