/*
 * A user stack is a copy of the registers and of the stack's top, which staprun unwinds. Nothing
 * that is read here is trusted.
 */
#include "kernel/context/lane.h"

#include <linux/sched/task_stack.h>

#include "abi/primitives.h"
#include "abi/task.h"
#include "core/token.h"
#include "kernel/base/visit.h"
#include "kernel/stack/go.h"
#include "kernel/stack/interpreter.h"
#include "kernel/stack/space.h"
#include "kernel/stack/trampoline.h"

/* No snapshot takes more of its ring than this part. */
#define SNAPSHOT_RING_SHARE 2

static struct tl_bounds signal_stack(void)
{
	const struct task_struct *task = tl_task();

	return (struct tl_bounds){ task->sas_ss_sp, task->sas_ss_sp + task->sas_ss_size };
}

static u64 snapshot_most(const struct tl_context *c)
{
	return min_t(u64, TL_SNAPSHOT_BYTES, (c->ring_mask + 1) / SNAPSHOT_RING_SHARE);
}

/*
 * The first thread's frames end at the arguments, and another's at its control block. False if the
 * stack may be some other, as anything may lie below the first thread's block.
 */
static __always_inline bool snapshot_extent(u64 sp, u64 most, u64 *bytes)
{
	struct task_struct *task;

	*bytes = round_up(current->mm->start_stack - sp, sizeof(u64));
	if (*bytes - 1 < most)
		return true;
	task = tl_task();
	*bytes = round_up(min_t(u64, most, tl_thread_base_saved(task) - sp), sizeof(u64));
	return *bytes < most && !thread_group_leader(task);
}

/* Goes on past absent pages, which a large buffer in a frame leaves. Returns the useful length. */
static __always_inline u64 snapshot_copy(u8 *to, u64 sp, u64 bytes)
{
	u64 useful = 0;

	for (u64 at = 0, length; at < bytes; at += length) {
		length = min_t(u64, bytes - at, PAGE_SIZE - offset_in_page(sp + at));
		if (tl_user_copy(to + at, (const void __user *)(sp + at), length))
			memset(to + at, 0, length);
		else
			useful = at + length;
	}
	return round_up(useful, sizeof(u64));
}

/* With no room, only the stack is lost: what else the handler prints may still fit. */
static __always_inline struct tl_snapshot *snapshot_begin(struct tl_context *c,
							  struct pt_regs *regs, u64 id, u64 bytes)
{
	struct tl_snapshot *s;

	if (sizeof(struct tl_record) + sizeof(*s) + bytes > tl_ring_room(c)) {
		tl_lose(c, TL_LOST_STACKS, 1);
		return NULL;
	}
	s = (void *)tl_record(c, TL_SNAPSHOT_TAG, (sizeof(*s) + bytes) / sizeof(u64));
	if (!s)
		return NULL;
	s->id = id;
	s->space = tl_space_current(c);
	s->has_map = false;
	tl_regs_save(s, regs);
	return s;
}

static __always_inline void snapshot_end(struct tl_context *c, struct tl_snapshot *s, u64 unused)
{
	((struct tl_record *)s)[-1].bytes -= unused;
	c->ring_next -= unused;
}

static u64 piece_extent(u64 sp, u64 most, const struct tl_go_thread *go)
{
	struct tl_bounds known = signal_stack();
	u64 bytes;

	snapshot_extent(sp, most, &bytes);
	if (tl_bounds_hold(go->goroutine.stack, sp))
		known = go->goroutine.stack;
	/* Go only estimates the bounds of a thread that C made. */
	else if (tl_bounds_hold(go->system, sp) && bytes > most / 2)
		known = go->system;
	return tl_bounds_hold(known, sp) ? min(most, round_up(known.high - sp, sizeof(u64)))
					 : bytes;
}

/* To call the vDSO, Go leaves the goroutine's stack without saving its place. */
static u64 goroutine_piece_start(const struct tl_goroutine *g, u64 most)
{
	u64 start = g->stack.high - min(most, g->stack.high - g->stack.low);

	return tl_bounds_hold(g->stack, g->sp) ? min(start, g->sp) : start;
}

/* Returns how much of the snapshot they and their map take. */
static u64 pieces_copy(struct tl_snapshot *s, u64 sp, u64 most, const struct tl_go_thread *go)
{
	struct tl_stack_map map = { .goroutine = go->goroutine };
	bool has_goroutine = false;
	u64 used = 0;

	for (struct tl_piece *p = map.pieces; sp && p < map.pieces + TL_SNAPSHOT_PIECES; p++) {
		u8 *copy = s->stack + used;

		*p = (struct tl_piece){ sp, snapshot_copy(copy, sp,
							  piece_extent(sp, most - used, go)) };
		tl_trampolines_remove(s->word_bytes, copy, sp, p->bytes);
		has_goroutine |= tl_bounds_hold(go->goroutine.stack, sp);
		sp = has_goroutine ? 0
				   : tl_signal_frame_find(signal_stack(), copy, p,
							  s->word_bytes == sizeof(u64));
		used += p->bytes;
		if (!sp && !has_goroutine)
			sp = goroutine_piece_start(&go->goroutine, most - used);
	}
	memcpy(s->stack + used, &map, sizeof(map));
	s->has_map = true;
	return used + sizeof(map);
}

/* The task has a stack for signals, or is on one whose end is not in sight. */
static noinline void snapshot_send_pieces(struct tl_context *c, struct pt_regs *regs, u64 id)
{
	const u64 most = snapshot_most(c), sp = user_stack_pointer(regs);
	struct tl_go_thread go = { 0 };
	struct tl_snapshot *s;
	u64 bytes;

	tl_go_thread_find(regs, &go);
	if (tl_bounds_hold(go.goroutine.stack, sp))
		bytes = piece_extent(sp, most, &go);
	else if (!snapshot_extent(sp, most, &bytes) || go.goroutine.stack.high ||
		 tl_bounds_hold(signal_stack(), sp))
		bytes = most;
	s = snapshot_begin(c, regs, id, bytes + sizeof(struct tl_stack_map));
	if (s)
		snapshot_end(c, s,
			     bytes + sizeof(struct tl_stack_map) - pieces_copy(s, sp, bytes, &go));
}

static void snapshot_send(struct tl_context *c, struct pt_regs *regs, u64 id)
{
	u64 sp = user_stack_pointer(regs), bytes, used;
	struct tl_snapshot *s;

	if (unlikely(current->sas_ss_size || !snapshot_extent(sp, snapshot_most(c), &bytes))) {
		snapshot_send_pieces(c, regs, id);
		return;
	}
	s = snapshot_begin(c, regs, id, bytes);
	if (!s)
		return;
	used = snapshot_copy(s->stack, sp, bytes);
	tl_trampolines_remove(s->word_bytes, s->stack, sp, used);
	snapshot_end(c, s, bytes - used);
}

/* A handler takes one snapshot, however often it asks, but for those from `other` registers. */
static u64 snapshot_id(struct tl_context *c, struct pt_regs *other)
{
	struct tl_lane *lane = tl_lane_of(c);
	u64 channel = c->cpu * TL_DEPTHS + (lane - tl_cpus[c->cpu]->lanes);
	bool fresh = other || !c->stamp || c->stamp != lane->snapshot_stamp;
	u64 id;

	lane->snapshots += fresh;
	id = channel << TL_SNAPSHOT_COUNT_BITS | lane->snapshots % BIT_ULL(TL_SNAPSHOT_COUNT_BITS);
	if (fresh) {
		if (tl_may_interpret(current->mm) && !other)
			tl_python_send(c, id);
		snapshot_send(c, other ?: tl_task_regs(), id);
		lane->snapshot_stamp = other ? 0 : c->stamp;
	}
	return id;
}

static __always_inline struct tl_str snapshot_token(struct tl_context *c, u64 ip,
						    struct pt_regs *other, s64 most, s64 flags)
{
	struct tl_snapshot_token token = { .flags = flags, .ip = ip };
	struct tl_text t TL_UNFILLED;
	char *payload;

	if (!token.ip || !current->mm || !most)
		return TL_STR("");
	token.space = tl_space_current(c);
	token.id = snapshot_id(c, other);
	token.most = min_t(u64, most, U32_MAX);
	tl_text_begin(c, &t);
	payload = tl_put_token(&t, TL_TOKEN_USER_SNAPSHOT, sizeof(token));
	if (payload)
		memcpy(payload, &token, sizeof(token));
	return tl_text_finish(&t);
}

struct tl_str tl_user_stack(struct tl_context *c, s64 most, s64 flags)
{
	return snapshot_token(c, tl_uaddr(c), NULL, most, flags);
}

struct tl_str tl_user_stack_from(struct tl_context *c, s64 pc, s64 sp, s64 fp, s64 flags)
{
	struct pt_regs regs;

	if (!tl_uaddr(c))
		return TL_STR("");
	regs = *tl_task_regs();
	tl_regs_place(&regs, pc, sp, fp);
	return snapshot_token(c, pc, &regs, -1, flags);
}

s64 tl_user_frame(struct tl_context *c, s64 depth)
{
	u64 ip = tl_uaddr(c);

	if (!ip || !current->mm || (u64)depth > U8_MAX)
		return 0;
	return depth ? (TL_FRAME_MARK << 8 | depth) << TL_SNAPSHOT_ID_BITS | snapshot_id(c, NULL)
		     : ip;
}
