/* Making instructions, blocks, labels and slots. */
#include "translator/lower/lower.h"

void builder_init(struct builder *b, struct lowering *l, enum half half, struct routine *routine,
		  struct ir_routine *ir)
{
	*b = (struct builder){ .l = l, .u = l->u, .half = half, .routine = routine, .ir = ir };
	b->locals = g_hash_table_new(NULL, NULL);
	b->on_return = b->on_error = label_new(b, "end");
	b->mark = slot_new(b, TL_KIND_mark, NULL);
}

struct ir_routine *builder_finish(struct builder *b)
{
	struct ir_routine *ir = b->ir;
	__auto_type routines = &b->l->program->routines[b->half][ir->role];
	g_autoptr(GByteArray) print = g_byte_array_new();

	g_hash_table_unref(b->locals);
	ir->body = b->block;
	if (ir->role == IR_FUNCTION)
		return ir;
	ir_fingerprint(ir, print);
	ir->number = numbering_add(b->u->arena, &b->l->fingerprints[b->half][ir->role], print->data,
				   print->len);
	if (ir->number == (unsigned)routines->count)
		list_add(b->u->arena, routines, ir);
	return routines->items[ir->number];
}

struct value slot_value(const struct ir_slot *slot)
{
	return (struct value){ .ir = { IR_SLOT, slot->kind, .slot = slot } };
}

struct value slot_new(struct builder *b, enum tl_kind kind, const char *name)
{
	struct ir_slot *slot =
		arena_make(b->u->arena, struct ir_slot, kind, b->ir->slot_count++, name);

	if (name)
		list_add(b->u->arena, &b->ir->variables, slot);
	return slot_value(slot);
}

struct ir *ir_add(struct builder *b, enum ir_kind kind, const struct value *operands, int count)
{
	struct ir *in = arena_make(b->u->arena, struct ir, kind, .count = count);

	b->ir->size++;
	in->operands = arena_array(b->u->arena, struct ir_value, count);
	for (int i = 0; i < count; i++)
		in->operands[i] = operands[i].ir;
	list_add(b->u->arena, &b->block.list, in);
	return in;
}

/* Arithmetic and tests come and go in registers. */
static bool may_spill(const struct ir *in)
{
	enum tl_kind kind = in->result->kind;

	if (kind == TL_KIND_string || kind == TL_KIND_name)
		return true;
	if (in->kind == IR_OPERATE)
		return operations[in->opcode].has_context &&
		       !(operations[in->opcode].needs & NEED_TESTING);
	return in->kind != IR_COPY;
}

struct value ir_define(struct builder *b, struct ir *in, enum tl_kind kind)
{
	if (kind == TL_KIND_void)
		return value_zero(kind);

	struct value result = slot_new(b, kind, NULL);

	in->result = result.ir.slot;
	in->defines = true;
	b->spills += may_spill(in);
	return result;
}

unsigned position_number(struct lowering *l, struct range range)
{
	range = range_in_script(range);
	if (!range.source)
		return 0;

	struct position at = range_position(l->u, range);
	g_autofree char *text = g_strdup_printf("%s:%u:%u", range.source->path, at.line, at.column);

	return 1 + numbering_add_text(l->u->arena, &l->program->positions, text);
}

void ir_need(struct builder *b, struct ir *in, unsigned needs, struct range range)
{
	b->ir->needs |= needs;
	b->scratch_uses += (needs & NEED_SCRATCH) != 0;
	if (!(needs & NEED_ERRORS))
		return;
	b->on_error->used = true;
	in->label = b->on_error;
	/* A service is shared by all who need it, and its caller knows the place. */
	in->position = b->routine ? position_number(b->l, range) : 0;
}

void ir_assign(struct builder *b, struct value target, struct value v)
{
	struct ir *last = b->block.list.count ? b->block.list.items[b->block.list.count - 1] : NULL;

	g_assert(target.ir.kind == v.ir.kind);
	/* One that may fail has to leave the target as it was. */
	if (last && last->defines && !last->label && v.ir.origin == IR_SLOT &&
	    last->result == v.ir.slot) {
		last->result = target.ir.slot;
		last->defines = false;
	} else {
		ir_add(b, IR_COPY, &v, 1)->result = target.ir.slot;
	}
}

struct value ir_copy(struct builder *b, struct value v)
{
	v.ir = ir_define(b, ir_add(b, IR_COPY, &v, 1), v.ir.kind).ir;
	return v;
}

static enum tl_kind parameter_takes(enum tl_kind parameter)
{
	if (parameter == TL_KIND_about || parameter == TL_KIND_store)
		return TL_KIND_global;
	return parameter == TL_KIND_held   ? TL_KIND_name
	       : parameter == TL_KIND_form ? TL_KIND_number
					   : parameter;
}

struct value ir_operate(struct builder *b, enum tl_opcode opcode, struct range range,
			const struct value *operands, int count)
{
	const struct operation *row = &operations[opcode];
	struct ir *in = ir_add(b, IR_OPERATE, operands, count);

	for (int i = 0; i <= count; i++)
		g_assert(parameter_takes(row->parameters[i]) ==
			 (i < count ? operands[i].ir.kind : TL_KIND_void));
	g_assert(!(row->traits & (b->half == HALF_USER ? TRAIT_KERNEL : TRAIT_USER)));
	in->opcode = opcode;
	ir_need(b, in, row->needs, range);
	return ir_define(b, in, row->result);
}

void effect_note(struct builder *b)
{
	if (b->half == HALF_KERNEL && b->routine && b->routine->retried)
		operate(b, had_effect);
}

struct ir_label *label_new(struct builder *b, const char *name)
{
	return arena_make(b->u->arena, struct ir_label, name, .number = b->ir->label_count++);
}

void label_place(struct builder *b, const struct ir_label *label)
{
	if (label->used)
		ir_add(b, IR_LABEL, NULL, 0)->label = label;
}

void ir_jump(struct builder *b, struct ir_label *label)
{
	label->used = true;
	ir_add(b, IR_JUMP, NULL, 0)->label = label;
}

void ir_jump_unless(struct builder *b, struct value condition, struct ir_label *label)
{
	label->used = true;
	ir_add(b, IR_JUMP, &condition, 1)->label = label;
}

struct ir_block block_begin(struct builder *b)
{
	return block_end(b, (struct ir_block){ 0 });
}

struct ir_block block_end(struct builder *b, struct ir_block outer)
{
	struct ir_block inner = b->block;

	b->block = outer;
	return inner;
}

void block_append(struct builder *b, struct ir_block block)
{
	list_each(in, &block.list)
		list_add(b->u->arena, &b->block.list, in);
}

struct ir *block_wrap(struct builder *b, struct ir_block outer, enum ir_kind kind)
{
	struct ir_block body = block_end(b, outer);
	struct ir *in = ir_add(b, kind, NULL, 0);

	in->body = body;
	return in;
}

struct ir *block_wrap_if(struct builder *b, struct ir_block outer, struct value condition)
{
	struct ir_block body = block_end(b, outer);
	struct ir *in = ir_add(b, IR_IF, &condition, 1);

	in->body = body;
	return in;
}

void block_wrap_landing(struct builder *b, struct ir_block outer, const struct ir_label *label)
{
	block_wrap(b, outer, IR_LANDING)->label = label;
}
