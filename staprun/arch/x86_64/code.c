/* Unwind rules for code that no table describes, such as nearly all of musl. */
#include <Zydis/Zydis.h>
#include <unistd.h>

#include "staprun/arch/x86_64/frame.h"

#define WORD 8
#define CALL_ALIGNMENT 16
#define MOST_INSTRUCTIONS 4096
#define MOST_JUMPS 256
#define WINDOW_BYTES 512

#define SHORTEST_CALL 2
#define LONGEST_CALL 7

/* A number, in terms of what the stack pointer or the frame pointer was at the spot. */
struct value {
	enum {
		UNKNOWN,
		FROM_SP,
		FROM_BP
	} base;
	s64 offset;
};

/* What one way through the code has done so far. */
struct path {
	u64 at;
	struct value sp, bp;
	struct value bp_pushed, bp_before; /* where this path has pushed it, and what it was */
	struct value bp_popped;		   /* or from where it has got its caller's */
	struct value first_call;	   /* the stack pointer there */
};

struct walk {
	int fd;
	ZydisDecoder decoder;
	u8 window[WINDOW_BYTES];
	u64 window_start, window_bytes;
	u64 targets[MOST_JUMPS];
	struct path pending[MOST_JUMPS];
	size_t target_count, pending_count;
};

struct decoded {
	ZydisDecodedInstruction is;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool walk_decode(struct walk *w, u64 at, struct decoded *d)
{
	if (at < w->window_start ||
	    at + ZYDIS_MAX_INSTRUCTION_LENGTH > w->window_start + w->window_bytes) {
		ssize_t got = pread(w->fd, w->window, sizeof(w->window), (off_t)at);

		w->window_start = at;
		w->window_bytes = got < 0 ? 0 : got;
	}
	at -= w->window_start;
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&w->decoder, w->window + at,
						   w->window_bytes - at, &d->is, d->operands));
}

static bool walk_follows_call(struct walk *w, u64 at)
{
	struct decoded d;

	for (u8 length = LONGEST_CALL; length >= SHORTEST_CALL; length--)
		if (walk_decode(w, at - length, &d) && d.is.length == length &&
		    d.is.mnemonic == ZYDIS_MNEMONIC_CALL)
			return true;
	return false;
}

static void walk_add(struct walk *w, struct path path, u64 target)
{
	for (size_t i = 0; i < w->target_count; i++)
		if (w->targets[i] == target)
			return;
	if (w->target_count == MOST_JUMPS)
		return;
	path.at = w->targets[w->target_count++] = target;
	w->pending[w->pending_count++] = path;
}

static struct value *path_register(struct path *p, ZydisRegister name)
{
	name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	if (name == ZYDIS_REGISTER_RSP)
		return &p->sp;
	return name == ZYDIS_REGISTER_RBP ? &p->bp : NULL;
}

static struct value value_of(struct path *p, ZydisRegister name, s64 more)
{
	const struct value *value = path_register(p, name);

	return value ? (struct value){ value->base, value->offset + more } : (struct value){ 0 };
}

static void path_pop_bp(struct path *p)
{
	if (p->bp_pushed.base && p->bp_pushed.base == p->sp.base &&
	    p->bp_pushed.offset == p->sp.offset) {
		p->bp = p->bp_before;
	} else {
		p->bp = (struct value){ 0 };
		p->bp_popped = p->sp;
	}
	p->sp.offset += WORD;
}

/* What the instruction leaves in its first operand, which is one of the two registers. */
static struct value result_find(struct path *p, const struct decoded *d)
{
	const ZydisDecodedOperand *to = &d->operands[0], *from = &d->operands[1];
	ZydisMnemonic mnemonic = to->size == 64 ? d->is.mnemonic : ZYDIS_MNEMONIC_INVALID;

	if (mnemonic == ZYDIS_MNEMONIC_ADD && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return value_of(p, to->reg.value, from->imm.value.s);
	if (mnemonic == ZYDIS_MNEMONIC_SUB && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return value_of(p, to->reg.value, -from->imm.value.s);
	if (mnemonic == ZYDIS_MNEMONIC_MOV && from->type == ZYDIS_OPERAND_TYPE_REGISTER)
		return value_of(p, from->reg.value, 0);
	if (mnemonic == ZYDIS_MNEMONIC_LEA && !from->mem.index)
		return value_of(p, from->mem.base, from->mem.disp.value);
	return (struct value){ 0 };
}

static void path_apply(struct path *p, const struct decoded *d)
{
	const ZydisDecodedOperand *first = d->operands;
	bool of_bp = d->is.operand_count && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		     first->reg.value == ZYDIS_REGISTER_RBP;

	if (d->is.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
		p->sp = p->bp;
		path_pop_bp(p);
	} else if (d->is.mnemonic == ZYDIS_MNEMONIC_POP && of_bp) {
		path_pop_bp(p);
	} else if (d->is.mnemonic == ZYDIS_MNEMONIC_POP) {
		p->sp.offset += WORD;
	} else if (d->is.mnemonic == ZYDIS_MNEMONIC_PUSH) {
		p->sp.offset -= WORD;
		if (of_bp && !p->bp_pushed.base) {
			p->bp_pushed = p->sp;
			p->bp_before = p->bp;
		}
	} else {
		for (const ZydisDecodedOperand *o = first; o < first + d->is.operand_count; o++)
			if (o->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			    o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
			    path_register(p, o->reg.value))
				*path_register(p, o->reg.value) =
					o == first ? result_find(p, d) : (struct value){ 0 };
	}
}

/* A jump through a fixed pointer is a tail call. One through a register may be a switch. */
static bool instruction_leaves(const struct decoded *d)
{
	return d->is.mnemonic == ZYDIS_MNEMONIC_RET ||
	       (d->is.mnemonic == ZYDIS_MNEMONIC_JMP &&
		d->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		d->operands[0].mem.base == ZYDIS_REGISTER_RIP);
}

/* False if the path ends at this instruction. Where it may go instead is added to the walk. */
static bool path_go_on(struct walk *w, struct path *p, const struct decoded *d)
{
	ZydisInstructionCategory category = d->is.meta.category;

	if (category == ZYDIS_CATEGORY_CALL) {
		if (!p->first_call.base)
			p->first_call = p->sp;
		return p->first_call.base != p->sp.base ||
		       (p->first_call.offset - p->sp.offset) % CALL_ALIGNMENT == 0;
	}
	if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) {
		if (d->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			walk_add(w, *p, p->at + d->operands[0].imm.value.s);
		return category == ZYDIS_CATEGORY_COND_BR;
	}
	path_apply(p, d);
	return category != ZYDIS_CATEGORY_INTERRUPT && d->is.mnemonic != ZYDIS_MNEMONIC_HLT &&
	       d->is.mnemonic != ZYDIS_MNEMONIC_UD2;
}

/*
 * After a call that does not return comes another function, whose frame would seem to end one word
 * above the stack pointer at that call. A true one ends at a multiple of 16 bytes.
 */
static bool path_end(const struct path *p, struct rule *rule, const struct machine *m)
{
	s64 frame = p->sp.offset + WORD;

	if (!p->sp.base || frame <= 0 ||
	    (p->first_call.base == p->sp.base && (frame - p->first_call.offset) % CALL_ALIGNMENT))
		return false;
	rule_set_frame(rule, m, p->sp.base == FROM_SP ? m->sp : m->bp, frame);
	if (p->bp_popped.base == p->sp.base)
		rule_save(rule, m->bp, p->bp_popped.offset - frame);
	return true;
}

/* In 32-bit code a call may take arguments off the stack, and need not be aligned. */
bool arch_rule_of_code(struct rule *rule, int fd, u64 offset, const struct machine *m, bool returns)
{
	struct path p = { .sp.base = FROM_SP, .bp.base = FROM_BP };
	static struct walk w;
	bool is_going = false;
	struct decoded d;

	if (m->word_bytes != WORD)
		return false;
	w.fd = fd;
	w.window_bytes = w.target_count = w.pending_count = 0;
	ZydisDecoderInit(&w.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (returns && !walk_follows_call(&w, offset + 1))
		return false;
	if (returns)
		p.first_call = p.sp;
	walk_add(&w, p, offset + returns);
	for (int i = 0; i < MOST_INSTRUCTIONS && (is_going || w.pending_count); i++) {
		if (!is_going)
			p = w.pending[--w.pending_count];
		is_going = walk_decode(&w, p.at, &d);
		if (!is_going)
			continue;
		if (instruction_leaves(&d) && path_end(&p, rule, m))
			return true;
		p.at += d.is.length;
		is_going = !instruction_leaves(&d) && path_go_on(&w, &p, &d);
	}
	return false;
}
