/*
 * Pairing the returns of user functions with their calls. Nothing in the program is changed but its
 * breakpoints, so any unwinder may pass, and Go may move a stack.
 *
 * Decoded code is entered only at a head, and every jump to a head is announced. So a frame that
 * a head finds unannounced was unwound, and goes before a return can be paired with it. Other code
 * is not followed. There the tripwire sees the return read the slot, or something else overwrite
 * it.
 */
#include "kernel/probe/provider.h"

#include <linux/uaccess.h>

#include "kernel/probe/subject.h"
#include "kernel/provider/uprobe/passage.h"
#include "kernel/provider/uprobe/tripwire.h"
#include "kernel/stack/go.h"
#include "kernel/stack/trampoline.h"

/* Tail calls can go on for ever, with no stack to run out of. */
#define MOST_CALLS (1 << 18)
/* Of handlers, or of frames, with interrupts off. */
#define MOST_IN_TRAP 256

__attribute__((__no_stack_protector__)) void
tl_user_handler_run(const struct tl_probe *probe, struct pt_regs *regs, u64 place, void *data)
{
	struct tl_paging paging TL_UNFILLED;
	struct tl_attempt attempt = { 0 };

	tl_user_probe_call_paging(probe, regs, place, data, &paging, &attempt, NULL);
}

static u64 word_peek(void *regs, u64 address)
{
	return tl_user_word_read(regs, address);
}

static u64 word_read_atomically(struct pt_regs *regs, u64 address)
{
	u64 word;

	pagefault_disable();
	word = tl_user_word_read(regs, address);
	pagefault_enable();
	return word;
}

static bool frame_has_caller(const struct tl_user_frame *frame, u64 word)
{
	return word == frame->caller || (word && tl_is_trampoline(word));
}

/* Takes the running thread's frame at an address, if it has this sight. */
static struct tl_user_frame *frame_take_own(u64 address, enum tl_sight sight)
{
	struct tl_user_slot slot = tl_user_slot_of(current, address);
	struct tl_user_frame *frame = address ? tl_user_frame_take(&slot) : NULL;

	if (frame && (frame->thread != current->pid || frame->sight != sight)) {
		tl_user_frame_put(frame);
		return NULL;
	}
	return frame;
}

/* Moves the tripwire, and returns the slot that it has been taken from, or 0. */
static u64 tripwire_divert(u64 address)
{
	u64 before = tl_tripwire_move(address);
	struct tl_user_frame *frame = frame_take_own(before, TL_SIGHT_WIRED);

	if (!frame)
		return 0;
	frame->sight = TL_SIGHT_SUSPENDED;
	tl_user_frame_put(frame);
	return before;
}

/* Puts the tripwire back on the slot that it came from, or on the next that is not over. */
static bool tripwire_hand_back(struct pt_regs *regs, u64 outer)
{
	struct tl_user_frame *frame;

	for (u32 i = 0; i < MOST_IN_TRAP && (frame = frame_take_own(outer, TL_SIGHT_SUSPENDED));
	     i++) {
		u64 word = word_read_atomically(regs, outer);

		if (!word || frame_has_caller(frame, word)) {
			tripwire_divert(outer);
			frame->sight = TL_SIGHT_WIRED;
			tl_user_frame_put(frame);
			return true;
		}
		outer = frame->outer;
		tl_user_frame_abandon(frame);
	}
	return false;
}

/* Takes the tripwire from a frame that is over, if that has had it. */
static void tripwire_restore(struct pt_regs *regs, const struct tl_user_frame *over)
{
	if (over->thread == current->pid &&
	    (over->sight == TL_SIGHT_WIRED || over->sight == TL_SIGHT_SUSPENDED) &&
	    !tripwire_hand_back(regs, over->outer))
		tripwire_divert(0);
}

/* The registers are as the caller gets them. */
static void calls_report(struct tl_user_call *call, struct pt_regs *regs, bool in_trap)
{
	for (u32 i = 0; call && (!in_trap || i < MOST_IN_TRAP); call = call->next, i++) {
		const struct tl_probe *probe = call->owner->probe;

		if (!probe)
			continue;
		if (in_trap) {
			tl_user_probe_call(probe, regs, &(struct tl_attempt){ 0 }, call->function,
					   call->data);
			continue;
		}
		if (i)
			cond_resched();
		tl_user_handler_run(probe, regs, call->function, call->data);
	}
	tl_user_calls_lose(call);
}

void tl_tripwire_tripped(struct pt_regs *regs, u64 address)
{
	struct tl_user_frame *frame = frame_take_own(address, TL_SIGHT_WIRED);
	u64 sp = user_stack_pointer(regs), word;
	bool is_intact, has_returned;

	/* Our own reading of the word would trip it again. */
	tl_tripwire_move(0);
	if (!frame)
		return;
	word = word_read_atomically(regs, address);
	is_intact = frame_has_caller(frame, word);
	has_returned = is_intact && sp > address && instruction_pointer(regs) == word;
	/* Something is looking at the caller, as an unwinder or setjmp() does. */
	if (is_intact && !has_returned && (sp < address || tl_regs_hold(regs, word))) {
		tl_tripwire_move(address);
		tl_user_frame_put(frame);
		return;
	}
	if (has_returned) {
		instruction_pointer_set(regs, frame->caller);
		calls_report(frame->calls, regs, true);
		instruction_pointer_set(regs, word);
	} else if (is_intact) {
		/* The same call may have been made again, after a longjmp(). */
		tl_user_calls_lose(frame->calls);
	}
	tripwire_hand_back(regs, frame->outer);
	tl_user_frame_destroy(frame);
}

/*
 * A signal's handler may leave by longjmp() between a jump and its head. Go has no such thing, but
 * changes registers on the way. A frame that is still wired has not been overwritten, so other code
 * has tail-called this head.
 */
static void head_reach(struct tl_passage *p, bool in_go)
{
	struct tl_user_frame *frame = p->frame;
	bool has_jumped = frame->jump && (in_go || frame->digest == tl_regs_digest(p->regs));

	if (has_jumped || (frame->sight == TL_SIGHT_WIRED && frame->thread == current->pid)) {
		if (has_jumped && frame->jump == TL_WAYPOINT_LOOP)
			p->ignored_by = TL_UPROBE_CALLS;
		else if (has_jumped && frame->jump == TL_WAYPOINT_RELAY)
			p->ignored_by = TL_UPROBE_VARIANT;
		frame->jump = TL_WAYPOINT_NONE;
		return;
	}
	tripwire_restore(p->regs, frame);
	tl_user_frame_abandon(frame);
	p->frame = NULL;
}

void tl_passage_begin(struct tl_passage *p, struct pt_regs *regs, bool is_head, bool in_go)
{
	u64 sp = user_stack_pointer(regs), top = 0;

	*p = (struct tl_passage){ .regs = regs, .slot = tl_user_slot_of(current, sp) };
	if (in_go)
		p->slot.goroutine =
			tl_goroutine_find((struct tl_go_search){ regs, word_peek, regs }, &top);
	if (p->slot.goroutine)
		p->slot.place = top - sp;
	p->frame = tl_user_frame_take(&p->slot);
	if (p->frame && is_head)
		head_reach(p, in_go);
}

static bool frame_ensure(struct tl_passage *p)
{
	if (!p->frame)
		p->frame = tl_user_frame_create(&p->slot);
	return p->frame;
}

void tl_passage_await(struct tl_passage *p, struct tl_return_probe *returns, u64 function)
{
	struct tl_user_call *call = NULL;

	if (frame_ensure(p) && p->frame->count < MOST_CALLS)
		call = tl_user_call_create(returns, function);
	if (!call) {
		atomic64_inc(&returns->unseen);
		return;
	}
	if (returns->entry) {
		call->data[0] = 0;
		tl_user_handler_run(returns->entry, p->regs, function, call->data);
		/* One that did not get to its end has counted the loss. */
		if (!call->data[0]) {
			tl_user_call_release(call);
			return;
		}
	}
	if (!p->frame->count++)
		p->frame->caller = tl_return_address_read(p->regs);
	/* The probes of one function go in the script's order. */
	p->end = p->end ?: &p->frame->calls;
	call->next = *p->end;
	*p->end = call;
	p->end = &call->next;
}

/* The kernel has yet to run the instruction, so the handlers are shown its effect. */
static void frame_return(struct tl_user_frame *frame, struct pt_regs *regs, u32 popped)
{
	u64 ip = instruction_pointer(regs), sp = user_stack_pointer(regs);

	tripwire_restore(regs, frame);
	if (frame_has_caller(frame, tl_return_address_read(regs))) {
		tl_return_perform(regs, frame->caller, popped);
		calls_report(frame->calls, regs, false);
		instruction_pointer_set(regs, ip);
		user_stack_pointer_set(regs, sp);
	}
	tl_user_frame_destroy(frame);
}

/* A goroutine's slot may move away from under a tripwire. */
static void frame_escape(struct tl_user_frame *frame)
{
	u64 before;

	if (frame->thread != current->pid || !tl_tripwire_prepare()) {
		frame->sight = TL_SIGHT_BLIND;
		return;
	}
	before = tripwire_divert(frame->slot.place);
	if (frame->sight != TL_SIGHT_WIRED && frame->sight != TL_SIGHT_SUSPENDED)
		frame->outer = before;
	frame->sight = TL_SIGHT_WIRED;
}

static void frame_announce(struct tl_user_frame *frame, enum tl_waypoint kind,
			   const struct pt_regs *regs)
{
	frame->jump = kind;
	frame->digest = tl_regs_digest(regs);
}

static void jump_note(struct tl_passage *p, enum tl_waypoint kind)
{
	bool always = kind == TL_WAYPOINT_LOOP || kind == TL_WAYPOINT_RELAY;

	if (always ? !frame_ensure(p) : !p->frame || !p->frame->calls)
		return;
	if (kind == TL_WAYPOINT_ESCAPE)
		frame_escape(p->frame);
	else
		frame_announce(p->frame, kind, p->regs);
}

/* The callee's slot is at the top of the stack that it gets. Its locals would cost every hit. */
static noinline void relay_call_note(struct pt_regs *regs)
{
	u64 sp = user_stack_pointer(regs);
	struct tl_passage callee;

	user_stack_pointer_set(regs, tl_callee_stack_pointer(regs));
	tl_passage_begin(&callee, regs, true, false);
	tl_passage_end(&callee, TL_WAYPOINT(0, TL_WAYPOINT_RELAY, TL_JUMP_ALWAYS));
	user_stack_pointer_set(regs, sp);
}

void tl_passage_end(struct tl_passage *p, u64 waypoint)
{
	enum tl_waypoint kind = TL_WAYPOINT_KIND(waypoint);

	if (kind > TL_WAYPOINT_RETURN) {
		if (TL_WAYPOINT_OPERAND(waypoint) == TL_JUMP_CALLS)
			relay_call_note(p->regs);
		else if (tl_jump_is_taken(p->regs, TL_WAYPOINT_OPERAND(waypoint)))
			jump_note(p, kind);
	}
	if (!p->frame)
		return;
	if (kind == TL_WAYPOINT_RETURN)
		frame_return(p->frame, p->regs, TL_WAYPOINT_OPERAND(waypoint));
	else if (p->frame->calls || p->frame->jump)
		tl_user_frame_put(p->frame);
	else
		tl_user_frame_destroy(p->frame);
}
