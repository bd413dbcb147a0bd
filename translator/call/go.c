/*
 * Go's DWARF has no places for results as they are returned, and may leave out a parameter that
 * has no name. The size of the arguments, which its table of functions has, tells whether it did.
 */
#include "abi/target.h"
#include "translator/arch/provenance.h"
#include "translator/call/call.h"
#include "translator/dwarf/die.h"

#include <string.h>

/* The one that Go's own table lists, or NULL. A table from before Go 1.18 cannot be read. */
static const struct program_symbol *go_function_at(struct unit *u, struct program *program,
						   uint64_t address, bool *has_table)
{
	*has_table = false;
	array_each(const struct program_symbol, symbol, program_symbols(u, program)) {
		*has_table |= symbol->is_gos;
		if (symbol->is_gos && address - symbol->address < symbol->size)
			return symbol;
	}
	return NULL;
}

/* Only assembly in Go's own packages may ask for its arguments in registers. */
static bool may_choose(const char *name)
{
	static const char *const packages[] = { "runtime", "reflect.", "syscall.", "internal/",
						"hash/" };

	for (unsigned i = 0; i < G_N_ELEMENTS(packages); i++)
		if (g_str_has_prefix(name, packages[i]))
			return true;
	return !strchr(name, '.');
}

/* The linker marks an ABI0 function that has a twin, but only among the ELF file's symbols. */
int go_arguments(struct unit *u, struct program *program, uint64_t address)
{
	const struct program_symbol *symbol;
	bool has_table;

	if (!program->is_go)
		return TL_ARGUMENTS_USUAL;
	symbol = go_function_at(u, program, address, &has_table);
	if (!symbol)
		return has_table ? TL_ARGUMENTS_USUAL : TL_ARGUMENTS_UNKNOWN;
	/* Go's own linker lists cgo's C functions too. */
	if (!symbol->is_assembly && !strchr(symbol->name, '.'))
		return TL_ARGUMENTS_USUAL;
	if (program->is_32_bit || g_str_has_suffix(symbol->name, ".abi0") ||
	    (symbol->is_assembly && !may_choose(symbol->name)))
		return TL_ARGUMENTS_STACK;
	if (symbol->is_assembly && !section_find(program->binary->elf, ".symtab", NULL))
		return TL_ARGUMENTS_UNKNOWN;
	return TL_ARGUMENTS_GO;
}

/* A function that defers has its results listed twice. */
static void parameters_collect(struct call *call, bool wants_results)
{
	die_each_child(die, call->function->die) {
		Dwarf_Attribute attribute;
		bool is_result = false, is_known = false;

		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		dwarf_formflag(dwarf_attr_integrate(&die, DW_AT_variable_parameter, &attribute),
			       &is_result);
		list_each(known, &call->parameters)
			is_known |= !g_strcmp0(known->name, dwarf_diename(&die)) &&
				    g_strcmp0(known->name, "_");
		if (is_result == wants_results && !is_known)
			call_add_parameter(call, &die)->is_result = is_result;
	}
}

/* One place for the whole function may be where the prologue is going to put a register. */
static struct location recorded_locate(const struct call *call, int index, bool has_registers)
{
	Dwarf_Die *die = &call->parameters.items[index]->die;
	const struct shape *shape = call->signature.parameters.items[index];

	if (has_registers && !die_has_list(die) && shape->size && !shape->has_array &&
	    !shape->is_crowded)
		return location_invalid(call->u, NOT_STORED_YET);
	return die_locate(call->function->debug, call->function, call->access, die);
}

void go_call_examine(struct call *call)
{
	const struct arch *arch = call->u->arch;
	bool has_table, is_whole;
	const struct program_symbol *symbol =
		go_function_at(call->u, call->program, call->function->address, &has_table);
	int arguments = go_arguments(call->u, call->program, call->function->address);
	bool has_registers =
		arguments == TL_ARGUMENTS_UNKNOWN
			? strstr(call->compiler.producer, "regabi") &&
				  !g_str_has_suffix(call->function->symbol->name, ".abi0")
			: arguments == TL_ARGUMENTS_GO;
	g_autofree struct location *usual = NULL;
	uint64_t bytes;

	parameters_collect(call, false);
	call->first_result = call->parameters.count;
	parameters_collect(call, true);
	usual = g_new(struct location, call->parameters.count);
	bytes = arch->convention->assign_go(call->u, &call->signature, call->first_result,
					    has_registers, call->access->regs, usual);
	is_whole = symbol && bytes == symbol->argument_bytes;
	for (int i = 0; i < call->first_result; i++) {
		struct location *recorded = &call->parameters.items[i]->location;

		*recorded = recorded_locate(call, i, has_registers);
		call->is_refuted |= places_differ(call->u, call->signature.parameters.items[i],
						  recorded, &usual[i]);
	}
	for (int i = 0; i < call->parameters.count; i++) {
		struct location *location = &call->parameters.items[i]->location;

		if (i < call->first_result ? is_whole && !call->is_refuted
					   : is_whole || !(registers_of(arch, &usual[i]) >>
								   arch->registers->stack &
							   1))
			*location = usual[i];
		else if (i >= call->first_result)
			*location = location_invalid(call->u,
						     "it is on the stack, after a parameter that "
						     "Go's DWARF leaves out");
	}
}

void go_call_results(const struct call *call, struct scope_variables *out)
{
	bool has_several = call->parameters.count > call->first_result + 1;

	for (int i = call->first_result; i < call->parameters.count; i++) {
		struct parameter *result = call->parameters.items[i];
		const struct ctype *type = die_type(call->function->debug, &result->die);

		if (i == call->first_result) {
			out->result = type;
			scope_add(call->u, out, "return", ROLE_RESULT, type, result->location)
				->is_alias = has_several;
		}
		if (result->name)
			scope_add(call->u, out, result->name, ROLE_RESULT, type, result->location)
				->is_alias = !has_several;
	}
}
