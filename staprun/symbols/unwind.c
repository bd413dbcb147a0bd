#include "staprun/symbols/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

#include "staprun/symbols/machine.h"

enum rule_kind {
	RULE_FRAME_POINTER, /* nothing describes the code */
	RULE_GUESS,	    /* the same, since its file cannot be read */
	RULE_OFFSETS,	    /* nearly all else */
	RULE_EXPRESSIONS,   /* stubs, signal frames and realigned stacks */
	RULE_OUTERMOST,
};

/* How to get from a spot to its caller. The frame's address is the caller's stack pointer. */
struct rule {
	enum rule_kind kind;
	bool is_signal; /* so the "caller" was interrupted, and has no return address */
	u8 base, saved_count;
	s64 offset; /* of the frame, from the register `base` */
	struct {
		s32 offset; /* from the frame */
		u8 number;
	} saved[TL_SNAPSHOT_REGISTERS];
	Dwarf_Frame *row; /* for RULE_EXPRESSIONS; it refers to the binary's object */
};

enum step {
	STEP_MADE,
	STEP_OUTERMOST,
	STEP_FAILED,
};

/* What libdw says of one register. With no operations it is unchanged, or if `ops` is set, lost. */
struct location {
	Dwarf_Op room[3], *ops;
	size_t count;
};

static bool location_get(Dwarf_Frame *row, int number, struct location *l)
{
	return !dwarf_frame_register(row, number, l->room, &l->ops, &l->count);
}

static bool location_is_offset(const struct location *l)
{
	return l->ops[0].atom == DW_OP_call_frame_cfa &&
	       (l->count == 1 || (l->count == 2 && l->ops[1].atom == DW_OP_plus_uconst));
}

static enum rule_kind rule_compile(struct rule *rule, const struct machine *m)
{
	struct location l;
	Dwarf_Op *frame;
	size_t count;

	dwarf_frame_info(rule->row, NULL, NULL, &rule->is_signal);
	if (!location_get(rule->row, m->ip, &l) || !l.count)
		return RULE_OUTERMOST;
	if (rule->is_signal || dwarf_frame_cfa(rule->row, &frame, &count) || count != 1 ||
	    frame->atom != DW_OP_bregx || frame->number >= TL_SNAPSHOT_REGISTERS)
		return RULE_EXPRESSIONS;
	rule->base = frame->number;
	rule->offset = (s64)frame->number2;
	for (u8 number = 0; number <= m->ip; number++) {
		if (number == m->sp || !location_get(rule->row, number, &l) || !l.count)
			continue;
		if (!location_is_offset(&l))
			return RULE_EXPRESSIONS;
		rule->saved[rule->saved_count].number = number;
		rule->saved[rule->saved_count++].offset = l.count == 2 ? (s32)l.ops[1].number : 0;
	}
	return RULE_OFFSETS;
}

static struct rule by_frame_pointer = { .kind = RULE_FRAME_POINTER };
static struct rule by_guess = { .kind = RULE_GUESS };

static struct rule *rule_create(struct spot *spot, const struct machine *m)
{
	struct binary *binary = spot->binary;
	struct object *object = object_get(binary);
	Dwarf_Frame *row = NULL;
	struct rule *rule;
	u64 address;

	if (object && object_address(object, spot->offset, &address))
		row = object_frame(object, address);
	if (!row) {
		spot->shortage = spot->shortage ?: binary->shortage;
		return object || binary->kind == BINARY_JIT ? &by_frame_pointer : &by_guess;
	}
	rule = quota_alloc(sizeof(*rule));
	if (rule) {
		rule->row = row;
		rule->kind = rule_compile(rule, m);
	} else {
		spot_set_shortage(spot);
	}
	if (!rule || rule->kind != RULE_EXPRESSIONS)
		free(row);
	return rule ?: &by_guess;
}

bool rule_needs_object(const struct rule *rule)
{
	return rule && rule->kind == RULE_EXPRESSIONS;
}

void rule_destroy(struct rule *rule)
{
	if (!rule || rule == &by_frame_pointer || rule == &by_guess)
		return;
	if (rule->kind == RULE_EXPRESSIONS)
		free(rule->row);
	quota_free(rule, sizeof(*rule));
}

/*
 * An epilogue's rules still place a register in the slot that it was popped from, which is below
 * the snapshot. So only the return address has to be readable.
 */
static enum step step_by_offsets(struct machine *m, const struct rule *rule)
{
	u64 frame = m->registers[rule->base] + rule->offset;

	if (frame <= m->registers[m->sp])
		return STEP_FAILED;
	m->registers[m->ip] = 0;
	for (u8 i = 0; i < rule->saved_count; i++)
		machine_read(m, frame + rule->saved[i].offset,
			     &m->registers[rule->saved[i].number]);
	m->registers[m->sp] = frame;
	return m->registers[m->ip] ? STEP_MADE : STEP_FAILED;
}

static void register_recover(const struct machine *m, const struct location *l, u64 frame,
			     u64 *value)
{
	u8 last = l->ops[l->count - 1].atom;
	u64 result;

	if (!machine_evaluate(m, l->ops, l->count, frame, &result))
		return;
	if (last == DW_OP_stack_value || last == DW_OP_regx)
		*value = result;
	else
		machine_read(m, result, value);
}

static enum step step_by_expressions(struct machine *m, const struct rule *rule)
{
	const struct machine callee = *m;
	struct location l;
	Dwarf_Op *ops;
	size_t count;
	u64 frame;

	if (dwarf_frame_cfa(rule->row, &ops, &count) || !machine_evaluate(m, ops, count, 0, &frame))
		return STEP_FAILED;
	m->registers[m->ip] = 0;
	m->registers[m->sp] = frame;
	for (u8 number = 0; number <= m->ip; number++)
		if (location_get(rule->row, number, &l) && l.count)
			register_recover(&callee, &l, frame, &m->registers[number]);
	return m->registers[m->ip] ? STEP_MADE : STEP_FAILED;
}

static enum step step_by_frame_pointer(struct machine *m)
{
	u64 frame = m->registers[m->bp];

	if (!frame)
		return STEP_OUTERMOST;
	if (frame < m->registers[m->sp] || !machine_read(m, frame, &m->registers[m->bp]) ||
	    !machine_read(m, frame + m->word_bytes, &m->registers[m->ip]))
		return STEP_FAILED;
	m->registers[m->sp] = frame + 2ULL * m->word_bytes;
	return m->registers[m->ip] ? STEP_MADE : STEP_OUTERMOST;
}

static enum step step_take(struct machine *m, struct spot *spot)
{
	if (!spot->rule)
		spot->rule = rule_create(spot, m);
	switch (spot->rule->kind) {
	case RULE_OFFSETS:
		return step_by_offsets(m, spot->rule);
	case RULE_EXPRESSIONS:
		return step_by_expressions(m, spot->rule);
	case RULE_FRAME_POINTER:
	case RULE_GUESS:
		return step_by_frame_pointer(m);
	default:
		return STEP_OUTERMOST;
	}
}

size_t snapshot_unwind(const struct tl_snapshot *snapshot, size_t stack_bytes,
		       struct user_frame *frames)
{
	enum step step = STEP_MADE;
	struct machine m;
	size_t count = 0;
	u64 returns = 0;

	machine_init(&m, snapshot, stack_bytes);
	while (step == STEP_MADE && count < UNWIND_MOST_FRAMES - 1) {
		u64 address = m.registers[m.ip];
		struct spot *spot = spot_find(snapshot->space, address - returns);

		/* A return address that is in no code is a wrong guess. */
		if (spot || !count)
			frames[count++] = (struct user_frame){ address, spot, returns };
		if (!spot)
			break;
		step = step_take(&m, spot);
		/* Where the file could not be read, a frame pointer of 0 proves nothing. */
		if (step == STEP_OUTERMOST && spot->rule->kind != RULE_GUESS)
			return count;
		returns = !spot->rule->is_signal;
	}
	frames[count++] = (struct user_frame){ .address = TL_STACK_CUT };
	return count;
}
