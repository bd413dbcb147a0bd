/*
 * What a function can return, found by following each path through it. Only addresses are kept
 * track of, which is enough for an IFUNC's resolver and for __errno_location().
 */
#include "translator/arch/x86_64/decode.h"
#include "translator/program/linkage.h"

enum {
	REGISTERS = 16,
	SPILLS = 4,
	MOST_STEPS = 1 << 15,
	MOST_DEPTH = 3,
	SMALLEST_ADDRESS = 1 << 16,
	NO_PLACE = -1,
};

/* It has no padding, since states are compared as bytes. A value of all zeros is unknown. */
struct state {
	uint64_t at;
	struct result values[REGISTERS + SPILLS];
	struct {
		int32_t base, offset;
	} spills[SPILLS];
};

struct walk {
	const struct program *program;
	uint64_t end; /* of the function, or 0 if that is not known */
	int depth, *steps;
	GArray *pending, *results;
	GHashTable *seen;
};

static GArray *results_find(const struct program *program, uint64_t start, uint64_t end, int depth,
			    int *steps);

static bool decode(const struct program *program, uint64_t address, struct decoded *out)
{
	size_t size;
	const uint8_t *code = linkage_bytes(program, address, &size);

	return code && decode_full(code, size, program->is_32_bit, out);
}

static int register_place(ZydisRegister name)
{
	int number = decode_register(name);

	return number >= 0 && number < REGISTERS ? number : NO_PLACE;
}

static bool is_known(struct result value)
{
	return value.constant || value.slot || value.from_thread_pointer;
}

/* Where the state has a register or a word of the stack, or has room for it if `adds` is set. */
static int place_find(struct state *s, const ZydisDecodedOperand *operand, bool adds)
{
	int base, spare = NO_PLACE;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		return register_place(operand->reg.value);
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.index)
		return NO_PLACE;
	base = register_place(operand->mem.base);
	if (base != SP && base != BP)
		return NO_PLACE;
	for (int i = 0; i < SPILLS; i++) {
		if (!is_known(s->values[REGISTERS + i]))
			spare = i;
		else if (s->spills[i].base == base &&
			 s->spills[i].offset == operand->mem.disp.value)
			return REGISTERS + i;
	}
	if (!adds || spare == NO_PLACE)
		return NO_PLACE;
	s->spills[spare].base = base;
	s->spills[spare].offset = (int32_t)operand->mem.disp.value;
	return REGISTERS + spare;
}

static void place_set(struct state *s, int place, struct result value)
{
	if (place == NO_PLACE)
		return;
	s->values[place] = value;
	for (int i = 0; i < SPILLS; i++)
		if (s->spills[i].base == place)
			s->values[REGISTERS + i] = (struct result){ 0 };
}

static struct result address_get(const struct state *s, const ZydisDecodedOperand *operand)
{
	int base = register_place(operand->mem.base);
	struct result value = { 0 };

	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		value.constant = s->at;
	else if (base != NO_PLACE)
		value = s->values[base];
	if (operand->mem.index || (operand->mem.base && !is_known(value)))
		return (struct result){ 0 };
	value.constant += operand->mem.disp.value;
	return value;
}

static struct result operand_get(const struct walk *w, struct state *s,
				 const ZydisDecodedOperand *operand)
{
	int place = place_find(s, operand, false);
	struct result address;

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return (struct result){ operand->imm.value.u, 0, false };
	if (operand->size != (w->program->is_32_bit ? 32 : 64) &&
	    (place == NO_PLACE || operand->size != 32 || s->values[place].slot))
		return (struct result){ 0 };
	if (place != NO_PLACE)
		return s->values[place];
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return (struct result){ 0 };
	/* The word at the thread pointer is that pointer. */
	if (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
		return (struct result){ .from_thread_pointer = !operand->mem.base &&
							       !operand->mem.index &&
							       !operand->mem.disp.value };
	address = address_get(s, operand);
	return (struct result){ .slot = address.slot || address.from_thread_pointer
						? 0
						: address.constant };
}

static struct result sum_get(struct result a, struct result b)
{
	if (!is_known(a) || !is_known(b) || (a.slot && b.slot) ||
	    (a.from_thread_pointer && b.from_thread_pointer))
		return (struct result){ 0 };
	return (struct result){ a.constant + b.constant, a.slot + b.slot,
				a.from_thread_pointer + b.from_thread_pointer };
}

/* What an instruction leaves in its first operand. */
static struct result outcome_get(const struct walk *w, struct state *s, const struct decoded *d)
{
	const ZydisDecodedOperand *source = &d->operands[1];

	if (d->instruction.mnemonic == ZYDIS_MNEMONIC_LEA)
		return address_get(s, source);
	if (d->instruction.mnemonic == ZYDIS_MNEMONIC_ADD)
		return sum_get(operand_get(w, s, d->operands), operand_get(w, s, source));
	/* A counter would make each turn of a loop another state. */
	if ((d->instruction.mnemonic != ZYDIS_MNEMONIC_MOV &&
	     d->instruction.meta.category != ZYDIS_CATEGORY_CMOV) ||
	    (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && source->imm.value.s >= -1 &&
	     source->imm.value.s < SMALLEST_ADDRESS))
		return (struct result){ 0 };
	return operand_get(w, s, source);
}

static void path_add(struct walk *w, const struct state *s)
{
	if (g_hash_table_add(w->seen, g_bytes_new(s, sizeof(*s))))
		g_array_append_val(w->pending, *s);
}

static void operands_write(const struct walk *w, struct state *s, const struct decoded *d)
{
	struct result outcome = outcome_get(w, s, d);

	for (int i = 0; i < d->instruction.operand_count; i++)
		if (d->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			place_set(s, place_find(s, &d->operands[i], !i && is_known(outcome)),
				  i ? (struct result){ 0 } : outcome);
}

/* 32-bit code learns its own address from a call of a thunk, or of a pop. */
static bool own_address_take(const struct walk *w, struct state *s, uint64_t target)
{
	uint64_t address = s->at;
	struct decoded first;

	if (!w->program->is_32_bit || !decode(w->program, target, &first))
		return false;
	if (target == address && first.instruction.mnemonic == ZYDIS_MNEMONIC_POP)
		s->at += first.instruction.length;
	else if (first.instruction.mnemonic != ZYDIS_MNEMONIC_MOV ||
		 first.operands[1].type != ZYDIS_OPERAND_TYPE_MEMORY ||
		 first.operands[1].mem.base != ZYDIS_REGISTER_ESP ||
		 first.operands[1].mem.disp.value)
		return false;
	place_set(s, place_find(s, first.operands, false), (struct result){ address, 0, false });
	return true;
}

/* A call may not return, and then only the function's end tells that what follows is another. */
static bool call_follow(struct walk *w, struct state *s, uint64_t target)
{
	uint64_t kept = x86_64_convention.kept[w->program->is_32_bit];
	g_autoptr(GArray) results = NULL;

	if (target && own_address_take(w, s, target)) {
		path_add(w, s);
		return true;
	}
	if (!w->end || s->at == w->end)
		return w->end;
	for (int i = 0; i < REGISTERS; i++)
		if (!(kept >> i & 1))
			place_set(s, i, (struct result){ 0 });
	if (target && w->depth < MOST_DEPTH)
		results = results_find(w->program, target, 0, w->depth + 1, w->steps);
	if (!results)
		path_add(w, s);
	array_each(const struct result, result, results) {
		s->values[AX] = *result;
		path_add(w, s);
	}
	return true;
}

static bool result_add(struct walk *w, struct result value)
{
	struct result result = value;

	if (w->program->is_32_bit) {
		result.constant = (uint32_t)result.constant;
		result.slot = (uint32_t)result.slot;
	}
	g_array_append_val(w->results, result);
	return is_known(value);
}

static bool step_take(struct walk *w, struct state s)
{
	ZyanU64 target = 0;
	struct decoded d;

	if (++*w->steps > MOST_STEPS || !decode(w->program, s.at, &d))
		return false;
	if (d.instruction.raw.imm[0].is_relative)
		ZydisCalcAbsoluteAddress(&d.instruction, d.operands, s.at, &target);
	s.at += d.instruction.length;
	switch (d.instruction.meta.category) {
	case ZYDIS_CATEGORY_RET:
		return result_add(w, s.values[AX]);
	case ZYDIS_CATEGORY_CALL:
		return call_follow(w, &s, target);
	case ZYDIS_CATEGORY_COND_BR:
		path_add(w, &s);
		G_GNUC_FALLTHROUGH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		s.at = target;
		path_add(w, &s);
		return target;
	case ZYDIS_CATEGORY_CMOV:
		path_add(w, &s);
		break;
	default:
		break;
	}
	operands_write(w, &s, &d);
	if (d.instruction.mnemonic != ZYDIS_MNEMONIC_UD2)
		path_add(w, &s);
	return true;
}

static GArray *results_find(const struct program *program, uint64_t start, uint64_t end, int depth,
			    int *steps)
{
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct state));
	g_autoptr(GArray) results = g_array_new(false, false, sizeof(struct result));
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							   (GDestroyNotify)g_bytes_unref, NULL);
	struct walk w = { program, end, depth, steps, pending, results, seen };

	path_add(&w, &(struct state){ .at = start });
	while (pending->len) {
		struct state s = g_array_index(pending, struct state, pending->len - 1);

		g_array_set_size(pending, pending->len - 1);
		if (!step_take(&w, s))
			return NULL;
	}
	return results->len ? g_steal_pointer(&results) : NULL;
}

GArray *x86_64_results(const struct program *program, uint64_t address, uint64_t size)
{
	int steps = 0;

	return results_find(program, address, size ? address + size : 0, 0, &steps);
}
