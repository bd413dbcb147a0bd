/*
 * User addresses and stacks. Nothing is looked up here: an address goes with its process and a
 * time, and a stack is a copy of the registers and of the stack's top, which staprun unwinds.
 */
#include "kernel/runtime.h"

#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>
#include <linux/uprobes.h>

#include "abi/task.h"
#include "core/token.h"
#include "kernel/visit.h"

/* No snapshot takes more of its ring than this part. */
#define SNAPSHOT_RING_SHARE 2

struct pid_namespace *tl_pid_namespace;

/*
 * Tokens fold only while they are equal, so the time is that of the first sighting, for as long as
 * the code in the process can have stayed the same. Mapping code changes exec_vm, and unmapping any
 * that has run flushes the TLB.
 */
struct tl_space tl_space_current(struct tl_context *c)
{
	struct mm_struct *mm = tl_task_memory();
	struct task_struct *task = tl_task();
	struct tl_sighting *seen;
	u64 shape;

	if (!mm)
		return (struct tl_space){ 0 };
	seen = &tl_lane_of(c)->sightings[mm->context.ctx_id % TL_SIGHTINGS];
	shape = atomic64_read(&mm->context.tlb_gen) + ((u64)READ_ONCE(mm->exec_vm) << 32);
	if (seen->memory != mm->context.ctx_id || seen->shape != shape ||
	    seen->tgid != task->tgid) {
		seen->memory = mm->context.ctx_id;
		seen->shape = shape;
		seen->tgid = task->tgid;
		seen->space.time = ktime_get_mono_fast_ns();
		seen->space.pid = pid_nr_ns(task_tgid(task), tl_pid_namespace);
	}
	return seen->space;
}

static void snapshot_take_registers(struct tl_snapshot *s, const struct pt_regs *r)
{
	const u64 wide[TL_SNAPSHOT_REGISTERS] = { r->ax,  r->dx,  r->cx,  r->bx,  r->si,  r->di,
						  r->bp,  r->sp,  r->r8,  r->r9,  r->r10, r->r11,
						  r->r12, r->r13, r->r14, r->r15, r->ip };
	const u64 narrow[TL_SNAPSHOT_REGISTERS] = { (u32)r->ax, (u32)r->cx, (u32)r->dx,
						    (u32)r->bx, (u32)r->sp, (u32)r->bp,
						    (u32)r->si, (u32)r->di, (u32)r->ip };
	bool is_wide = user_64bit_mode((struct pt_regs *)r);

	s->word_bytes = is_wide ? sizeof(u64) : sizeof(u32);
	memcpy(s->registers, is_wide ? wide : narrow, sizeof(s->registers));
}

/* The first thread's frames end at the arguments, and another's at its control block. */
static u64 snapshot_extent(u64 sp, u64 most)
{
	most = min_t(u64, most, current->mm->start_stack - sp);
	return round_up(min_t(u64, most, tl_task()->thread.fsbase - sp), sizeof(u64));
}

/* Goes on past absent pages, which a large buffer in a frame leaves. Returns the useful length. */
static u64 snapshot_copy(u8 *to, u64 sp, u64 bytes)
{
	u64 useful = 0;

	for (u64 at = 0, length; at < bytes; at += length) {
		length = min_t(u64, bytes - at, PAGE_SIZE - offset_in_page(sp + at));
		if (copy_from_user_nmi(to + at, (const void __user *)(sp + at), length))
			memset(to + at, 0, length);
		else
			useful = at + length;
	}
	return round_up(useful, sizeof(u64));
}

/* Other tracers' return probes put a trampoline, which starts a page, in place of the caller. */
static void snapshot_restore_returns(struct tl_snapshot *s, u64 sp, u64 bytes)
{
#ifdef CONFIG_UPROBES
	const struct return_instance *call =
		current->utask ? current->utask->return_instances : NULL;

	for (; call; call = call->next) {
		u64 at = call->stack - sp, found = 0;

		if (at >= bytes || at + s->word_bytes > bytes)
			continue;
		memcpy(&found, s->stack + at, s->word_bytes);
		if (PAGE_ALIGNED(found))
			memcpy(s->stack + at, &call->orig_ret_vaddr, s->word_bytes);
	}
#endif
}

/* With no room, only the stack is lost: what else the handler prints may still fit. */
static void snapshot_send(struct tl_context *c, const struct pt_regs *regs, u64 id)
{
	u64 ring_bytes = c->ring_mask + 1, used;
	u64 most = min_t(u64, TL_SNAPSHOT_BYTES, ring_bytes / SNAPSHOT_RING_SHARE);
	u64 bytes = snapshot_extent(regs->sp, most);
	u64 room = READ_ONCE(tl_lane_of(c)->ring_tail) + ring_bytes - c->ring_next;
	struct tl_snapshot *s;

	if (sizeof(struct tl_record) + sizeof(*s) + bytes > room) {
		tl_lose(c, TL_LOST_STACKS, 1);
		return;
	}
	s = (void *)tl_record(c, TL_SNAPSHOT_TAG, (sizeof(*s) + bytes) / sizeof(u64));
	if (!s)
		return;
	s->id = id;
	s->space = tl_space_current(c);
	snapshot_take_registers(s, regs);
	used = snapshot_copy(s->stack, regs->sp, bytes);
	snapshot_restore_returns(s, regs->sp, used);
	((struct tl_record *)s)[-1].bytes -= bytes - used;
	c->ring_next -= bytes - used;
}

/* A handler takes one snapshot, however often it asks. */
static u64 snapshot_id(struct tl_context *c)
{
	struct tl_lane *lane = tl_lane_of(c);
	u64 channel = c->cpu * TL_DEPTHS + (lane - tl_cpus[c->cpu]->lanes);
	bool fresh = !c->stamp || c->stamp != lane->snapshot_stamp;
	u64 id;

	lane->snapshots += fresh;
	id = channel << TL_SNAPSHOT_COUNT_BITS | lane->snapshots % BIT_ULL(TL_SNAPSHOT_COUNT_BITS);
	if (fresh) {
		snapshot_send(c, tl_task_regs(), id);
		lane->snapshot_stamp = c->stamp;
	}
	return id;
}

struct tl_str tl_user_stack(struct tl_context *c, s64 most, s64 flags)
{
	struct tl_snapshot_token token = { .flags = flags, .ip = tl_uaddr(c) };
	struct tl_text t;
	char *payload;

	if (!token.ip || !current->mm || !most)
		return TL_STR("");
	token.space = tl_space_current(c);
	token.id = snapshot_id(c);
	token.most = min_t(u64, most, U32_MAX);
	tl_text_begin(c, &t);
	payload = tl_put_token(&t, TL_TOKEN_USER_SNAPSHOT, sizeof(token));
	if (payload)
		memcpy(payload, &token, sizeof(token));
	return tl_text_finish(&t);
}

s64 tl_user_frame(struct tl_context *c, s64 depth)
{
	u64 ip = tl_uaddr(c);

	if (!ip || !current->mm || (u64)depth > U8_MAX)
		return 0;
	return depth ? (TL_FRAME_MARK << 8 | depth) << TL_SNAPSHOT_ID_BITS | snapshot_id(c) : ip;
}
