#include "staprun/symbols/unwind/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

#include "staprun/arch/arch.h"
#include "staprun/symbols/unwind/go.h"

enum step {
	STEP_MADE,
	STEP_AGAIN, /* the address was not that of a return */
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
		rule_save(rule, number, l.count == 2 ? (s64)l.ops[1].number : 0);
	}
	return RULE_OFFSETS;
}

static struct rule by_frame_pointer = { .kind = RULE_FRAME_POINTER };
static struct rule by_guess = { .kind = RULE_GUESS };

/* Go's table comes before its DWARF, which does not tell where a stack ends. */
static bool rule_find(struct rule *rule, struct object *object, u64 offset, const struct machine *m,
		      bool returns)
{
	Dwarf_Frame *row;
	u64 address;

	if (!object_address(object, offset, &address))
		return false;
	if (arch_rule_of_signal(rule, object->fd, offset, m,
				object_function_start(object, address) == address) ||
	    rule_of_go(rule, object, address, m))
		return true;
	row = rule->row = object_frame(object, address);
	if (!row)
		return arch_rule_of_code(rule, object->fd, offset, m, returns) &&
		       binary_confirm(object->binary, object->fd);
	rule->kind = rule_compile(rule, m);
	if (rule->kind == RULE_EXPRESSIONS)
		object->before_unload = spots_leave_object;
	else
		free(row);
	return true;
}

static __attribute__((__noinline__)) struct rule *rule_create(struct spot *spot,
							      const struct machine *m, bool returns)
{
	struct binary *binary = spot->binary;
	struct object *object = object_get(binary);
	struct rule found = { 0 }, *rule;

	if (!object || !rule_find(&found, object, spot->offset, m, returns)) {
		spot->shortage = spot->shortage ?: binary->shortage;
		return object || binary->kind == BINARY_JIT ? &by_frame_pointer : &by_guess;
	}
	rule = quota_alloc(sizeof(*rule));
	if (rule)
		return memcpy(rule, &found, sizeof(*rule));
	spot_set_shortage(spot);
	if (found.kind == RULE_EXPRESSIONS)
		free(found.row);
	return &by_guess;
}

bool rule_needs_object(const struct rule *rule)
{
	return rule && rule->kind == RULE_EXPRESSIONS;
}

bool rule_is_trampoline(const struct rule *rule)
{
	return rule && rule->kind == RULE_SIGNAL;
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
static void saved_read_each(struct machine *m, const struct rule *rule, u64 frame)
{
	m->registers[m->ip] = 0;
	for (u8 i = 0; i < rule->saved_count; i++)
		machine_read(m, frame + rule->saved[i].offset,
			     &m->registers[rule->saved[i].number]);
}

static inline enum step step_by_offsets(struct machine *m, const struct rule *rule)
{
	u64 frame = m->registers[rule->base] + rule->offset, at = frame - m->stack_start;

	if (frame <= m->registers[m->sp])
		return STEP_FAILED;
	if (m->word_bytes == sizeof(u64) && at >= rule->depth && at <= m->stack_bytes) {
		const u8 *copy = m->stack + at;

		for (size_t i = rule->saved_count; i--;)
			memcpy(&m->registers[rule->saved[i].number], copy + rule->saved[i].offset,
			       sizeof(u64));
	} else {
		saved_read_each(m, rule, frame);
	}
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

static __attribute__((__noinline__)) enum step step_by_other(struct machine *m,
							     const struct rule *rule, bool returns)
{
	switch (rule->kind == RULE_GO ? go_rule_choose(rule, m, returns) : rule->kind) {
	case RULE_BEFORE_SIGNAL:
		return returns ? STEP_AGAIN : step_by_offsets(m, rule);
	case RULE_OFFSETS:
		return step_by_offsets(m, rule);
	case RULE_EXPRESSIONS:
		return step_by_expressions(m, rule);
	case RULE_SIGNAL:
		return arch_leave_signal(m, m->registers[m->sp] + rule->offset) ? STEP_MADE
										: STEP_FAILED;
	case RULE_FRAME_POINTER:
	case RULE_GUESS:
		return step_by_frame_pointer(m);
	case RULE_GO:
		return STEP_MADE;
	case RULE_OUTERMOST:
		return STEP_OUTERMOST;
	default:
		return STEP_FAILED;
	}
}

static enum step step_take(struct machine *m, struct spot *spot, bool returns)
{
	if (!spot->rule)
		spot->rule = rule_create(spot, m, returns);
	return spot->rule->kind == RULE_OFFSETS ? step_by_offsets(m, spot->rule)
						: step_by_other(m, spot->rule, returns);
}

void snapshot_unwind(const struct tl_snapshot *snapshot, size_t stack_bytes, struct unwound *out)
{
	struct user_frame *frames = out->frames;
	struct machine m;
	size_t count = 0;
	u64 returns = 0;

	machine_init(&m, snapshot, stack_bytes);
	while (count < UNWIND_MOST_FRAMES - 1) {
		u64 address = m.registers[m.ip];
		struct spot *spot = spot_find(snapshot->space, address - returns);
		enum step step;

		out->bottoms[count] = m.registers[m.sp];
		/* A return address that is in no code is a wrong guess. */
		if (spot || !count)
			frames[count++] = (struct user_frame){ address, spot, returns };
		if (!spot)
			break;
		step = step_take(&m, spot, returns);
		if (step == STEP_MADE) {
			returns = !spot->rule->is_signal;
		} else if (step == STEP_AGAIN) {
			returns = 0;
			count--;
		} else if (step == STEP_OUTERMOST && spot->rule->kind != RULE_GUESS) {
			out->count = count;
			return;
		} else {
			/* Where the file could not be read, a frame pointer of 0 proves nothing. */
			break;
		}
	}
	frames[count] = (struct user_frame){ .address = TL_STACK_CUT };
	out->count = count + 1;
}
