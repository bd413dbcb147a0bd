#include "staprun/symbols/unwind/snapshots.h"

#include <search.h>
#include <string.h>

#include "abi/table.h"
#include "staprun/base/array.h"
#include "staprun/symbols/binary/jit.h"
#include "staprun/symbols/process/spaces.h"
#include "staprun/symbols/unwind/weave.h"
#include "user/clock.h"

#define CHANNELS (1 << (TL_SNAPSHOT_ID_BITS - TL_SNAPSHOT_COUNT_BITS))
#define COUNT_MASK ((1ULL << TL_SNAPSHOT_COUNT_BITS) - 1)
#define FEW_SNAPSHOTS 1024		 /* take less memory than a sweep is worth */
#define SWEEP_GAP_NS (4 * NS_PER_SECOND) /* but even those go in the end */

/* They are charged for in batches. An array has up to twice the room that it uses. */
#define BATCH 64
#define BATCH_BYTES (sizeof(struct snapshot) * BATCH * 2)

static struct channel {
	struct snapshot *snapshots; /* in order of serial */
	size_t count;
	u64 last_serial;
} * channels;

static size_t channel_count;
static size_t kept_count; /* by the last sweep */
static u64 swept_ns;
static void *stack_tree;

static size_t id_channel(u64 id)
{
	return (id >> TL_SNAPSHOT_COUNT_BITS) % CHANNELS;
}

static int stack_compare(const void *left, const void *right)
{
	const struct user_stack *a = left, *b = right;

	if (a->hash != b->hash)
		return a->hash < b->hash ? -1 : 1;
	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	return memcmp(a->frames, b->frames, a->count * sizeof(*a->frames));
}

static void stack_count_spots(const struct user_stack *stack, int change)
{
	for (size_t i = 0; i < stack->count; i++)
		if (stack->frames[i].spot)
			stack->frames[i].spot->users += change;
}

/* NULL if memory is short. */
static struct user_stack *stack_get(struct user_frame *frames, size_t count)
{
	size_t bytes = count * sizeof(*frames);
	struct user_stack *stack, wanted = {
		.hash = tl_table_hash((const u64 *)frames, bytes / sizeof(u64)),
		.count = count,
		.frames = frames,
	};
	void *node = tfind(&wanted, &stack_tree, stack_compare);

	if (node)
		return *(struct user_stack **)node;
	stack = quota_alloc(sizeof(*stack) + bytes);
	if (!stack)
		return NULL;
	*stack = wanted;
	stack->frames = memcpy(stack + 1, frames, bytes);
	tsearch(stack, &stack_tree, stack_compare);
	stack_count_spots(stack, 1);
	for (size_t i = 0; i < count && !stack->jit; i++)
		if (frames[i].spot && frames[i].spot->binary->kind == BINARY_JIT)
			stack->jit = frames[i].spot->binary;
	return stack;
}

static void stack_release(struct user_stack *stack)
{
	if (--stack->users)
		return;
	tdelete(stack, &stack_tree, stack_compare);
	stack_count_spots(stack, -1);
	stack_set_text(stack, TL_STR(""));
	quota_free(stack, sizeof(*stack) + stack->count * sizeof(*stack->frames));
}

void stack_set_text(struct user_stack *stack, struct tl_str text)
{
	char *copy = NULL;

	quota_return(stack->text.length);
	free((char *)stack->text.bytes);
	if (text.length && quota_take_spare(text.length)) {
		copy = malloc(text.length);
		if (!copy)
			quota_return(text.length);
	}
	stack->text = copy ? (struct tl_str){ memcpy(copy, text.bytes, text.length), text.length }
			   : (struct tl_str){ 0 };
}

/* One CPU often sees the same stack many times running. */
static struct user_stack *channel_get_stack(const struct channel *channel,
					    struct user_frame *frames, size_t count)
{
	struct user_stack *last =
		channel->count ? channel->snapshots[channel->count - 1].stack : NULL;

	if (last && last->count == count && !memcmp(last->frames, frames, count * sizeof(*frames)))
		return last;
	return stack_get(frames, count);
}

static struct snapshot *channel_add(struct channel *channel, struct user_frame *frames,
				    size_t count)
{
	size_t bytes = channel->count % BATCH ? 0 : BATCH_BYTES;
	struct user_stack *stack;

	if (bytes && !quota_take(bytes))
		return NULL;
	stack = array_grow(channel->snapshots, channel->count)
			? channel_get_stack(channel, frames, count)
			: NULL;
	if (!stack) {
		quota_return(bytes);
		return NULL;
	}
	stack->users++;
	channel->snapshots[channel->count] =
		(struct snapshot){ channel->last_serial, stack, 0, sweep_round };
	return &channel->snapshots[channel->count++];
}

bool snapshots_take(const struct tl_record *record, stamp_time_fn *time_of, void *arg)
{
	static struct user_frame woven[WEAVE_MOST_FRAMES];
	static struct unwound native;
	const struct tl_snapshot *snapshot = (const void *)record->words;
	const size_t head = sizeof(*record) + sizeof(*snapshot);
	struct channel *channel;
	struct snapshot *added;

	if (record->tag == TL_FRAMES_TAG)
		return weave_take(record);
	if (record->tag != TL_SNAPSHOT_TAG || record->bytes < head ||
	    snapshot->id >> TL_SNAPSHOT_ID_BITS)
		return false;
	while (channel_count <= id_channel(snapshot->id) && array_grow(channels, channel_count))
		channels[channel_count++] = (struct channel){ 0 };
	if (channel_count <= id_channel(snapshot->id)) {
		quota_lose(SHORTAGE_RECORDS);
		return true;
	}
	channel = &channels[id_channel(snapshot->id)];
	channel->last_serial += (snapshot->id - channel->last_serial) & COUNT_MASK;
	snapshot_unwind(snapshot, record->bytes - head, &native);
	added = weave_awaits(snapshot->id) ? channel_add(channel, woven, weave(&native, woven))
					   : channel_add(channel, native.frames, native.count);
	if (!added) {
		quota_lose(SHORTAGE_RECORDS);
	} else if (added->stack->jit) {
		added->time = time_of(arg, record->stamp);
		jit_update(added->stack->jit, added->time);
	}
	return true;
}

/* The latest ones have no gaps between them, as a rule. */
static struct snapshot *channel_search(const struct channel *channel, u64 serial)
{
	u64 age = channel->last_serial - serial;
	size_t rank = age < channel->count ? channel->count - age : 0;

	if (!rank || channel->snapshots[rank - 1].serial != serial)
		rank = array_rank(channel->snapshots, channel->count, serial, serial);
	return rank && channel->snapshots[rank - 1].serial == serial ? &channel->snapshots[rank - 1]
								     : NULL;
}

static struct snapshot *snapshot_find(u64 id)
{
	const struct channel *channel;
	struct snapshot *found = NULL;

	if (id_channel(id) >= channel_count)
		return NULL;
	channel = &channels[id_channel(id)];
	for (u64 age = (channel->last_serial - id) & COUNT_MASK;
	     !found && age <= channel->last_serial; age += COUNT_MASK + 1)
		found = channel_search(channel, channel->last_serial - age);
	return found;
}

const struct snapshot *snapshots_find(u64 id)
{
	return snapshot_find(id);
}

static size_t snapshots_count(void)
{
	size_t count = 0;

	for (size_t i = 0; i < channel_count; i++)
		count += channels[i].count;
	return count;
}

bool snapshots_have_piled_up(void)
{
	return snapshots_count() >= 2 * kept_count + FEW_SNAPSHOTS ||
	       (stack_tree && clock_monotonic_ns() - swept_ns >= SWEEP_GAP_NS);
}

bool snapshots_keep(u64 id)
{
	struct snapshot *snapshot = snapshot_find(id);

	if (snapshot)
		snapshot->needed = sweep_round;
	return snapshot;
}

static size_t batches(size_t count)
{
	return (count + BATCH - 1) / BATCH;
}

static void channel_sweep(struct channel *channel)
{
	size_t kept = 0;

	for (size_t i = 0; i < channel->count; i++) {
		if (sweep_is_stale(channel->snapshots[i].needed))
			stack_release(channel->snapshots[i].stack);
		else
			channel->snapshots[kept++] = channel->snapshots[i];
	}
	quota_return((batches(channel->count) - batches(kept)) * BATCH_BYTES);
	array_cut(channel->snapshots, channel->count, kept);
}

void snapshots_sweep(void)
{
	for (size_t i = 0; i < channel_count; i++)
		channel_sweep(&channels[i]);
	kept_count = snapshots_count();
	swept_ns = clock_monotonic_ns();
}
