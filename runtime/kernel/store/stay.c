#include "kernel/store/stay.h"

#include <linux/sched/signal.h>
#include <linux/sort.h>
#include <linux/timekeeping.h>

#include "abi/table.h"
#include "core/error.h"
#include "core/setup.h"
#include "kernel/probe/provider.h"

#define STAY_STRETCH_NS (500 * NSEC_PER_USEC) /* between pauses, once there has been one */
#define STAY_ACTIONS 32			      /* between looks at the clock */
#define STAY_BREATHS 64
#define STAY_AFTER_STOP_JIFFIES HZ

/* All that a handler expects to find as it left it. */
static void stay_exchange(struct tl_stay *stay)
{
	struct tl_context *c = stay->context, *own = &stay->own;

	if (!stay->may_pause)
		return;
	swap(c->top, own->top);
	swap(c->limit, own->limit);
	swap(c->scratch, own->scratch);
	swap(c->scratch_end, own->scratch_end);
	swap(c->state, own->state);
	swap(c->actions, own->actions);
	swap(c->stack_floor, own->stack_floor);
	swap(c->depth, own->depth);
	swap(c->error, own->error);
	swap(c->position, own->position);
	swap(c->message, own->message);
	swap(c->probe, own->probe);
	swap(c->value, own->value);
	swap(c->stay, own->stay);
	for (size_t i = 0; i < sizeof(c->message_space); i++)
		swap(c->message_space[i], own->message_space[i]);
}

static void stay_enter(struct tl_stay *stay)
{
	stay->context = tl_task_enter(&stay->interrupts);
	stay->context->stamp = 0;
	stay_exchange(stay);
}

static void stay_leave(struct tl_stay *stay)
{
	stay_exchange(stay);
	tl_context_reset(stay->context);
	tl_task_leave(stay->context, stay->interrupts);
}

/* Its first stretch is short enough for events to wait it out. */
int tl_stay_begin(struct tl_stay *stay)
{
	stay->own.stay = stay;
	stay->actions_left = tl_limits.user_actions;
	if (stay->may_pause)
		migrate_disable();
	while (!fatal_signal_pending(current)) {
		cond_resched();
		stay_enter(stay);
		if (!tl_locks_take(stay->context, stay->holds, stay->count, true)) {
			if (stay->may_pause)
				stay->pause_due =
					ktime_get_mono_fast_ns() + tl_lock_patience_ns() / 2;
			return 0;
		}
		stay_leave(stay);
	}
	if (stay->may_pause)
		migrate_enable();
	return -EINTR;
}

void tl_stay_end(struct tl_stay *stay)
{
	for (u32 i = 0; i < stay->count; i++)
		tl_unlock(stay->holds[i]);
	tl_note_reading(stay->context, stay->holds, stay->count, false);
	stay_leave(stay);
	if (stay->may_pause)
		migrate_enable();
}

void tl_stay_pause(struct tl_stay *stay)
{
	for (u32 i = 0; i < stay->count && *stay->holds[i].lock != TL_LOCK_LASTING; i++)
		WRITE_ONCE(*stay->holds[i].lock, TL_LOCK_LASTING);
	stay_leave(stay);
	if (tl_stop_is_due() && !stay->stop_seen)
		stay->stop_seen = jiffies | 1;
	stay->abandoned =
		fatal_signal_pending(current) ||
		(stay->stop_seen && time_after(jiffies, stay->stop_seen + STAY_AFTER_STOP_JIFFIES));
}

void tl_stay_resume(struct tl_stay *stay)
{
	stay_enter(stay);
	stay->pause_due = ktime_get_mono_fast_ns() + STAY_STRETCH_NS;
}

static void stay_check_clock(struct tl_stay *stay)
{
	if ((s64)(ktime_get_mono_fast_ns() - stay->pause_due) < 0)
		return;
	tl_stay_pause(stay);
	tl_stay_resume(stay);
}

void tl_stay_breathe(struct tl_context *c)
{
	if (++c->stay->breaths % STAY_BREATHS == 0)
		stay_check_clock(c->stay);
}

/* staprun runs the same loops and more, so it is the one to find that they are too long. */
bool tl_stay_extend(struct tl_context *c)
{
	struct tl_stay *stay = c->stay;

	stay_check_clock(stay);
	if (stay->abandoned)
		tl_raise(c, TL_ERROR_LIMIT, TL_STR("a report was interrupted"));
	else if (stay->actions_left <= 0)
		tl_raise_actions(c);
	stay->actions_left -= STAY_ACTIONS;
	c->actions = STAY_ACTIONS - 1;
	return !c->error;
}

void *tl_stay_borrow(struct tl_context *c, u64 bytes)
{
	struct tl_stay *stay = c->stay;
	void *memory;

	tl_stay_pause(stay);
	memory = tl_memory_borrow(bytes, 0);
	tl_stay_resume(stay);
	return memory;
}

void tl_stay_return(struct tl_context *c, void *memory, u64 bytes)
{
	struct tl_stay *stay = c->stay;

	tl_stay_pause(stay);
	tl_memory_free(memory, bytes);
	tl_stay_resume(stay);
}

static u32 store_lock_count(const struct tl_store *s)
{
	return tl_is_striped(s->global) ? TL_SHARDS : 1;
}

/* A store's locks are together, and in order. */
static int store_compare(const void *left, const void *right)
{
	const u32 *a = tl_shard_lock(*(struct tl_store *const *)left, 0);
	const u32 *b = tl_shard_lock(*(struct tl_store *const *)right, 0);

	return (a > b) - (a < b);
}

static int roster_list_holds(struct tl_roster *roster, unsigned roles)
{
	size_t bytes = roster->use_count * sizeof(struct tl_store *);
	struct tl_store **stores = tl_memory_borrow(bytes, 0);
	struct tl_stay *stay = &roster->stay;
	struct tl_hold *hold;
	u32 count = 0;

	if (!stores)
		return -ENOMEM;
	tl_roster_each(use, roster, roles) {
		stores[count] = tl_store_find(use->id);
		stay->count += store_lock_count(stores[count++]);
	}
	sort((void *)stores, count, sizeof(*stores), store_compare, NULL);
	hold = stay->holds = tl_memory_borrow(stay->count * sizeof(*hold), 0);
	for (u32 i = 0; hold && i < count; i++)
		for (u32 shard = 0; shard < store_lock_count(stores[i]); shard++)
			(hold++)->lock = tl_shard_lock(stores[i], shard);
	tl_memory_free((void *)stores, bytes);
	return hold ? 0 : -ENOMEM;
}

int tl_roster_open(struct tl_roster *roster, u64 uses, u64 count, unsigned roles)
{
	struct tl_use *copy;

	*roster = (struct tl_roster){ .stay.may_pause = true };
	if (count > tl_module.global_count)
		return -EINVAL;
	copy = tl_memory_borrow_copy(u64_to_user_ptr(uses), count * sizeof(*copy), 0);
	if (IS_ERR(copy))
		return PTR_ERR(copy);
	roster->uses = copy;
	roster->use_count = count;
	for (u32 i = 0; i < count; i++)
		if (!tl_store_find(copy[i].id) || (i && copy[i].id <= copy[i - 1].id))
			return -EINVAL;
	return roster_list_holds(roster, roles);
}

void tl_roster_close(struct tl_roster *roster)
{
	tl_memory_free(roster->stay.holds, roster->stay.count * sizeof(struct tl_hold));
	tl_memory_free(roster->uses, roster->use_count * sizeof(struct tl_use));
}
