/*
 * A context's partial buffers. One is active. The context seals it and takes the largest spare,
 * and it is a spare again once staprun has copied it; the slot's `sealed` says whose turn it is.
 *
 * Buffers start small. The largest is replaced by a larger one each time that it fills quickly,
 * and the small ones stand in while it is being drained. If staprun falls behind, a worker adds
 * more. A burst may keep the worker off the CPU as well, so a context that is about to lose an
 * update takes a buffer from a reserve, which all CPUs share. BUFFERSIZE fixes only the point at
 * which a buffer is sealed when there is a spare.
 *
 * A handler that has taken locks cannot put a cut off. So where there are locks, a context has one
 * more buffer, and only such a handler takes its last spare. The cut gives it one back.
 */
#include "kernel/context/lane.h"

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define BUFFER_GROWTH 32
#define BUFFER_MAX_CAPACITY SZ_4M
#define BUFFER_QUICK_JIFFIES HZ
#define BUFFER_ROOM_PER_INDEX_SLOT 16

#define RESERVE_COUNT 4
#define RESERVE_CAPACITY SZ_256K
#define RESERVE_SHARE_OF_BUDGET 16

/* A nested context runs only while a handler is interrupted. */
static const struct {
	u32 count, capacity;
} buffer_plans[] = { { 3, SZ_8K }, { 2, SZ_2K } };

/* Each is taken by exchanging it for NULL. */
static struct tl_buffer *reserve[RESERVE_COUNT];
static struct tl_shelf reserve_shape;
static u32 reserve_count;

/* Every buffer can take the largest partial, whatever its room. */
static u32 buffer_largest_partial(void)
{
	u64 string_words = 1 + DIV_ROUND_UP_ULL(min_t(u64, tl_limits.string_bytes, SZ_1M), 8);
	u64 largest = 0;

	for (u32 id = 0; tl_module.index_count && id < tl_module.global_count; id++) {
		const struct tl_global *g = tl_module.globals[id];
		u32 strings;

		if (!g || g->place != TL_FLUSHED)
			continue;
		strings = g->string_columns | (g->type == TL_STRING ? TL_VALUE_COLUMN : 0);
		largest =
			max(largest, 1 + TL_TALLY_WORDS(g->fields) + g->histogram_count +
					     2 * (g->key_count + 1) +
					     hweight32(strings & ~g->name_columns) * string_words);
	}
	return min_t(u64, largest, TL_PARTIAL_MAX_WORDS) * sizeof(u64);
}

static u32 buffer_log_start(void)
{
	return offsetof(struct tl_buffer, fixed) + tl_module.fixed_words * sizeof(u64);
}

static u32 buffer_fixed_room(void)
{
	return round_up(min_t(u64, tl_limits.buffer_bytes, SZ_1G), sizeof(u64));
}

static u32 buffer_index_slots(u32 room)
{
	u32 slots = room / BUFFER_ROOM_PER_INDEX_SLOT / max(tl_module.index_count, 1u);

	return rounddown_pow_of_two(max(slots, 2u));
}

static size_t buffer_index_bytes(u32 room)
{
	return (size_t)buffer_index_slots(room) * tl_module.index_count * sizeof(u32);
}

/* The index must be clear already. */
static void buffer_rewind(struct tl_buffer *b, u32 room)
{
	memcpy(b->fixed, tl_module.fixed_partials, tl_module.fixed_words * sizeof(u64));
	b->next = buffer_log_start();
	b->end = b->next + room;
	b->memo_room = room / 2;
}

static struct tl_shelf buffer_shape(u32 capacity)
{
	struct tl_shelf shape = { .room = capacity };

	if (capacity && tl_limits.buffer_bytes)
		shape.room = buffer_fixed_room();
	shape.capacity = max3(capacity, shape.room, buffer_largest_partial());
	shape.size =
		PAGE_ALIGN(buffer_log_start() + shape.capacity + buffer_index_bytes(shape.room));
	return shape;
}

static struct tl_buffer *buffer_create(const struct tl_shelf *shape, int node)
{
	struct tl_buffer *b = tl_memory_alloc_pages(shape->size, node);

	if (!b)
		return NULL;
	b->shift = 64 - ilog2(buffer_index_slots(shape->room));
	b->index = (void *)b + buffer_log_start() + shape->capacity;
	buffer_rewind(b, shape->room);
	return b;
}

/* The slot is one that the context is not using. */
static void buffer_shelve(struct tl_lane *lane, u32 slot, const struct tl_shelf *shape,
			  struct tl_buffer *b)
{
	struct tl_shelf *shelf = &lane->shelves[slot];

	shelf->room = shape->room;
	WRITE_ONCE(shelf->capacity, shape->capacity);
	shelf->size = shape->size;
	/* Pairs with buffer_is_spare(). */
	smp_store_release(&shelf->buffer, b);
}

/* Puts a new buffer in place of whatever the slot has. A failure changes nothing. */
static int buffer_install(struct tl_lane *lane, u32 slot, u32 capacity)
{
	struct tl_shelf shape = buffer_shape(capacity), *shelf = &lane->shelves[slot];
	struct tl_buffer *b = buffer_create(&shape, cpu_to_node(lane->context.cpu));

	if (!b)
		return -ENOMEM;
	tl_memory_free(shelf->buffer, shelf->size);
	buffer_shelve(lane, slot, &shape, b);
	return 0;
}

/* The worker and the context both fill empty slots. Returns one, or TL_SLOTS. */
static u32 slot_claim(struct tl_lane *lane)
{
	u32 slot = 0;

	while (slot < TL_SLOTS && test_and_set_bit(slot, &lane->claimed_slots))
		slot++;
	return slot;
}

int tl_buffers_create(struct tl_lane *lane, u32 depth)
{
	u32 count = tl_module.index_count ? buffer_plans[!!depth].count : 2;
	u32 capacity = tl_module.index_count ? buffer_plans[!!depth].capacity : 0;
	int err = 0;

	if (!tl_module.index_count && !tl_module.fixed_words)
		return 0;
	count += tl_module.has_locks;
	while (count-- && !err)
		err = buffer_install(lane, slot_claim(lane), capacity);
	lane->context.buffer = lane->shelves[0].buffer;
	lane->active_since = jiffies;
	return err;
}

void tl_buffers_destroy(struct tl_lane *lane)
{
	for (u32 slot = 0; slot < TL_SLOTS; slot++)
		tl_memory_free(lane->shelves[slot].buffer, lane->shelves[slot].size);
}

/* Buffers leave half of the budget to resident globals, which have nowhere else to go. */
static bool budget_allows(u32 capacity)
{
	return tl_memory_used() + capacity <= tl_memory_budget() / 2;
}

void tl_reserve_refill(void)
{
	for (u32 i = 0; i < reserve_count; i++) {
		struct tl_buffer *b;

		if (READ_ONCE(reserve[i]) || !budget_allows(reserve_shape.size))
			continue;
		b = buffer_create(&reserve_shape, NUMA_NO_NODE);
		/* The buffer's contents come before it; pairs with reserve_draw(). */
		if (b && cmpxchg(&reserve[i], NULL, b))
			tl_memory_free(b, reserve_shape.size);
	}
}

void tl_reserve_create(void)
{
	if (!tl_module.index_count)
		return;
	reserve_shape = buffer_shape(RESERVE_CAPACITY);
	reserve_count =
		min_t(u64, RESERVE_COUNT,
		      div_u64(tl_memory_budget() / RESERVE_SHARE_OF_BUDGET, reserve_shape.size));
	tl_reserve_refill();
}

void tl_reserve_destroy(void)
{
	for (u32 i = 0; i < reserve_count; i++)
		tl_memory_free(xchg(&reserve[i], NULL), reserve_shape.size);
}

/* Gives the context one more spare, for good. */
static bool reserve_draw(struct tl_lane *lane)
{
	u32 slot = slot_claim(lane);

	if (slot == TL_SLOTS)
		return false;
	for (u32 i = 0; i < reserve_count; i++) {
		struct tl_buffer *b = READ_ONCE(reserve[i]) ? xchg(&reserve[i], NULL) : NULL;

		if (b) {
			buffer_shelve(lane, slot, &reserve_shape, b);
			return true;
		}
	}
	clear_bit(slot, &lane->claimed_slots);
	return false;
}

static bool buffer_is_spare(const struct tl_lane *lane, u32 slot)
{
	/* The first acquire pairs with tl_buffer_take(). */
	return slot != lane->active && !smp_load_acquire(&lane->channel->slots[slot].sealed) &&
	       smp_load_acquire(&lane->shelves[slot].buffer);
}

/* Of equals it takes the first, which leaves those that were added in need for the last. */
static int buffer_largest_spare(const struct tl_lane *lane, bool urgent)
{
	int best = -1, count = 0;

	for (u32 slot = 0; slot < TL_SLOTS; slot++) {
		if (!buffer_is_spare(lane, slot))
			continue;
		count++;
		if (best < 0 || lane->shelves[slot].room > lane->shelves[best].room)
			best = slot;
	}
	return count > 1 || urgent || !tl_module.has_locks ? best : -1;
}

static bool buffer_seal(struct tl_lane *lane, bool full, bool urgent)
{
	struct tl_slot *slot = &lane->channel->slots[lane->active];
	int spare = buffer_largest_spare(lane, urgent);

	if (spare < 0)
		return false;
	lane->shelves[lane->active].filled_quickly =
		full && time_before(jiffies, lane->active_since + BUFFER_QUICK_JIFFIES);
	slot->bytes = lane->context.buffer->next - offsetof(struct tl_buffer, fixed);
	slot->epoch = lane->channel->epoch;
	/* Contents before the flag; pairs with the acquire by which staprun reads it. */
	smp_store_release(&slot->sealed, 1);
	lane->active = spare;
	lane->active_since = jiffies;
	lane->context.buffer = lane->shelves[spare].buffer;
	return true;
}

bool tl_buffer_flush(struct tl_lane *lane, bool urgent)
{
	const struct tl_buffer *b = lane->context.buffer;

	if (!b || (b->next == buffer_log_start() && !memcmp(b->fixed, tl_module.fixed_partials,
							    tl_module.fixed_words * sizeof(u64))))
		return true;
	return buffer_seal(lane, false, urgent);
}

/* staprun is behind if it has not copied one buffer by the time that the next is sealed. */
static void buffer_ask_for_spare(struct tl_lane *lane)
{
	u32 sealed = 0;

	for (u32 slot = 0; slot < TL_SLOTS; slot++)
		sealed += READ_ONCE(lane->channel->slots[slot].sealed);
	if (sealed < 2 && buffer_largest_spare(lane, false) >= 0)
		return;
	WRITE_ONCE(lane->short_of_spares, true);
	tl_cpu_signal(&lane->context, TL_NEED_REFILL);
}

static bool buffer_can_take(const struct tl_lane *lane, u64 bytes)
{
	return lane->context.buffer->next + bytes <=
	       buffer_log_start() + lane->shelves[lane->active].capacity;
}

TL_ASIDE u64 tl_buffer_replace(struct tl_context *c, u64 bytes)
{
	struct tl_lane *lane = tl_lane_of(c);

	if (bytes <= TL_PARTIAL_MAX_WORDS * sizeof(u64)) {
		if (buffer_seal(lane, true, false) ||
		    (!buffer_can_take(lane, bytes) && reserve_draw(lane) &&
		     buffer_seal(lane, true, false))) {
			buffer_ask_for_spare(lane);
			tl_cpu_signal(c, TL_NEED_DRAIN);
		}
		if (buffer_can_take(lane, bytes)) {
			c->buffer->end = max_t(u32, c->buffer->end, c->buffer->next + bytes);
			return 1;
		}
	}
	tl_lose(c, TL_LOST_UPDATES, 1);
	return 0;
}

static u32 buffer_largest_capacity(const struct tl_lane *lane)
{
	u32 largest = 0;

	for (u32 slot = 0; slot < TL_SLOTS; slot++)
		largest = max(largest, READ_ONCE(lane->shelves[slot].capacity));
	return largest;
}

static bool buffer_grow(struct tl_lane *lane, u32 slot)
{
	u32 capacity =
		min_t(u64, (u64)buffer_largest_capacity(lane) * BUFFER_GROWTH, BUFFER_MAX_CAPACITY);

	return capacity > lane->shelves[slot].capacity && budget_allows(capacity) &&
	       !buffer_install(lane, slot, capacity);
}

void tl_buffers_reinforce(struct tl_lane *lane)
{
	u32 slot;

	if (!READ_ONCE(lane->short_of_spares))
		return;
	slot = slot_claim(lane);
	if (slot < TL_SLOTS && !buffer_grow(lane, slot))
		clear_bit(slot, &lane->claimed_slots);
	WRITE_ONCE(lane->short_of_spares, false);
}

static bool buffer_should_grow(struct tl_lane *lane, const struct tl_shelf *shelf)
{
	if (!shelf->filled_quickly || tl_limits.buffer_bytes)
		return false;
	if (shelf->capacity == BUFFER_MAX_CAPACITY)
		lane->saturated = true;
	return lane->saturated || shelf->capacity == buffer_largest_capacity(lane);
}

int tl_buffer_take(struct tl_lane *lane, const struct tl_take *take)
{
	struct tl_shelf *shelf = &lane->shelves[take->slot];
	struct tl_slot *slot = &lane->channel->slots[take->slot];

	if (!smp_load_acquire(&slot->sealed) || take->bytes != slot->bytes)
		return -EINVAL;
	if (copy_to_user(u64_to_user_ptr(take->to), shelf->buffer->fixed, take->bytes))
		return -EFAULT;
	if (!buffer_should_grow(lane, shelf) || !buffer_grow(lane, take->slot)) {
		memset(shelf->buffer->index, 0, buffer_index_bytes(shelf->room));
		buffer_rewind(shelf->buffer, shelf->room);
	}
	smp_store_release(&slot->sealed, 0);
	return 0;
}
