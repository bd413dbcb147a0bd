/* Questions about the IR that lowering and the back ends both ask. */
#include "translator/ir/ir.h"

#include <string.h>

enum {
	NAME_WORDS = 2,
	NAME_STRING_WORDS = 3,
};

unsigned ir_packed_words(struct ir_value v, bool raw)
{
	if (v.kind == TL_KIND_name)
		return raw ? NAME_WORDS : NAME_STRING_WORDS;
	if (v.kind == TL_KIND_string)
		return ir_is_literal(v) ? 1 + (strlen(v.text) + 7) / 8 : 0;
	return 1;
}

#define WORDS_ADD(out, ...)                                                   \
	g_byte_array_append(out, (const guint8 *)(uint64_t[]){ __VA_ARGS__ }, \
			    sizeof((uint64_t[]){ __VA_ARGS__ }))

static void text_add(GByteArray *out, const char *text)
{
	g_byte_array_append(out, (const guint8 *)text, strlen(text) + 1);
}

static void value_add(GByteArray *out, struct ir_value v)
{
	WORDS_ADD(out, v.origin << 8 | v.kind);
	if (ir_is_literal(v))
		text_add(out, v.text);
	else
		WORDS_ADD(out, v.origin == IR_SLOT ? v.slot->number : v.number);
}

static void particulars_add(GByteArray *out, const struct ir *in)
{
	switch (in->kind) {
	case IR_OPERATE:
		WORDS_ADD(out, in->opcode);
		break;
	case IR_CALL:
	case IR_RECORD:
		WORDS_ADD(out, in->callee->number);
		break;
	case IR_PACK:
		WORDS_ADD(out, in->pack.raw_names, in->pack.words);
		break;
	case IR_LOAD:
	case IR_STORE:
		WORDS_ADD(out, in->access.space, in->access.size, in->access.is_signed);
		break;
	case IR_C_EXPRESSION:
		text_add(out, in->expr->text);
		WORDS_ADD(out, (uintptr_t)in->expr->range.source, in->expr->range.begin);
		break;
	default:
		break;
	}
}

static void block_add(GByteArray *out, const struct ir_block *block)
{
	list_each(in, &block->list) {
		WORDS_ADD(out,
			  (uint64_t)in->count << 32 | 1u << 16 | in->kind << 8 |
				  (in->result ? in->result->kind : 0),
			  in->result ? in->result->number : 0,
			  (uint64_t)in->position << 32 | (in->label ? in->label->number + 1 : 0));
		for (int i = 0; i < in->count; i++)
			value_add(out, in->operands[i]);
		particulars_add(out, in);
		if (in->kind < IR_JUMP) {
			block_add(out, &in->body);
			block_add(out, &in->other);
		}
	}
	WORDS_ADD(out, 0);
}

void ir_fingerprint(const struct ir_routine *r, GByteArray *out)
{
	WORDS_ADD(out, r->requests, r->result ? r->result->kind : 0);
	block_add(out, &r->body);
}
