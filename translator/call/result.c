/* DWARF does not say where a result is. So the convention has to, or else the instructions. */
#include "translator/call/call.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"
#include "translator/program/route.h"

enum {
	WORD = sizeof(uint64_t)
};

static uint64_t output_set(const struct call *call, enum leaf_kind kind, int index)
{
	return (uint64_t)1 << call->u->arch->convention->output(kind, index);
}

static struct location unknown_convention(const struct call *call)
{
	return location_invalid(
		call->u, "its convention is not C's, and its code does not settle where such "
			 "a result is; register() has the registers");
}

static bool is_in_memory(const struct location *location)
{
	return location->kind == LOCATION_MEMORY && location->space == SPACE_USER;
}

/* The location, if the function has surely left the result there. */
static struct location result_confirm(const struct call *call, struct location location,
				      enum fidelity fidelity)
{
	if (!location_found(&location) || fidelity <= FIDELITY_UNUSED_OMITTED ||
	    (is_in_memory(&location) && address_is_returned(call->function)) ||
	    registers_are_returned(call->function, registers_of(call->u->arch, &location)) ||
	    (fidelity == FIDELITY_PRIVATE && !function_is_called_directly(call->function)))
		return location;
	return location_invalid(call->u,
				"the compiler may have left it out of %s, as no caller is seen to "
				"use all of it; returnval() has the register",
				call->function->symbol->name);
}

static bool is_simple(const struct shape *shape)
{
	return !shape->is_aggregate && shape->size <= WORD;
}

/* If no parameter gives ms_abi away, it may yet return a small struct of floats as an integer. */
static bool follows_rival(const struct call *call, const struct location *usual)
{
	const uint64_t vector = output_set(call, LEAF_VECTOR, 0);

	return registers_of(call->u->arch, usual) == vector &&
	       call->signature.result.size <= WORD &&
	       !registers_are_returned(call->function, vector) &&
	       registers_are_returned(call->function, output_set(call, LEAF_INTEGER, 0));
}

/* Whether ms_abi has the result in the same place. */
static bool rival_agrees(const struct call *call, const struct shape *shape,
			 const struct location *usual)
{
	const struct arch *arch = call->u->arch;

	if (is_simple(shape))
		return true;
	if (registers_of(arch, usual) != output_set(call, LEAF_INTEGER, 0))
		return false;
	if (is_in_memory(usual))
		return shape->by_reference || !arch->convention->rival_copies(shape->size);
	return arch->convention->rival_copies(shape->size);
}

static struct location c_result(const struct call *call, enum fidelity fidelity)
{
	const struct code_point *function = call->function;
	const struct shape *shape = &call->signature.result;
	struct location usual =
		call->u->arch->convention->result(call->u, &call->signature, call->access->regs);
	bool is_gccs = call->compiler.maker == MAKER_GCC;

	if (function_is_unusual(function) && !function_is_microsofts(function))
		return is_simple(shape)
			       ? result_confirm(call, usual, MAX(fidelity, FIDELITY_PRIVATE))
			       : unknown_convention(call);
	/* A static function may return in a vector register what others do in the x87's. */
	if (call->compiler.is_32_bit && usual.type && !function->symbol->is_global)
		fidelity = MAX(fidelity, FIDELITY_PRIVATE);
	if (!call->compiler.is_32_bit && !rival_agrees(call, shape, &usual) &&
	    (function_is_microsofts(function) || (call->is_refuted && fidelity == FIDELITY_EXACT) ||
	     (is_gccs && follows_rival(call, &usual))))
		return unknown_convention(call);
	if (is_gccs && !clone_may_lose_result(function->symbol->name) && !usual.type &&
	    rival_agrees(call, shape, &usual))
		return usual;
	return result_confirm(call, usual, fidelity);
}

static bool leaves_overlap(const struct leaf *a, const struct leaf *b)
{
	return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

/* Each leaf in a register of its own, in the order of their addresses. */
static struct location pair_locate(const struct call *call, const struct shape *shape)
{
	bool is_reversed = shape->leaves[1].offset < shape->leaves[0].offset;
	struct location whole = { 0 };

	for (int i = 0; i < 2; i++) {
		const struct leaf *leaf = &shape->leaves[i ^ is_reversed];
		unsigned number = call->u->arch->convention->output(
			leaf->kind, i && shape->leaves[0].kind == shape->leaves[1].kind);

		pieces_place(call->u, &whole, leaf->offset,
			     register_locate_user(call->u, call->access->regs, number), leaf->size);
	}
	return whole;
}

/* As it is in memory, in one or two general registers. */
static struct location words_locate(const struct call *call, const struct shape *shape)
{
	struct location whole = { 0 };

	for (uint64_t i = 0; i * WORD < shape->size; i++)
		pieces_place(
			call->u, &whole, i * WORD,
			register_locate(call->u, call->access->regs,
					call->u->arch->convention->output(LEAF_INTEGER, (int)i)),
			WORD);
	return pieces_simplify(whole, shape->size);
}

/* Whether it has too many leaves to be taken apart, whichever of an enum's variants they are of. */
static bool is_beyond_pair(const struct shape *shape)
{
	uint64_t offsets = 0;

	for (int i = 0; i < shape->count; i++)
		offsets |= (uint64_t)1 << (shape->leaves[i].offset % 64);
	return __builtin_popcountll(offsets) > 2;
}

/* Whether the function takes the register for a result's address, and no parameter is in that. */
static bool takes_result_address(const struct call *call)
{
	uint64_t input = (uint64_t)1 << call->u->arch->convention->result_input;

	for (int i = 0; i < call->parameters.count; i++) {
		const struct location *location = &call->parameters.items[i]->location;
		const struct shape *shape = call->signature.parameters.items[i];

		if (registers_of(call->u->arch, location) & input)
			return false;
		for (int j = 0; j < shape->count; j++) {
			struct location byte =
				pieces_byte(call->u, *location, shape->leaves[j].offset);

			if (!location_found(&byte))
				return false;
		}
	}
	return registers_are_taken(call->function, input);
}

/*
 * Rust's convention changes with its versions. LLVM can return a value only whole, leaf by leaf or
 * in memory, so this takes the one way that fits the registers that are seen to be returned.
 */
static struct location rust_result(const struct call *call, enum fidelity fidelity)
{
	const struct arch *arch = call->u->arch;
	const struct shape *shape = &call->signature.result;
	const struct leaf *leaves = shape->leaves;
	struct location ways[2];
	int count = 0;

	if (call->compiler.is_32_bit || shape->is_doubtful || shape->is_unaligned)
		return unknown_convention(call);
	if ((shape->size > 2 * (uint64_t)WORD && shape->count > 2) ||
	    (shape->size > WORD && takes_result_address(call) &&
	     address_is_returned(call->function)))
		return result_confirm(call,
				      register_pointee(call->u, call->access->regs,
						       arch->convention->output(LEAF_INTEGER, 0), 0,
						       false),
				      fidelity);
	if (shape->count == 1 && shape->size <= WORD && leaves->kind == LEAF_INTEGER)
		return result_confirm(call, words_locate(call, shape), fidelity);
	if (shape->count == 2 && !shape->has_array && !leaves_overlap(&leaves[0], &leaves[1]) &&
	    MAX(leaves[0].size, leaves[1].size) <= WORD)
		ways[count++] = pair_locate(call, shape);
	else if (shape->size <= 2 * (uint64_t)WORD &&
		 (shape->count == 1 || shape->has_array || is_beyond_pair(shape))) {
		/* As extern "C" has it. */
		ways[count++] =
			arch->convention->result(call->u, &call->signature, call->access->regs);
		ways[count++] = words_locate(call, shape);
	}
	for (int i = 0; i < count; i++)
		if (location_found(&ways[i]) &&
		    registers_are_returned(call->function, registers_of(arch, &ways[i])) &&
		    (shape->size <= WORD ||
		     __builtin_popcountll(registers_of(arch, &ways[i])) == 2))
			return ways[i];
	return unknown_convention(call);
}

static struct location result_locate(const struct call *call)
{
	const struct signature *signature = &call->signature;
	enum fidelity fidelity = function_fidelity(call->function);

	if (!signature->result.count && !signature->result.is_doubtful &&
	    !signature->result.by_reference)
		return (struct location){ .kind = LOCATION_PIECES };
	if (call->compiler.language == LANGUAGE_C)
		return c_result(call, fidelity);
	if (is_simple(&signature->result))
		return result_confirm(
			call,
			call->u->arch->convention->result(call->u, signature, call->access->regs),
			call->compiler.language == LANGUAGE_RUST ? fidelity
								 : MAX(fidelity, FIDELITY_PRIVATE));
	return call->compiler.language == LANGUAGE_RUST ? rust_result(call, fidelity)
							: unknown_convention(call);
}

void call_results(const struct call *call, struct scope_variables *out)
{
	const struct ctype *type = debug_prototype(call->function)->target;
	struct location location;

	if (call->compiler.language == LANGUAGE_GO) {
		go_call_results(call, out);
		return;
	}
	out->result = type;
	if (!type || type->kind == CTYPE_VOID)
		return;
	location = result_locate(call);
	if (location.type && type->kind != CTYPE_FLOAT)
		location = unknown_convention(call);
	scope_add(call->u, out, "return", ROLE_RESULT,
		  location.type ? ctype_renamed(call->u, location.type, type->name) : type,
		  location);
}

bool symbol_may_lose_result(struct unit *u, struct program *program, uint64_t address)
{
	const char *symbol = route_name(u, program, address);

	return symbol && clone_may_lose_result(symbol);
}
