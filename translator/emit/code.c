/* Each instruction as C. */
#include "translator/emit/emit.h"

#include <inttypes.h>

static const char *c_label(struct printer *p, const struct ir_label *label)
{
	return c_text(p, "%s%u", label->name, label->number);
}

static const char *c_operand(struct printer *p, const struct ir *in, int i)
{
	return c_value(p, in->operands[i]);
}

static void emit_result(struct printer *p, const struct ir *in, const char *code)
{
	if (!in->result)
		line(p, "%s;", code);
	else if (in->defines)
		line(p, "%s %s = %s;", c_type(in->result->kind), c_slot(p, in->result), code);
	else
		line(p, "%s = %s;", c_slot(p, in->result), code);
}

void emit_check(struct printer *p, const struct ir *in)
{
	if (in->label)
		line(p, "TL_CHECK(%u, %s);", in->position, c_label(p, in->label));
}

/* Likewise, where the instruction has failed if `test` is 0. */
static void emit_test(struct printer *p, const struct ir *in, const char *test)
{
	line(p, "TL_REQUIRE(%s, %u, %s);", test, in->position, c_label(p, in->label));
}

static const char *c_argument(struct printer *p, struct ir_value v, enum tl_kind parameter)
{
	switch (parameter) {
	case TL_KIND_global:
		return c_text(p, "&%s, &%s", c_description(p, v.global), c_store(p, v.global));
	case TL_KIND_about:
		return c_text(p, "&%s", c_description(p, v.global));
	case TL_KIND_store:
		return c_text(p, "&%s", c_store(p, v.global));
	case TL_KIND_key:
		return v.origin == IR_CONSTANT
			       ? "NULL, 0"
			       : c_text(p, "t%u, t%u_count", v.slot->number, v.slot->number);
	case TL_KIND_cursor:
	case TL_KIND_walk:
	case TL_KIND_held:
		return c_text(p, "&%s", c_value(p, v));
	default:
		return c_value(p, v);
	}
}

static void emit_call(struct printer *p, const struct ir *in)
{
	const struct operation *row = in->kind == IR_OPERATE ? &operations[in->opcode] : NULL;
	g_autoptr(GString) call = g_string_new(NULL);
	bool has_context = !row || row->has_context;

	if (row && row->infix) {
		emit_result(p, in,
			    c_text(p, "%s %s %s", c_operand(p, in, 0), row->infix,
				   c_operand(p, in, 1)));
		return;
	}
	g_string_printf(call, "%s%s(%s", row ? "tl_" : "",
			row ? row->name : c_function(p, in->callee), has_context ? "c" : "");
	for (int i = 0; i < in->count; i++)
		g_string_append_printf(
			call, "%s%s", i || has_context ? ", " : "",
			c_argument(p, in->operands[i], row ? row->parameters[i] : TL_KIND_void));
	g_string_append_c(call, ')');
	/* A field has room on the stack until the end of its block, and a format may have hundreds.
	 */
	if (in->count && in->operands[in->count - 1].kind == TL_KIND_field)
		line(p, "{ %s; }", call->str);
	else
		emit_result(p, in, call->str);
	if (row && row->needs & NEED_TESTING)
		emit_test(p, in, c_slot(p, in->result));
	else
		emit_check(p, in);
}

static const char *packed_count(struct printer *p, const struct ir *in, uint64_t raw_names)
{
	g_autoptr(GString) lengths = g_string_new(NULL);
	unsigned known = 0;

	for (int i = 0; i < in->count; i++) {
		unsigned words = ir_packed_words(in->operands[i], ir_name_is_raw(raw_names, i));

		if (!words)
			g_string_append_printf(lengths, " + tl_string_words(%s)",
					       c_operand(p, in, i));
		known += words;
	}
	return c_text(p, "%u%s", known, lengths->str);
}

static void pack_into(struct printer *p, const struct ir *in, uint64_t raw_names,
		      const char *cursor)
{
	for (int i = 0; i < in->count; i++) {
		enum tl_kind kind = in->operands[i].kind;
		const char *form = kind == TL_KIND_string	  ? "string"
				   : ir_name_is_raw(raw_names, i) ? "name"
								  : "name_string";

		if (kind == TL_KIND_number)
			line(p, "*%s++ = %s;", cursor, c_operand(p, in, i));
		else
			line(p, "%s = tl_pack_%s(%s, %s);", cursor, form, cursor,
			     c_operand(p, in, i));
	}
}

/* With no string among them, the words are an initialiser that can stay in registers. */
static bool emit_word_list(struct printer *p, const struct ir *in, const char *key)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (int i = 0; i < in->count; i++) {
		const char *code = c_operand(p, in, i);

		if (in->operands[i].kind == TL_KIND_number)
			g_string_append_printf(list, " %s,", code);
		else if (in->operands[i].kind == TL_KIND_name &&
			 ir_name_is_raw(in->pack.raw_names, i))
			g_string_append_printf(list, " %s.words[0], %s.words[1],", code, code);
		else
			return false;
	}
	line(p, "const u64 %s[] = {%s }, %s_count = %" PRIu64 ";", key, list->str, key,
	     in->pack.words);
	return true;
}

static void emit_pack(struct printer *p, const struct ir *in)
{
	const char *key = c_slot(p, in->result);

	if (emit_word_list(p, in, key))
		return;
	if (in->pack.words)
		line(p, "u64 %s[%" PRIu64 "];", key, in->pack.words);
	else
		line(p, "u64 *%s = tl_scratch_words(c, %s);", key,
		     packed_count(p, in, in->pack.raw_names));
	emit_check(p, in);
	line(p, "u64 *%s_end = %s;", key, key);
	pack_into(p, in, in->pack.raw_names, c_text(p, "%s_end", key));
	line(p, "const u64 %s_count = %s_end - %s;", key, key, key);
}

static void emit_record(struct printer *p, const struct ir *in)
{
	line_open(p, "");
	line(p, "u64 *record = tl_record(c, %u, %s);", in->callee->number,
	     packed_count(p, in, UINT64_MAX));
	line_open(p, "if (tl_likely(record))");
	pack_into(p, in, UINT64_MAX, "record");
	line_close(p);
	line_close(p);
}

static void emit_compact(struct printer *p, const struct ir *in)
{
	line(p, "struct tl_str live[%d];", in->count - 1);
	for (int i = 1; i < in->count; i++)
		line(p, "live[%d] = %s;", i - 1, c_operand(p, in, i));
	line(p, "tl_compact(c, %s, live, %d);", c_operand(p, in, 0), in->count - 1);
	for (int i = 1; i < in->count; i++)
		line(p, "%s = live[%d];", c_operand(p, in, i), i - 1);
}

static const char *c_access_type(struct printer *p, struct access access)
{
	return c_text(p, "%c%d", access.is_signed ? 's' : 'u', access.size * 8);
}

static void emit_load(struct printer *p, const struct ir *in)
{
	const char *type = c_access_type(p, in->access), *address = c_operand(p, in, 0);

	switch (in->access.space) {
	case SPACE_FRAME:
		emit_result(p, in, c_text(p, "*(const %s *)%s", type, address));
		break;
	case SPACE_VECTOR:
		emit_result(p, in, c_text(p, "tl_load_vector(%s)", address));
		break;
	case SPACE_USER:
		emit_result(
			p, in,
			c_text(p, "(%s)tl_load_user(c, %s, %d)", type, address, in->access.size));
		emit_check(p, in);
		break;
	case SPACE_KERNEL:
		emit_result(p, in, "0");
		emit_test(
			p, in,
			c_text(p, "tl_load_%s(c, %s, &%s)", type, address, c_slot(p, in->result)));
		break;
	}
}

static void emit_store(struct printer *p, const struct ir *in)
{
	const char *address = c_operand(p, in, 0), *value = c_operand(p, in, 1);

	if (in->access.space == SPACE_FRAME)
		line(p, "*(%s *)%s = %s;", c_access_type(p, in->access), address, value);
	else
		line(p, "tl_store_%s(c, %s, %d, %s);",
		     in->access.space == SPACE_USER ? "user" : "kernel", address, in->access.size,
		     value);
	emit_check(p, in);
}

static void emit_lock(struct printer *p, const struct ir *in)
{
	for (int i = 0; i < p->routine->hold_count; i++) {
		const struct ir_value *hold = &in->operands[3 * i];
		const char *store = c_store(p, hold[0].global);
		const char *lock = c_text(p, "&%s.lock", store);

		if (hold[1].kind != TL_KIND_void)
			lock = c_text(p, "tl_stripe_lock(&%s, %s)", store, c_value(p, hold[1]));
		line(p, "holds[%d] = (struct tl_hold){ %s, %s };", i, lock,
		     hold[2].number ? "true" : "false");
	}
	emit_result(
		p, in,
		c_text(p, "tl_lock_all(c, holds, %d, spill, &interrupts)", p->routine->hold_count));
}

static void emit_braced(struct printer *p, const char *head, const struct ir_block *block)
{
	line_open(p, head);
	emit_block(p, block);
	line_close(p);
}

static void emit_if(struct printer *p, const struct ir *in)
{
	const char *test = c_operand(p, in, 0);

	/* Words are missing only where an update is lost. */
	if (in->operands[0].kind == TL_KIND_words)
		test = c_text(p, "tl_likely(%s)", test);
	if (!in->body.list.count) {
		emit_braced(p, c_text(p, "if (!%s)", test), &in->other);
		return;
	}
	line_open(p, c_text(p, "if (%s)", test));
	emit_block(p, &in->body);
	if (in->other.list.count) {
		p->indent--;
		line_open(p, "} else");
		emit_block(p, &in->other);
	}
	line_close(p);
}

static void emit_instruction(struct printer *p, const struct ir *in)
{
	switch (in->kind) {
	case IR_STATEMENT:
		line_from_script(p, in->range);
		return emit_braced(p, "", &in->body);
	case IR_IF:
		return emit_if(p, in);
	case IR_LOOP:
		return emit_braced(p, "for (;;)", &in->body);
	case IR_LABEL:
		return put(p, "%s:;\n", c_label(p, in->label));
	case IR_LANDING:
		return emit_braced(p, c_text(p, "if (0) %s:", c_label(p, in->label)), &in->body);
	case IR_JUMP:
		if (in->count)
			line(p, "if (!%s)", c_operand(p, in, 0));
		return line(p, "%sgoto %s;", in->count ? "\t" : "", c_label(p, in->label));
	case IR_COPY:
		return emit_result(p, in, c_operand(p, in, 0));
	case IR_OPERATE:
	case IR_CALL:
		return emit_call(p, in);
	case IR_PACK:
		return emit_pack(p, in);
	case IR_COMPACT:
		return emit_compact(p, in);
	case IR_LOAD:
		return emit_load(p, in);
	case IR_STORE:
		return emit_store(p, in);
	case IR_RECORD:
		return emit_record(p, in);
	case IR_LOCK:
		return emit_lock(p, in);
	case IR_UNLOCK:
		return line(p, "tl_unlock_all(c, holds, %d, interrupts);", p->routine->hold_count);
	case IR_C_EXPRESSION:
		return emit_embedded_expr(p, in);
	case IR_C_FUNCTION:
		return emit_embedded_function(p, in);
	}
}

void emit_block(struct printer *p, const struct ir_block *block)
{
	list_each(in, &block->list)
		emit_instruction(p, in);
}
