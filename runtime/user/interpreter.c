/*
 * The code for each row of the tables comes from the row, so an operation means here what it does
 * in the module. Each instruction ends in its own jump to the next, which the processor predicts
 * far better than one switch.
 */
#include "user/interpreter.h"

#include <alloca.h>
#include <string.h>

#include "abi/operations.h"

#define SLOT(offset) ((union tl_cell *)(frame + (offset)))
#define OPERAND(i) SLOT(at[2 + (i)])
#define GO(words) goto *places[*(at += (words))]
/* To the target in this word. */
#define JUMP(word) GO((word) + at[word])

#define TAKE(i, kind) , TAKE_##kind(OPERAND(i))
#define TAKE_number(slot) slot->number
#define TAKE_form(slot) slot->number
#define TAKE_string(slot) slot->string
#define TAKE_name(slot) slot->name
#define TAKE_held(slot) &slot->name
#define TAKE_words(slot) slot->words
#define TAKE_key(slot) slot->key.words, slot->key.count
#define TAKE_cursor(slot) &slot->cursor
#define TAKE_mark(slot) slot->mark
#define TAKE_text(slot) slot->text
#define TAKE_field(slot) slot->field
#define TAKE_order(slot) slot->order
#define TAKE_slice(slot) slot->slice
#define TAKE_regex(slot) slot->regex
#define TAKE_walk(slot) (struct tl_walk *)slot
#define TAKE_global(slot) slot->store->global, slot->store
#define TAKE_about(slot) slot->store->global
#define TAKE_store(slot) slot->store

#define GIVE_void(call) call
#define GIVE_walk(call) *(struct tl_walk *)SLOT(at[1]) = call
#define GIVE_AS(kind, call) SLOT(at[1])->kind = call
#define GIVE_number(call) GIVE_AS(number, call)
#define GIVE_string(call) GIVE_AS(string, call)
#define GIVE_name(call) GIVE_AS(name, call)
#define GIVE_words(call) GIVE_AS(words, call)
#define GIVE_cursor(call) GIVE_AS(cursor, call)
#define GIVE_mark(call) GIVE_AS(mark, call)
#define GIVE_text(call) GIVE_AS(text, call)
#define GIVE_field(call) GIVE_AS(field, call)
#define GIVE_order(call) GIVE_AS(order, call)
#define GIVE_slice(call) GIVE_AS(slice, call)

#define ONE(i, kind) +1
#define ROW_WORDS(...) (2 TL_EACH(ONE, __VA_ARGS__))
#define WITHOUT_FIRST(...) REST(__VA_ARGS__)
#define REST(first, ...) __VA_ARGS__
#define HERE_BOTH(...) __VA_ARGS__
#define HERE_USER(...) __VA_ARGS__
#define HERE_KERNEL(...)
#define MAY_FAIL(...) (0 TL_EACH(IS_ERRORS, __VA_ARGS__))
#define IS_ERRORS(i, need) || !__builtin_strcmp(#need, "ERRORS")

/* What follows an instruction that may have failed, from its word that has the position. */
TL_INLINE const s32 *error_check(struct tl_context *c, const s32 *at)
{
	if (tl_likely(!c->error))
		return at + 2;
	tl_blame(c, at[0]);
	return at + 1 + at[1];
}

/* A row that takes the context is a function, which returns the next instruction. */
#define INFIX(...)
#define FORMULA(...)
#define OPERATION(name, where, needs, result, ...) \
	ROW_FUNCTION(run_##name, tl_##name, where, needs, result, __VA_ARGS__)
#define PRIMITIVE(name, where, traits, result, ...) \
	ROW_FUNCTION(run_##name, tl_##name, where, (), result, __VA_ARGS__)
/* clang-format off */
#define ROW_FUNCTION(function, callee, where, needs, result, ...) HERE_##where( \
static const s32 *function(struct tl_context *c, char *frame __attribute__((__unused__)), \
			   const s32 *at) \
{ \
	GIVE_##result(callee(c TL_EACH(TAKE, __VA_ARGS__))); \
	at += ROW_WORDS(__VA_ARGS__); \
	return MAY_FAIL needs ? error_check(c, at) : at; \
})
/* clang-format on */
#include "abi/rows.def"

#define INFIX_RESULT(symbol, type) \
	(SLOT(at[1])->number = (type)OPERAND(0)->number symbol(type) OPERAND(1)->number)

/* clang-format off */
#define INFIX_CODE(name, symbol, type) \
op_##name: \
	INFIX_RESULT(symbol, type); \
	GO(TL_INFIX_WORDS); \
jump_##name: \
	if (INFIX_RESULT(symbol, type)) \
		GO(TL_INFIX_WORDS + 1); \
	JUMP(TL_INFIX_WORDS);

#define FORMULA_CODE(name, where, result, ...) HERE_##where( \
op_##name: \
	GIVE_##result(tl_##name(WITHOUT_FIRST(c TL_EACH(TAKE, __VA_ARGS__)))); \
	GO(ROW_WORDS(__VA_ARGS__));)

#define OPERATION_CODE(name, where, ...) HERE_##where( \
op_##name: \
	goto *places[*(at = run_##name(c, frame, at))];)
/* clang-format on */

/* In halves, as it was written: a wider load would wait for both to reach the cache. */
TL_INLINE void slot_copy(union tl_cell *to, union tl_cell *from)
{
	to->name.words[0] = tl_once(from->name.words[0]);
	to->name.words[1] = tl_once(from->name.words[1]);
}

static void key_pack(struct tl_context *c, char *frame, const s32 *at)
{
	const s32 *first = at + 3, *end = first + 2 * at[2];
	u64 *words = (u64 *)(SLOT(at[1]) + 1), *next, count = 0;

	if (*at == TL_DO_PACK_SCRATCH) {
		for (const s32 *part = first; part < end; part += 2)
			count += part[1] == TL_PACK_STRING   ? tl_string_words(SLOT(*part)->string)
				 : part[1] == TL_PACK_NUMBER ? 1
							     : 3;
		words = tl_scratch_words(c, count);
		if (!words)
			return;
	}
	next = words;
	for (const s32 *part = first; part < end; part += 2) {
		if (part[1] == TL_PACK_NUMBER)
			*next++ = SLOT(*part)->number;
		else if (part[1] == TL_PACK_STRING)
			next = tl_pack_string(next, SLOT(*part)->string);
		else if (part[1] == TL_PACK_NAME)
			next = tl_pack_name(next, SLOT(*part)->name);
		else
			next = tl_pack_name_string(next, SLOT(*part)->name);
	}
	SLOT(at[1])->key = (struct tl_key){ words, next - words };
}

static __attribute__((__noinline__)) void scratch_compact(struct tl_context *c, char *frame,
							  const s32 *at)
{
	struct tl_str *live = alloca(at[1] * sizeof(*live));

	for (s32 i = 0; i < at[1]; i++)
		live[i] = SLOT(at[3 + i])->string;
	tl_compact(c, SLOT(at[2])->mark, live, at[1]);
	for (s32 i = 0; i < at[1]; i++)
		SLOT(at[3 + i])->string = live[i];
}

/* The arguments are in the caller's frame, at the offsets that follow that of the result. */
static void routine_run(struct tl_context *c, const struct tl_routine *r, char *caller,
			const s32 *call)
{
	static const void *const places[] = {
#define INFIX(name, ...) \
	[TL_OP_##name] = &&op_##name, [TL_DO_INFIX_JUMP + TL_OP_##name] = &&jump_##name,
#define FORMULA(name, where, ...) HERE_##where([TL_OP_##name] = &&op_##name, )
#define OPERATION(name, where, ...) HERE_##where([TL_OP_##name] = &&op_##name, )
#define PRIMITIVE(name, where, ...) HERE_##where([TL_OP_##name] = &&op_##name, )
#include "abi/rows.def"
		[TL_DO_COPY] = &&copy,
		[TL_DO_FETCH] = &&fetch,
		[TL_DO_JUMP] = &&jump,
		[TL_DO_JUMP_UNLESS] = &&jump_unless,
		[TL_DO_CHECK] = &&check,
		[TL_DO_CALL] = &&call,
		[TL_DO_RETURN] = &&give_back,
		[TL_DO_END] = &&end,
		[TL_DO_PACK_NUMBERS] = &&pack_numbers,
		[TL_DO_PACK] = &&pack,
		[TL_DO_PACK_SCRATCH] = &&pack,
		[TL_DO_COMPACT] = &&compact,
	};
	union tl_cell *slots =
		alloca((r->temporary_count + r->parameter_count + r->start_count) * sizeof(*slots));
	char *frame = (char *)(slots += r->temporary_count);
	const s32 *at = r->code;
	const struct tl_routine *callee;

	for (u32 i = 0; i < r->parameter_count; i++)
		slot_copy(slots++, (union tl_cell *)(caller + call[3 + i]));
	memcpy(slots, r->start, r->start_count * sizeof(*slots));
	GO(0);

#define INFIX INFIX_CODE
#define FORMULA FORMULA_CODE
#define OPERATION OPERATION_CODE
#define PRIMITIVE OPERATION_CODE
#include "abi/rows.def"

copy:
	slot_copy(SLOT(at[1]), OPERAND(0));
	GO(3);
fetch:
	*SLOT(at[1]) = r->start[at[2] / sizeof(*slots) - r->parameter_count];
	GO(3);
jump:
	JUMP(1);
jump_unless:
	if (SLOT(at[1])->number)
		GO(3);
	JUMP(2);
check:
	at = error_check(c, at + 1);
	GO(0);
pack_numbers:
	slots = SLOT(at[1]);
	slots->key = (struct tl_key){ (u64 *)(slots + 1), at[2] };
	for (s32 i = 0; i < at[2]; i++)
		((u64 *)(slots + 1))[i] = SLOT(at[3 + i])->number;
	GO(3 + at[2]);
pack:
	key_pack(c, frame, at);
	GO(3 + 2 * at[2]);
compact:
	scratch_compact(c, frame, at);
	GO(3 + at[1]);
call:
	callee = (const void *)((const char *)r + at[2]);
	routine_run(c, callee, frame, at);
	GO(3 + callee->parameter_count);
give_back:
	slot_copy((union tl_cell *)(caller + call[1]), SLOT(at[1]));
end:;
}

void interpreter_run_report(struct tl_context *c, const struct tl_routine *report)
{
	routine_run(c, report, NULL, NULL);
}

void interpreter_run_printer(struct tl_context *c, const struct tl_routine *printer,
			     const u64 *words, struct tl_text *output)
{
	static const s32 call[] = { TL_DO_CALL, 0, 0, 0, sizeof(union tl_cell) };
	union tl_cell arguments[] = { { .cursor = words }, { .text = output } };

	routine_run(c, printer, (char *)arguments, call);
}
