/*
 * A compiler that sees all calls of a function may drop a result that none of them uses, and leaves
 * no note of it. But it neither reads a register that holds nothing, nor works one out for nothing.
 */
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"

enum {
	MOST_STEPS = 400,
	MOST_DEPTH = 3, /* of calls that are followed */
	MOST_CALLERS = 64,
};

struct code {
	struct debug *debug;
	const struct debug_symbol *symbol;
	const char *bytes; /* or NULL */
	bool is_32_bit;
};

/* A call of a function's first instruction, or a jump there. */
struct call_site {
	uint64_t target, address;
};

static struct code code_of(struct debug *debug, const struct debug_symbol *symbol)
{
	Dwarf_Addr bias;

	return (struct code){ debug, symbol,
			      symbol ? debug_code(debug, symbol->address, symbol->size) : NULL,
			      gelf_getclass(dwfl_module_getelf(debug->module, &bias)) ==
				      ELFCLASS32 };
}

static bool code_holds(const struct code *code, uint64_t address)
{
	return code->bytes && address - code->symbol->address < code->symbol->size;
}

static struct instruction instruction_at(const struct code *code, uint64_t address)
{
	uint64_t offset = address - code->symbol->address;

	return code->debug->arch->code->decode(code->bytes + offset, code->symbol->size - offset,
					       address, code->is_32_bit);
}

static struct register_use use_at(const struct code *code, uint64_t address, int number)
{
	uint64_t offset = address - code->symbol->address;

	return code->debug->arch->code->register_use(
		code->bytes + offset, code->symbol->size - offset, code->is_32_bit, number);
}

static void calls_add(const struct code *code, GArray *calls)
{
	struct instruction instruction;

	for (uint64_t at = code->symbol->address; code_holds(code, at); at += instruction.length) {
		struct call_site call = { .address = at };
		const struct debug_symbol *callee;

		instruction = instruction_at(code, at);
		call.target = instruction.callee ? instruction.callee : instruction.target;
		callee = call.target ? debug_symbol_at(code->debug, call.target) : NULL;
		if (callee && callee->address == call.target && !code_holds(code, call.target))
			g_array_append_val(calls, call);
	}
}

static const struct call_site *calls_find(struct debug *debug, uint64_t target, unsigned *count)
{
	unsigned first;

	if (!debug->calls) {
		debug->calls = arena_vector(debug->types.unit->arena, sizeof(struct call_site));
		for (unsigned i = 0; i < debug->symbols->len; i++) {
			const struct debug_symbol *symbol =
				&g_array_index(debug->symbols, struct debug_symbol, i);
			struct code code = code_of(debug, symbol);

			if (symbol->is_function && (!i || symbol[-1].address != symbol->address))
				calls_add(&code, debug->calls);
		}
		g_array_sort(debug->calls, address_compare);
	}
	first = array_search(debug->calls, target);
	*count = array_search(debug->calls, target + 1) - first;
	return *count ? &g_array_index(debug->calls, struct call_site, first) : NULL;
}

bool function_is_called_directly(const struct code_point *function)
{
	unsigned count;

	return !code_of(function->debug, function->symbol).bytes ||
	       calls_find(function->debug, function->symbol->address, &count);
}

enum use {
	USE_NONE,
	USE_POSSIBLE,
	USE_CERTAIN,
};

/* Of what a register holds at an address, on any path from there. */
static enum use use_find(const struct code *code, uint64_t start, int number, bool calls_may_use)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	uint64_t pending[MOST_STEPS + 1] = { start };
	bool is_possible = false;
	int count = 1;

	while (count && g_hash_table_size(seen) < MOST_STEPS) {
		uint64_t at = pending[--count];
		struct instruction instruction;
		struct register_use use;

		is_possible |= !code_holds(code, at);
		if (!code_holds(code, at) || !g_hash_table_add(seen, GSIZE_TO_POINTER(at)))
			continue;
		instruction = instruction_at(code, at);
		use = use_at(code, at, number);
		if (use.needs)
			return USE_CERTAIN;
		is_possible |= (use.reads && !use.writes) ||
			       (instruction.kind == INSTRUCTION_CALL && calls_may_use) ||
			       instruction.kind == INSTRUCTION_INDIRECT;
		if (use.writes)
			continue;
		if (instruction.kind == INSTRUCTION_BRANCH || instruction.kind == INSTRUCTION_JUMP)
			pending[count++] = instruction.target;
		if (instruction.kind == INSTRUCTION_BRANCH ||
		    instruction.kind == INSTRUCTION_PLAIN ||
		    instruction.kind == INSTRUCTION_PADDING)
			pending[count++] = at + instruction.length;
	}
	return is_possible || count ? USE_POSSIBLE : USE_NONE;
}

static bool is_needed(const struct code *code, uint64_t start, int number)
{
	return use_find(code, start, number, true) == USE_CERTAIN;
}

/* A function that ends with a jump to another leaves the question to its own callers. */
static bool callers_need(struct debug *debug, uint64_t function, int number, int depth, int *budget)
{
	unsigned count;
	const struct call_site *calls = calls_find(debug, function, &count);

	for (unsigned i = 0; i < count && (*budget)-- > 0; i++) {
		struct code caller = code_of(debug, debug_symbol_at(debug, calls[i].address));
		struct instruction call;

		if (!code_holds(&caller, calls[i].address))
			continue;
		call = instruction_at(&caller, calls[i].address);
		if (call.kind == INSTRUCTION_CALL
			    ? is_needed(&caller, calls[i].address + call.length, number)
			    : depth && callers_need(debug, caller.symbol->address, number,
						    depth - 1, budget))
			return true;
	}
	return false;
}

/* Gcc keeps a value in a register across the call of a function that it knows to spare it. */
static bool is_overwritten(const struct code *code, int number, int depth, int *budget)
{
	struct instruction instruction;

	for (uint64_t at = code->symbol->address; code_holds(code, at); at += instruction.length) {
		struct code callee;

		instruction = instruction_at(code, at);
		if (use_at(code, at, number).writes)
			return true;
		if ((instruction.kind != INSTRUCTION_CALL &&
		     instruction.kind != INSTRUCTION_JUMP) ||
		    code_holds(code, instruction.target))
			continue;
		callee = code_of(code->debug,
				 debug_symbol_at(code->debug, instruction.callee
								      ? instruction.callee
								      : instruction.target));
		if (!callee.symbol || (depth && (*budget)-- > 0 &&
				       is_overwritten(&callee, number, depth - 1, budget)))
			return true;
	}
	return false;
}

/* Whether the code from here returns without looking at the register. */
static bool leads_to_return(const struct code *code, uint64_t at, int number)
{
	for (int steps = 0; steps < MOST_STEPS && code_holds(code, at); steps++) {
		struct instruction instruction = instruction_at(code, at);

		if (use_at(code, at, number).touches)
			return false;
		if (instruction.kind == INSTRUCTION_JUMP)
			at = instruction.target;
		else if (instruction.kind == INSTRUCTION_PLAIN ||
			 instruction.kind == INSTRUCTION_PADDING)
			at += instruction.length;
		else
			return instruction.kind == INSTRUCTION_RETURN;
	}
	return false;
}

/* An operand of inline assembly can look like this, so it is not proof of a number in C. */
static bool is_set_for_return(const struct code *code, int number)
{
	unsigned length;

	for (uint64_t at = code->symbol->address; code_holds(code, at); at += length) {
		struct register_use use = use_at(code, at, number);

		length = instruction_at(code, at).length;
		if (use.is_move && leads_to_return(code, at + length, number))
			return true;
	}
	return false;
}

bool registers_are_taken(const struct code_point *function, uint64_t set)
{
	struct code code = code_of(function->debug, function->symbol);

	for (int number = 0; set >> number; number++)
		if (set >> number & 1 && !is_needed(&code, function->address, number))
			return false;
	return true;
}

static bool is_returned(const struct code *code, int number, struct compiler compiler)
{
	int callers = MOST_CALLERS, callees = MOST_CALLERS;

	return (compiler.language == LANGUAGE_RUST && is_set_for_return(code, number)) ||
	       (callers_need(code->debug, code->symbol->address, number, MOST_DEPTH, &callers) &&
		(compiler.maker != MAKER_GCC ||
		 is_overwritten(code, number, MOST_DEPTH, &callees)));
}

bool registers_are_returned(const struct code_point *function, uint64_t set)
{
	struct code code = code_of(function->debug, function->symbol);

	for (int number = 0; set >> number; number++)
		if (set >> number & 1 && !is_returned(&code, number, function->compiler))
			return false;
	return true;
}

bool address_is_returned(const struct code_point *function)
{
	struct code code = code_of(function->debug, function->symbol);

	return is_set_for_return(&code,
				 (int)function->debug->arch->convention->output(LEAF_INTEGER, 0));
}

bool register_is_ignored(const struct code_point *point, int number, bool calls_may_use)
{
	struct code code = code_of(point->debug, point->symbol);

	return use_find(&code, point->symbol->address, number, calls_may_use) == USE_NONE;
}

int register_writes(const struct code_point *point, int number)
{
	struct code code = code_of(point->debug, point->symbol);
	bool is_kept = point->debug->arch->convention->kept[code.is_32_bit] >> number & 1;
	struct instruction instruction;
	int count = 0;

	for (uint64_t at = point->symbol->address; code_holds(&code, at) && at < point->address;
	     at += instruction.length) {
		instruction = instruction_at(&code, at);
		count += use_at(&code, at, number).writes ||
			 (instruction.kind == INSTRUCTION_CALL && !is_kept);
	}
	return count;
}

bool callers_all(const struct code_point *function, caller_test_fn *test, const void *data)
{
	unsigned count;
	const struct call_site *calls =
		calls_find(function->debug, function->symbol->address, &count);

	for (unsigned i = 0; i < MIN(count, MOST_CALLERS); i++) {
		struct code caller = code_of(function->debug,
					     debug_symbol_at(function->debug, calls[i].address));
		struct code_point start = { .debug = function->debug, .symbol = caller.symbol };
		struct instruction instruction;

		if (!code_holds(&caller, calls[i].address) ||
		    instruction_at(&caller, calls[i].address).kind != INSTRUCTION_CALL)
			continue;
		start.address = caller.symbol->address;
		for (uint64_t at = start.address; at < calls[i].address; at += instruction.length) {
			instruction = instruction_at(&caller, at);
			if (instruction.kind >= INSTRUCTION_CALL)
				start.address = at + instruction.length;
		}
		if (!test(&start, calls[i].address, data))
			return false;
	}
	return true;
}
