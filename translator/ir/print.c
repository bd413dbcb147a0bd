/* The IR as text, for people and for golden files. Nothing reads it back. */
#include "translator/ir/ir.h"

#include <inttypes.h>

#define KIND_WORD(word, type) [TL_KIND_##word] = #word,

static const char *const kind_words[] = { TL_KINDS(KIND_WORD)[TL_KIND_walk] = "walk" };

struct printer {
	const struct ir_program *program;
	FILE *out;
};

static void slot_print(FILE *out, const struct ir_slot *slot, bool with_kind)
{
	if (with_kind)
		fprintf(out, "%s ", kind_words[slot->kind]);
	fprintf(out, "%s%%%u", slot->name ?: "", slot->number);
}

static void field_print(FILE *out, const struct tl_field *field)
{
	fprintf(out, "{%d, %d, %#x, '%c'}", field->width, field->precision, field->flags,
		field->conversion);
}

static void value_print(FILE *out, struct ir_value v)
{
	g_autofree char *escaped = ir_is_literal(v) ? g_strescape(v.text, NULL) : NULL;

	if (v.origin == IR_SLOT)
		slot_print(out, v.slot, false);
	else if (v.origin == IR_PROBE)
		fputs("probe", out);
	else if (v.origin != IR_CONSTANT)
		fprintf(out, "%s[%" PRId64 "]", v.origin == IR_ARGUMENT ? "event" : "site",
			v.number);
	else if (escaped)
		fprintf(out, "\"%s\"", escaped);
	else if (v.kind == TL_KIND_global)
		fputs(v.global->name, out);
	else if (v.kind == TL_KIND_regex)
		fprintf(out, "regex%u", v.data->number);
	else if (v.kind == TL_KIND_field)
		field_print(out, v.data->bytes);
	else if (v.kind == TL_KIND_number)
		fprintf(out, "%" PRId64, v.number);
	else
		fputs("none", out);
}

static void routine_print_name(FILE *out, const struct ir_routine *r)
{
	static const char *const roles[] = { "function", "service", "report", "event" };

	fprintf(out, "%s%u%s%s", roles[r->role], r->number, r->name ? "_" : "", r->name ?: "");
}

static void verb_print(FILE *out, const struct ir *in)
{
	static const char *const spaces[] = { "kernel", "user", "frame", "vector" };
	static const char *const verbs[] = {
		[IR_IF] = "if",		[IR_LOOP] = "loop",	    [IR_LANDING] = "landing",
		[IR_JUMP] = "jump",	[IR_COPY] = "copy_of",	    [IR_CALL] = "call ",
		[IR_PACK] = "pack",	[IR_COMPACT] = "compact",   [IR_LOAD] = "load",
		[IR_STORE] = "store",	[IR_RECORD] = "record ",    [IR_LOCK] = "lock",
		[IR_UNLOCK] = "unlock", [IR_C_EXPRESSION] = "in_c", [IR_C_FUNCTION] = "in_c",
	};

	fputs(in->kind == IR_OPERATE ? operations[in->opcode].name : verbs[in->kind], out);
	if (in->kind == IR_CALL || in->kind == IR_RECORD)
		routine_print_name(out, in->callee);
	if (in->kind == IR_LOAD || in->kind == IR_STORE)
		fprintf(out, ".%s.%c%d", spaces[in->access.space], in->access.is_signed ? 's' : 'u',
			in->access.size * 8);
	if (in->kind == IR_JUMP || in->kind == IR_LANDING)
		fprintf(out, " %s%u%s", in->label->name, in->label->number,
			in->count ? " unless" : "");
}

static void instruction_print(const struct printer *p, const struct ir *in)
{
	if (in->result) {
		slot_print(p->out, in->result, in->defines);
		fputs(" = ", p->out);
	}
	verb_print(p->out, in);
	for (int i = 0; i < in->count; i++) {
		fputs(i ? ", " : " ", p->out);
		value_print(p->out, in->operands[i]);
	}
	if (in->label && in->kind > IR_JUMP)
		fprintf(p->out, " else %s%u", in->label->name, in->label->number);
	if (in->position)
		fprintf(p->out, " at %s",
			(const char *)p->program->positions.list.items[in->position - 1]->bytes);
	fputc('\n', p->out);
}

static void block_print(const struct printer *p, const struct ir_block *block, int indent)
{
	list_each(in, &block->list) {
		if (in->kind == IR_LABEL) {
			fprintf(p->out, "%*s%s%u:\n", indent - 2, "", in->label->name,
				in->label->number);
		} else if (in->kind != IR_STATEMENT) {
			fprintf(p->out, "%*s", indent, "");
			instruction_print(p, in);
		}
		block_print(p, &in->body, in->kind == IR_STATEMENT ? indent : indent + 4);
		if (in->other.list.count)
			fprintf(p->out, "%*selse\n", indent, "");
		block_print(p, &in->other, indent + 4);
	}
}

static void routine_print(const struct printer *p, const struct ir_routine *r, enum half half)
{
	fputs(half == HALF_USER ? "user " : "kernel ", p->out);
	routine_print_name(p->out, r);
	fputc('\n', p->out);
	for (int i = 0; i < r->variables.count; i++) {
		const struct ir_slot *v = r->variables.items[i];

		fputs(i < r->parameter_count ? "  in "
		      : v == r->result	     ? "  out "
					     : "  var ",
		      p->out);
		slot_print(p->out, v, true);
		fputc('\n', p->out);
	}
	block_print(p, &r->body, 4);
	fputc('\n', p->out);
}

void ir_print(const struct ir_program *program, enum half half, FILE *out)
{
	const struct printer p = { program, out };

	for (int role = 0; role < IR_ROLES; role++)
		list_each(r, &program->routines[half][role])
			routine_print(&p, r, half);
	list_each(probe, &program->probes) {
		if (!probe->code[half])
			continue;
		fprintf(out, "probe %s: ", probe->probe->name);
		routine_print_name(out, probe->code[half]);
		fputc('\n', out);
	}
}
