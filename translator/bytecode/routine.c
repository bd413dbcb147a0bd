/* A routine's instructions as words, and the layout of its frame. */
#include "translator/bytecode/bytecode.h"
#include "translator/place/plan.h"

#include <string.h>

enum {
	SLOT_BYTES = sizeof(union tl_cell),
	/* Each call copies these. Any more are fetched as they are needed. */
	FRAME_CONSTANTS = 24,
};

struct place {
	s32 offset;
	unsigned mentions; /* that are yet to be written */
	unsigned loops;	   /* around its definition, counted from 1; 0 for a variable */
};

struct encoder {
	struct writer *w;
	GArray *code;
	struct place *places; /* of the slots */
	GArray *spare;	      /* the offsets of numbers that are done with */
	unsigned loops;
	GArray *start;		     /* a struct ir_value for each variable and constant */
	guint framed;		     /* how many of those a frame has room for */
	GHashTable *numbers;	     /* the offsets of constant ones */
	s32 lowest, floor;	     /* of the temporaries, now and ever */
	guint *chains;		     /* for each label, the last jump that waits for it */
	const struct ir_slot *fresh; /* the result of the last instruction, if that was an INFIX */
};

static void word_add(struct encoder *e, s32 word)
{
	g_array_append_val(e->code, word);
	e->fresh = NULL;
}

static void words_add(struct encoder *e, const s32 *words, int count)
{
	for (int i = 0; i < count; i++)
		word_add(e, words[i]);
}

static s32 *word_at(struct encoder *e, guint index)
{
	return &g_array_index(e->code, s32, index);
}

/* Until the place is known, each jump's word holds the index of the one before. */
static void target_add(struct encoder *e, guint *chain)
{
	word_add(e, *chain);
	*chain = e->code->len - 1;
}

static void target_place(struct encoder *e, guint chain)
{
	for (guint next; chain; chain = next) {
		next = *word_at(e, chain);
		*word_at(e, chain) = e->code->len - chain;
	}
	e->fresh = NULL;
}

static s32 start_add(struct encoder *e, struct ir_value v)
{
	g_array_append_val(e->start, v);
	return (e->start->len - 1) * SLOT_BYTES;
}

static s32 temporary_add(struct encoder *e, size_t bytes)
{
	if (bytes == SLOT_BYTES && e->spare->len) {
		s32 offset = g_array_index(e->spare, s32, e->spare->len - 1);

		g_array_set_size(e->spare, e->spare->len - 1);
		return offset;
	}
	e->lowest -= (bytes + SLOT_BYTES - 1) & -SLOT_BYTES;
	e->floor = MIN(e->floor, e->lowest);
	return e->lowest;
}

/* A long expression would otherwise make a large frame, and so limit recursion. */
static s32 slot_mention(struct encoder *e, const struct ir_slot *slot)
{
	struct place *place = &e->places[slot->number];

	if (!--place->mentions && slot->kind == TL_KIND_number && place->loops == e->loops)
		g_array_append_val(e->spare, place->offset);
	return place->offset;
}

static s32 constant_offset(struct encoder *e, const struct ir_value *v)
{
	void *known;

	if (v->kind != TL_KIND_number)
		return start_add(e, *v);
	if (!g_hash_table_lookup_extended(e->numbers, &v->number, NULL, &known)) {
		known = GINT_TO_POINTER(start_add(e, *v));
		g_hash_table_insert(e->numbers, (void *)&v->number, known);
	}
	return GPOINTER_TO_INT(known);
}

/* It may add instructions, so it comes before the opcode. */
static void operands_find(struct encoder *e, const struct ir_value *values, int count, s32 *offsets)
{
	for (int i = 0; i < count; i++) {
		if (values[i].origin == IR_SLOT)
			continue;
		offsets[i] = constant_offset(e, &values[i]);
		if ((guint)offsets[i] < e->framed * SLOT_BYTES)
			continue;

		s32 fetched = temporary_add(e, SLOT_BYTES);

		words_add(e, (s32[]){ TL_DO_FETCH, fetched, offsets[i] }, 3);
		offsets[i] = fetched;
	}
	for (int i = 0; i < count; i++) {
		if (values[i].origin == IR_SLOT)
			offsets[i] = slot_mention(e, values[i].slot);
		else if (offsets[i] < 0)
			g_array_append_val(e->spare, offsets[i]);
	}
}

static size_t result_bytes(const struct ir *in)
{
	if (in->kind == IR_PACK)
		return SLOT_BYTES + in->pack.words * sizeof(u64);
	return in->result->kind == TL_KIND_walk ? sizeof(struct tl_walk) : SLOT_BYTES;
}

/* The opcode and the result. */
static void head_add(struct encoder *e, unsigned opcode, const struct ir *in)
{
	struct place *place = in->result ? &e->places[in->result->number] : NULL;

	if (in->defines) {
		place->offset = temporary_add(e, result_bytes(in));
		place->loops = e->loops;
	}
	words_add(e, (s32[]){ opcode, place ? slot_mention(e, in->result) : 0 }, 2);
}

static void jump_add(struct encoder *e, const struct ir_value *unless, guint *chain)
{
	s32 operand = 0;

	operands_find(e, unless, unless != NULL, &operand);
	if (!unless) {
		word_add(e, TL_DO_JUMP);
	} else if (unless->origin == IR_SLOT && unless->slot == e->fresh) {
		*word_at(e, e->code->len - TL_INFIX_WORDS) += TL_DO_INFIX_JUMP;
	} else {
		words_add(e, (s32[]){ TL_DO_JUMP_UNLESS, operand }, 2);
	}
	target_add(e, chain);
}

static void pack_add(struct encoder *e, const struct ir *in, const s32 *operands)
{
	bool all_numbers = true;

	for (int i = 0; i < in->count; i++)
		all_numbers &= in->operands[i].kind == TL_KIND_number;
	head_add(e,
		 all_numbers	  ? TL_DO_PACK_NUMBERS
		 : in->pack.words ? TL_DO_PACK
				  : TL_DO_PACK_SCRATCH,
		 in);
	word_add(e, in->count);
	for (int i = 0; i < in->count; i++) {
		enum tl_kind kind = in->operands[i].kind;

		word_add(e, operands[i]);
		if (!all_numbers)
			word_add(e, kind == TL_KIND_number		    ? TL_PACK_NUMBER
				    : kind == TL_KIND_string		    ? TL_PACK_STRING
				    : ir_name_is_raw(in->pack.raw_names, i) ? TL_PACK_NAME
									    : TL_PACK_NAME_STRING);
	}
}

static void work_add(struct encoder *e, const struct ir *in)
{
	g_autofree s32 *operands = g_new(s32, in->count);

	operands_find(e, in->operands, in->count, operands);
	if (in->kind == IR_PACK) {
		pack_add(e, in, operands);
	} else if (in->kind == IR_CALL) {
		head_add(e, TL_DO_CALL, in);
		word_add(e, routine_offset(e->w, in->callee) - e->w->current);
		words_add(e, operands, in->count);
	} else if (in->kind == IR_COMPACT) {
		word_add(e, TL_DO_COMPACT);
		word_add(e, in->count - 1);
		words_add(e, operands, in->count);
	} else {
		g_assert(in->kind == IR_COPY || in->kind == IR_OPERATE);
		head_add(e, in->kind == IR_COPY ? TL_DO_COPY : in->opcode, in);
		words_add(e, operands, in->count);
		if (in->kind == IR_OPERATE && operations[in->opcode].infix)
			e->fresh = in->result;
	}
	if (!in->label)
		return;
	/* An operation that may fail looks for itself, and anything else is followed by a look. */
	if (in->kind != IR_OPERATE || operations[in->opcode].is_primitive)
		word_add(e, TL_DO_CHECK);
	word_add(e, in->position);
	target_add(e, &e->chains[in->label->number]);
}

static void block_add(struct encoder *e, const struct ir_block *block);

static void if_add(struct encoder *e, const struct ir *in)
{
	guint other = 0, done = 0;

	jump_add(e, in->operands, &other);
	block_add(e, &in->body);
	if (in->other.list.count)
		jump_add(e, NULL, &done);
	target_place(e, other);
	block_add(e, &in->other);
	target_place(e, done);
}

static void instruction_add(struct encoder *e, const struct ir *in)
{
	guint start = e->code->len, past = 0;

	switch (in->kind) {
	case IR_STATEMENT:
		return block_add(e, &in->body);
	case IR_IF:
		return if_add(e, in);
	case IR_LOOP:
		e->fresh = NULL;
		e->loops++;
		block_add(e, &in->body);
		e->loops--;
		word_add(e, TL_DO_JUMP);
		return word_add(e, (s32)start - (s32)e->code->len);
	case IR_LABEL:
		return target_place(e, e->chains[in->label->number]);
	case IR_LANDING:
		jump_add(e, NULL, &past);
		target_place(e, e->chains[in->label->number]);
		block_add(e, &in->body);
		return target_place(e, past);
	case IR_JUMP:
		return jump_add(e, in->count ? in->operands : NULL, &e->chains[in->label->number]);
	default:
		return work_add(e, in);
	}
}

static void block_add(struct encoder *e, const struct ir_block *block)
{
	s32 lowest = e->lowest;

	list_each(in, &block->list)
		instruction_add(e, in);
	e->lowest = lowest;
	for (guint i = e->spare->len; i--;)
		if (g_array_index(e->spare, s32, i) < lowest)
			g_array_remove_index_fast(e->spare, i);
}

static void mentions_count(struct place *places, const struct ir_block *block)
{
	list_each(in, &block->list) {
		if (in->result)
			places[in->result->number].mentions++;
		for (int i = 0; i < in->count; i++)
			if (in->operands[i].origin == IR_SLOT)
				places[in->operands[i].slot->number].mentions++;
		mentions_count(places, &in->body);
		mentions_count(places, &in->other);
	}
}

static void slot_write(struct writer *w, size_t slot, struct ir_value v)
{
	if (v.kind == TL_KIND_string) {
		POINT(w, union tl_cell, slot, string.bytes, data_add_text(w, v.text ?: ""));
		DATA(w, union tl_cell, slot)->string.length = strlen(v.text ?: "");
	} else if (v.kind == TL_KIND_global) {
		POINT(w, union tl_cell, slot, store, store_offset(w, v.global->plan->number));
	} else if (v.kind == TL_KIND_regex) {
		POINT(w, union tl_cell, slot, regex, data_add(w, v.data->bytes, v.data->size));
	} else if (v.kind == TL_KIND_field) {
		memcpy(DATA(w, union tl_cell, slot), v.data->bytes, v.data->size);
	} else {
		DATA(w, union tl_cell, slot)->number = v.number;
	}
}

static void frame_write(struct encoder *e, const struct ir_routine *r)
{
	struct writer *w = e->w;
	guint count = e->start->len - r->parameter_count;
	size_t start = data_add(w, NULL, (size_t)count * SLOT_BYTES);

	for (guint i = 0; i < count; i++)
		slot_write(w, start + (size_t)i * SLOT_BYTES,
			   g_array_index(e->start, struct ir_value, r->parameter_count + i));
	POINT(w, struct tl_routine, w->current, start, start);
	DATA(w, struct tl_routine, w->current)->start_count =
		MIN(count, e->framed - r->parameter_count);
	DATA(w, struct tl_routine, w->current)->parameter_count = r->parameter_count;
	DATA(w, struct tl_routine, w->current)->temporary_count = -e->floor / SLOT_BYTES;
}

void routine_write(struct writer *w, const struct ir_routine *r)
{
	g_autoptr(GArray) code = g_array_new(false, false, sizeof(s32));
	g_autoptr(GArray) start = g_array_new(false, false, sizeof(struct ir_value));
	g_autoptr(GHashTable) numbers = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GArray) spare = g_array_new(false, false, sizeof(s32));
	g_autofree struct place *places = g_new0(struct place, r->slot_count);
	g_autofree guint *chains = g_new0(guint, r->label_count);
	struct encoder e = { .w = w,
			     .code = code,
			     .places = places,
			     .spare = spare,
			     .loops = 1,
			     .start = start,
			     .framed = r->variables.count + FRAME_CONSTANTS,
			     .numbers = numbers,
			     .chains = chains };

	w->current = routine_offset(w, r);
	list_each(v, &r->variables)
		places[v->number].offset = start_add(&e, (struct ir_value){ .kind = v->kind });
	mentions_count(places, &r->body);
	block_add(&e, &r->body);
	word_add(&e, r->result ? TL_DO_RETURN : TL_DO_END);
	if (r->result)
		word_add(&e, places[r->result->number].offset);
	POINT(w, struct tl_routine, w->current, code,
	      data_add(w, code->data, code->len * sizeof(s32)));
	frame_write(&e, r);
}
