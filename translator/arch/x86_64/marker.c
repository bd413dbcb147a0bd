/* A marker's operands, in AT&T's syntax. */
#include "translator/arch/x86_64/x86_64.h"
#include "translator/dwarf/program.h"
#include "translator/program/binding.h"
#include "translator/program/marker.h"
#include "translator/tree/tree.h"

#include <string.h>

struct reader {
	struct unit *u;
	struct program *program;
	const struct debug_access *access;
	struct ctype_source types;
	uint64_t address;
};

/* By DWARF's numbers: the whole register, then its low 32, 16 and 8 bits, then the next 8. */
static const char *const register_names[][5] = {
	{ "rax", "eax", "ax", "al", "ah" }, { "rdx", "edx", "dx", "dl", "dh" },
	{ "rcx", "ecx", "cx", "cl", "ch" }, { "rbx", "ebx", "bx", "bl", "bh" },
	{ "rsi", "esi", "si", "sil" },	    { "rdi", "edi", "di", "dil" },
	{ "rbp", "ebp", "bp", "bpl" },	    { "rsp", "esp", "sp", "spl" },
	{ "r8", "r8d", "r8w", "r8b" },	    { "r9", "r9d", "r9w", "r9b" },
	{ "r10", "r10d", "r10w", "r10b" },  { "r11", "r11d", "r11w", "r11b" },
	{ "r12", "r12d", "r12w", "r12b" },  { "r13", "r13d", "r13w", "r13b" },
	{ "r14", "r14d", "r14w", "r14b" },  { "r15", "r15d", "r15w", "r15b" },
};

static struct location operand_refuse(const struct reader *r, const char *text)
{
	return location_invalid(r->u, OPERAND_REFUSAL, text);
}

static struct location register_parse(struct reader *r, const char *text)
{
	for (unsigned number = 0; *text == '%' && number < G_N_ELEMENTS(register_names); number++) {
		for (unsigned part = 0; part < G_N_ELEMENTS(*register_names); part++) {
			struct location location;

			if (g_strcmp0(register_names[number][part], text + 1) != 0)
				continue;
			location = register_locate(r->u, r->access->regs, number);
			location.type = ctype_new(&r->types, CTYPE_INTEGER, "long",
						  part < 4 ? 8 >> part : 1);
			location.bit_offset += part == 4 ? 8 : 0;
			return location;
		}
	}
	return operand_refuse(r, text);
}

static struct expr *sum_add(struct reader *r, struct expr *sum, struct expr *term)
{
	if (sum->kind == EXPR_INVALID || term->kind == EXPR_INVALID)
		return sum->kind == EXPR_INVALID ? sum : term;
	if (sum->kind == EXPR_NUMBER)
		return expr_with(r->u, OP_ADD, term, sum->number);
	return expr_binary(r->u, OP_ADD, sum, term);
}

/* A thread-local variable is "NAME@tpoff", which is what has to be added to the thread pointer. */
static struct expr *symbol_parse(struct reader *r, const char *text)
{
	const char *name = arena_strndup(r->u->arena, text, strcspn(text, "@"));
	const char *failure = "a marker of the kernel's cannot name a variable";
	const struct program_symbol *symbol =
		r->program ? program_symbol_from(r->u, r->program, r->address, name, &failure)
			   : NULL;
	const struct binding binding = { r->u, r->program, r->access };
	const char *suffix = text + strlen(name);
	struct location location;

	if (!symbol)
		return expr_invalid(r->u, (struct range){ 0 }, "%s", failure);
	if (symbol->type != STT_TLS && !*suffix)
		return binding_address(&binding, symbol->address);
	if (symbol->type != STT_TLS ||
	    (strcmp(suffix, "@tpoff") != 0 && strcmp(suffix, "@TPOFF") != 0 &&
	     strcmp(suffix, "@ntpoff") != 0 && strcmp(suffix, "@NTPOFF") != 0))
		return location_read(r->u, operand_refuse(r, text), (struct range){ 0 });
	location = binding_thread_local(&binding, symbol->address);
	if (!location_found(&location))
		return location_read(r->u, location, (struct range){ 0 });
	return expr_binary(r->u, OP_SUBTRACT, location.expr,
			   binding_call(r->u, KNOWN_THREAD_POINTER, NULL));
}

/* Numbers and symbols, with signs between them: "16+table". */
static struct expr *constant_parse(struct reader *r, const char *text)
{
	struct expr *sum = expr_number(r->u, (struct range){ 0 }, 0);

	while (*text) {
		size_t length = 1 + strcspn(text + 1, "+-");
		const char *term = arena_strndup(r->u->arena, text, length);
		char *end;
		int64_t number = (int64_t)g_ascii_strtoull(term, &end, 0);

		sum = sum_add(r, sum,
			      *end ? symbol_parse(r, term + (*term == '+'))
				   : expr_number(r->u, (struct range){ 0 }, number));
		text += length;
	}
	return sum;
}

/* "OFFSET(BASE,INDEX,SCALE)", any part of which may be missing. */
static struct expr *address_parse(struct reader *r, const char *text)
{
	g_auto(GStrv) parts = g_strsplit_set(text, "(,)", 5);
	struct expr *sum = constant_parse(r, parts[0]);

	for (int i = 1; i < 3 && parts[i]; i++) {
		const char *scale = i == 2 && parts[3] && *parts[3] ? parts[3] : "1";
		struct expr *term;

		/* What is relative to the instruction is written as a plain symbol. */
		if (!*parts[i] || !strcmp(parts[i], "%rip"))
			continue;
		term = location_read(r->u, register_parse(r, parts[i]), (struct range){ 0 });
		if (term->kind != EXPR_INVALID)
			term = expr_with(r->u, OP_MULTIPLY, term, g_ascii_strtoll(scale, NULL, 0));
		sum = sum_add(r, sum, term);
	}
	return sum;
}

static struct location operand_parse(struct reader *r, const char *text)
{
	bool from_thread =
		r->program && g_str_has_prefix(text, r->program->is_32_bit ? "%gs:" : "%fs:");
	struct expr *e;

	if (!*text || (strchr(text, ':') && !from_thread))
		return operand_refuse(r, text);
	if (from_thread)
		e = sum_add(r, address_parse(r, strchr(text, ':') + 1),
			    binding_call(r->u, KNOWN_THREAD_POINTER, NULL));
	else if (*text == '%')
		return register_parse(r, text);
	else
		e = *text == '$' ? constant_parse(r, text + 1) : address_parse(r, text);
	if (e->kind == EXPR_INVALID)
		return location_invalid(r->u, "%s", e->text);
	return *text == '$' ? location_value(NULL, e) : location_memory(NULL, r->types.space, e);
}

struct location x86_64_operand(struct unit *u, struct program *program,
			       const struct debug_access *access, uint64_t address,
			       const char *text)
{
	struct ctype_source types = { .unit = u, .space = program ? SPACE_USER : SPACE_KERNEL };

	return operand_parse(&(struct reader){ u, program, access, types, address }, text);
}
