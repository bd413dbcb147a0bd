#include "staprun/symbols/unwind/go.h"

#include "core/bytes.h"
#include "staprun/arch/arch.h"

enum go_role {
	GO_PLAIN,
	GO_INJECTED, /* a signal's handler made it look as if it had been called */
	GO_TOP,
	GO_BORROWS,   /* goes to the thread's stack and comes back */
	GO_GROWS,     /* the same, from a prologue */
	GO_LEAVES,    /* goes there for good */
	GO_SCHEDULES, /* the thread's goroutine is no longer the one that it came from */
	GO_CALLS_BACK,
	GO_JUMPS,
};

static enum go_role role_find(const struct go_frame *frame)
{
	static const struct {
		const char *name;
		bool sets_sp; /* which a wrapper of the same name does not */
		enum go_role role;
	} known[] = {
		{ "runtime.asyncPreempt", false, GO_INJECTED },
		{ "runtime.sigpanic", false, GO_INJECTED },
		{ "runtime.schedule", false, GO_SCHEDULES },
		{ "runtime.sigtramp", false, GO_PLAIN },
		{ "runtime.morestack", true, GO_GROWS },
		{ "runtime.mcall", true, GO_LEAVES },
		{ "runtime.cgocallback", true, GO_CALLS_BACK },
		{ "gogo", true, GO_JUMPS },
	};

	for (size_t i = 0; i < TL_COUNT_OF(known); i++)
		if (!strcmp(frame->name, known[i].name) && frame->sets_sp >= known[i].sets_sp)
			return known[i].role;
	if (frame->is_top)
		return GO_TOP;
	return frame->sets_sp ? GO_BORROWS : GO_PLAIN;
}

static bool machine_has_frame_pointers(const struct machine *m)
{
	return m->word_bytes == sizeof(u64);
}

bool rule_of_go(struct rule *rule, struct object *object, u64 address, const struct machine *m)
{
	struct go_frame frame;

	if (!go_table_frame(object_go_table(object), address, &frame))
		return false;
	arch_rule_of_go(rule, m, frame.bytes, frame.bytes > 0 && machine_has_frame_pointers(m));
	rule->go_role = role_find(&frame);
	/* A callback's frame leads to where the goroutine was saved, which follows no call. */
	rule->is_signal = rule->go_role == GO_INJECTED || rule->go_role == GO_CALLS_BACK;
	if (rule->go_role > GO_INJECTED)
		rule->kind = RULE_GO;
	return true;
}

/*
 * The function has set the stack pointer, unless it is at its start or its end. Where it has a
 * frame, the frame pointer is still that frame's.
 */
static enum rule_kind borrower_choose(const struct rule *rule, struct machine *m, bool returns)
{
	bool has_left = tl_bounds_hold(m->goroutine.stack, m->registers[m->bp]);

	if (rule->offset > m->word_bytes) {
		if (has_left)
			m->registers[m->sp] = m->registers[m->bp];
		return machine_has_frame_pointers(m) && m->registers[m->bp] ? RULE_FRAME_POINTER
									    : RULE_NONE;
	}
	if (has_left)
		m->registers[m->sp] = m->goroutine.sp;
	return has_left || !returns ? RULE_OFFSETS : RULE_NONE;
}

enum rule_kind go_rule_choose(const struct rule *rule, struct machine *m, bool returns)
{
	u64 bp = m->registers[m->bp];

	if (rule->go_role == GO_TOP)
		return RULE_OUTERMOST;
	if (rule->go_role == GO_JUMPS)
		return RULE_NONE;
	if (rule->go_role == GO_SCHEDULES) {
		m->goroutine = (struct tl_goroutine){ 0 };
		return RULE_OFFSETS;
	}
	if (tl_bounds_hold(m->goroutine.stack, m->registers[m->sp]))
		return RULE_OFFSETS;
	if (rule->go_role == GO_LEAVES)
		return returns || !bp || tl_bounds_hold(m->goroutine.stack, bp) ? RULE_OUTERMOST
										: RULE_NONE;
	if (rule->go_role != GO_GROWS)
		return borrower_choose(rule, m, returns);
	if (!m->goroutine.sp)
		return returns ? RULE_OUTERMOST : RULE_NONE;
	/* The return address is not copied to the new stack. */
	m->registers[m->sp] = m->goroutine.sp;
	m->registers[m->ip] = m->goroutine.ip;
	return RULE_GO;
}
