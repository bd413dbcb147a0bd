#include "translator/dwarf/compiler.h"

#include "translator/dwarf/die.h"

#include <string.h>

static bool language_is_c(int language)
{
	/* The last three are C++17, C++20 and C17, which older headers have no names for. */
	static const int known[] = { DW_LANG_C89,
				     DW_LANG_C,
				     DW_LANG_C99,
				     DW_LANG_C11,
				     DW_LANG_C_plus_plus,
				     DW_LANG_C_plus_plus_03,
				     DW_LANG_C_plus_plus_11,
				     DW_LANG_C_plus_plus_14,
				     0x2a,
				     0x2b,
				     0x2c };

	for (unsigned i = 0; i < G_N_ELEMENTS(known); i++)
		if (known[i] == language)
			return true;
	return false;
}

struct compiler die_compiler(Dwarf_Die *die)
{
	struct compiler compiler = { 0 };
	Dwarf_Attribute attribute;
	uint8_t size = 0;
	Dwarf_Die unit;
	int language = dwarf_srclang(dwarf_diecu(die, &unit, &size, NULL));

	compiler.producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "";
	compiler.is_32_bit = size == sizeof(uint32_t);
	if (g_str_has_prefix(compiler.producer, "GNU "))
		compiler.maker = MAKER_GCC;
	else if (language == DW_LANG_Go)
		compiler.maker = MAKER_GO;
	/* Other languages' compilers may call theirs C. */
	if (compiler.maker == MAKER_GO)
		compiler.language = LANGUAGE_GO;
	else if (language == DW_LANG_Rust)
		compiler.language = LANGUAGE_RUST;
	else if (language_is_c(language) &&
		 (compiler.maker == MAKER_GCC || strstr(compiler.producer, "clang")))
		compiler.language = LANGUAGE_C;
	return compiler;
}

/* The linker gives static functions these endings only to tell them apart. */
static bool is_clone(const char *symbol)
{
	static const char *const harmless[] = { ".lto_priv.", ".llvm.", ".__uniq.", ".localalias" };

	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		unsigned i = 0;

		while (i < G_N_ELEMENTS(harmless) && !g_str_has_prefix(dot, harmless[i]))
			i++;
		if (i == G_N_ELEMENTS(harmless) && !g_ascii_isdigit(dot[1]))
			return true;
	}
	return false;
}

/* Gcc lists its options, unless it is told not to. */
static bool options_are_plain(const char *producer)
{
	const char *level = g_strrstr(producer, " -O");

	return level ? level[strlen(" -O")] == '0' : !!strstr(producer, " -");
}

/* Clang describes the calls of an optimized function, if the version of DWARF lets it. */
bool function_is_plain(const struct code_point *function)
{
	struct compiler compiler = function->compiler;
	Dwarf_Half version = 0;
	Dwarf_Die unit;

	if (compiler.maker == MAKER_GCC)
		return options_are_plain(compiler.producer);
	dwarf_cu_die(function->die->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL);
	return compiler.maker == MAKER_LLVM && compiler.language == LANGUAGE_C && version >= 4 &&
	       !function->inlined && !dwarf_hasattr(function->die, DW_AT_call_all_calls) &&
	       !dwarf_hasattr(function->die, DW_AT_GNU_all_call_sites);
}

enum fidelity function_fidelity(const struct code_point *function)
{
	/* Rust's mangled names have dots of their own. */
	if (die_number(function->die, DW_AT_calling_convention, 0) == DW_CC_nocall ||
	    (function->compiler.language != LANGUAGE_RUST && is_clone(function->symbol->name)))
		return FIDELITY_ALTERED;
	if (function->compiler.maker == MAKER_GCC || function_is_plain(function))
		return FIDELITY_EXACT;
	/* LTO makes a function private without a change to its DWARF. */
	return function->symbol->is_global && debug_is_external(function) ? FIDELITY_UNUSED_OMITTED
									  : FIDELITY_PRIVATE;
}

bool point_starts_function(const struct code_point *point)
{
	return point->address == point->symbol->address &&
	       (!symbol_fragment(point->symbol->name) || point->compiler.language == LANGUAGE_GO);
}

bool clone_may_lose_result(const char *symbol)
{
	return strstr(symbol, ".isra") || strstr(symbol, ".part");
}

bool function_is_unusual(const struct code_point *function)
{
	return die_number(function->die, DW_AT_calling_convention, DW_CC_normal) > DW_CC_nocall;
}

bool function_is_microsofts(const struct code_point *function)
{
	const uint64_t llvm_win64 = 0xc1;

	return die_number(function->die, DW_AT_calling_convention, 0) == llvm_win64;
}

/* Gcc marks no end of a prologue, but the second row of a function's lines is there. */
uint64_t function_body(const struct code_point *function)
{
	uint64_t end = function->address + function->symbol->size;
	Dwarf_Die unit = unit_lines(*dwarf_diecu(function->die, &unit, NULL, NULL));
	bool is_gccs = function->compiler.maker == MAKER_GCC;
	Dwarf_Lines *rows;
	size_t count;
	int seen = 0;

	if (dwarf_getsrclines(&unit, &rows, &count))
		return function->address;
	for (size_t i = row_search(rows, count, function->address);
	     i < count && row_address(rows, i) < end; i++) {
		bool is_marked = false, is_last = false;

		dwarf_lineprologueend(dwarf_onesrcline(rows, i), &is_marked);
		dwarf_lineendsequence(dwarf_onesrcline(rows, i), &is_last);
		if (!is_last && (is_marked || (is_gccs && seen++)))
			return row_address(rows, i);
	}
	return function->address;
}
