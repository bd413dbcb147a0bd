#include "staprun/symbols/names.h"

#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "core/frame.h"
#include "staprun/base/buffer.h"
#include "staprun/symbols/binary/jit.h"
#include "staprun/symbols/catalog.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/kernel/lines.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/unwind/snapshots.h"

#define WANTS_SOURCE (TL_SYMBOL_FILE | TL_SYMBOL_LINE)

enum age token_age = AGE_PENDING;

static bool labels_written;
static u64 unrepeatable; /* frames that lacked names, or whose names depended on the time */

static void shortage_count(enum shortage shortage)
{
	quota_lose(shortage);
	lexicon_limit(LIFETIME_NONE);
	unrepeatable++;
}

static bool frame_list(struct tl_str text, const struct tl_frame *written, u8 flags,
		       enum realm realm)
{
	struct frame frame = { .kind = written->inlined ? FRAME_INLINED : written->kind,
			       .realm = realm };
	struct tl_text place = buffer_new();
	bool listed;

	if (written->address == TL_STACK_CUT) {
		frame.realm = REALM_NONE;
		frame.function = TL_STR(TL_FRAME_CUT_TEXT);
	} else if (written->name) {
		frame.function = tl_c_string(written->name);
	} else {
		tl_put_frame(&place, written, BY_FUNCTION | (flags & TL_SYMBOL_PATH));
		frame.function = buffer_string(&place);
	}
	if (written->module && (flags & TL_SYMBOL_MODULE || !written->name))
		frame.module = tl_c_string(flags & TL_SYMBOL_PATH ? written->module
								  : basename(written->module));
	if (written->name && written->file && flags & TL_SYMBOL_FILE) {
		frame.file = tl_c_string(written->file);
		frame.line = flags & TL_SYMBOL_LINE ? written->line : 0;
	}
	listed = !place.cut && catalog_add(text, &frame);
	buffer_free(&place);
	return listed;
}

static void frame_write(struct tl_text *t, const struct tl_frame *frame, u8 flags,
			enum position position)
{
	if (position == POSITION_ALONE)
		tl_put_frame(t, frame, flags);
	else
		tl_put_stack_frame(t, frame, flags, position == POSITION_FIRST);
}

static void frame_write_and_list(struct tl_text *t, const struct tl_frame *frame, u8 flags,
				 enum position position, enum realm realm)
{
	size_t start = t->next - t->start;
	struct tl_str text;

	frame_write(t, frame, flags, position);
	if (t->cut || t->ended)
		return;
	text = (struct tl_str){ t->start + start,
				t->next - t->start - start - (position != POSITION_ALONE) };
	if (!catalog_has(text) && !frame_list(text, frame, flags, realm))
		shortage_count(SHORTAGE_MEMORY);
}

/* A script may make a stack of single addresses, so those are listed too. A bare name is not. */
static inline void frame_put(struct tl_text *t, const struct tl_frame *frame, u8 flags,
			     enum position position, enum realm realm)
{
	if (flags & TL_SYMBOL_NAME && flags != TL_SYMBOL_NAME && catalog_is_open())
		frame_write_and_list(t, frame, flags, position, realm);
	else
		frame_write(t, frame, flags, position);
}

static void frame_set_line(struct tl_frame *frame, struct source_line line)
{
	frame->file = line.file;
	frame->line = line.line;
}

/* A return address is named by the call before it, which may have been its function's last. */
void kernel_address_put(struct tl_text *t, u64 address, enum age age, u8 flags,
			enum position position)
{
	u64 code = address - (position == POSITION_CALLER);
	struct tl_frame frame = { .address = address };
	const struct symbol *symbol =
		flags && address != TL_STACK_CUT ? kallsyms_find(code, age) : NULL;

	if (symbol) {
		frame.name = symbol->name;
		frame.offset = address - symbol->address;
		frame.size = symbol->size;
		frame.module = symbol->module;
	}
	if (symbol && flags & WANTS_SOURCE)
		frame_set_line(&frame, source_find_in_kernel(code));
	frame_put(t, &frame, flags, position, REALM_KERNEL);
}

/* Writes the calls that were inlined at the spot, and leaves the line of the outermost. */
static void inlined_calls_put(struct tl_text *t, const struct source *source,
			      struct tl_frame *frame, u8 flags)
{
	frame->inlined = true;
	for (size_t i = source->call_count; i--;) {
		frame->name = source->calls[i].name;
		frame_put(t, frame, flags, POSITION_CALLER, REALM_USER);
		frame_set_line(frame, source->calls[i].from);
	}
	frame->inlined = false;
}

static struct spot *spot_resolve(struct spot *spot, u64 time)
{
	bool is_sole = true;

	if (spot)
		spot = spot_at_time(spot, time, &is_sole);
	unrepeatable += !is_sole;
	return spot;
}

/* An interpreter's frame has its line where any other has its offset or its image. */
static u8 language_apply(struct spot *spot, struct tl_frame *frame, u8 flags)
{
	struct binary *binary = spot->binary;

	if (binary->kind == BINARY_JIT) {
		frame->kind = binary->jit.language->kind;
		binary->jit.lacks_names |= flags & TL_SYMBOL_NAME && !frame->name;
		return flags;
	}
	frame->kind = binary->code.language->kind;
	if (!(flags & TL_SYMBOL_NAME) || flags == TL_SYMBOL_NAME)
		return flags;
	return (flags | WANTS_SOURCE) & ~(TL_SYMBOL_OFFSET | TL_SYMBOL_SIZE);
}

/* The time tells which of a JIT's functions was at the address. */
static void user_frame_put(struct tl_text *t, const struct user_frame *user, u64 time, u8 flags,
			   enum position position)
{
	bool in_stack = position != POSITION_ALONE;
	struct tl_frame frame = { .address = user->address };
	struct spot *spot = spot_resolve(user->spot, time);

	if (spot) {
		frame.module = spot->binary->path;
		/* A label in a list is read back as a return address, even if it is not one. */
		if (!(flags & TL_SYMBOL_ADDRESS))
			frame.address =
				spot->label + (position == POSITION_CALLER || user->returns);
	}
	if (spot && flags & (TL_SYMBOL_NAME | WANTS_SOURCE)) {
		spot_name(spot,
			  in_stack || flags & WANTS_SOURCE || spot->binary->kind == BINARY_CODE);
		frame_set_line(&frame, spot->source.at);
		if (in_stack)
			inlined_calls_put(t, &spot->source, &frame, flags);
		frame.name = spot->function.name;
		frame.offset = spot->address + user->returns - spot->function.start;
		frame.size = spot->function.size;
		frame.module_offset = spot->address ? spot->address + user->returns : 0;
		if (!(flags & TL_SYMBOL_OFFSET) && spot->function.start)
			frame.module_offset = spot->function.start;
	}
	if (spot && spot->binary->kind >= BINARY_JIT)
		flags = language_apply(spot, &frame, flags);
	if (spot && spot->shortage)
		shortage_count(spot->shortage);
	labels_written |= spot && (!flags || (flags == TL_SYMBOL_NAME && !frame.name));
	frame_put(t, &frame, flags, position, REALM_USER);
}

bool labels_were_written(void)
{
	return labels_written;
}

/* What a result of ustack() stands for. */
static struct user_frame frame_of_mark(u64 mark, u64 *time)
{
	const struct snapshot *snapshot = snapshots_find(mark);
	const struct user_stack *stack = snapshot ? snapshot->stack : NULL;
	u8 depth = mark >> TL_SNAPSHOT_ID_BITS;

	lexicon_limit(LIFETIME_NONE);
	if (!stack || depth >= stack->count || stack->frames[depth].address == TL_STACK_CUT)
		return (struct user_frame){ 0 };
	*time = snapshot->time;
	return stack->frames[depth];
}

/* Data has no spots, since a script may go through any number of its addresses. */
void user_data_put(struct tl_text *t, const struct tl_space *space, u64 address, const u64 *anchor,
		   u8 flags)
{
	struct tl_frame frame = { .address = address };
	struct function variable = { 0 };
	struct code_mapping mapping;
	struct object *object;
	u64 bias;

	if ((anchor && !*anchor) || !(space ? tracker_find(*space, address, SOUGHT_DATA, &mapping)
					    : tracker_guess(address, &mapping))) {
		frame_put(t, &frame, flags, POSITION_ALONE, REALM_USER);
		return;
	}
	bias = mapping_bias(&mapping);
	object = object_get(mapping.binary);
	if (object &&
	    object_holds(object, address - bias, anchor ? &(u64){ *anchor - bias } : NULL)) {
		frame.module = mapping.binary->path;
		frame.module_offset = address - bias;
		object_variable(object, frame.module_offset, &variable);
		frame.name = variable.name;
		frame.offset = frame.module_offset - variable.start;
		frame.size = variable.size;
	}
	if (!frame.name && mapping.binary->shortage)
		shortage_count(mapping.binary->shortage);
	frame_put(t, &frame, flags, POSITION_ALONE, REALM_USER);
	free((char *)variable.name);
}

void user_address_put(struct tl_text *t, const struct tl_space *space, u64 address, u8 flags,
		      enum position position)
{
	struct user_frame frame = { .address = address, .returns = position == POSITION_CALLER };
	u64 time = JIT_NOW;

	if (number_is_frame_mark(address))
		frame = frame_of_mark(address, &time);
	else if (address && address != TL_STACK_CUT)
		frame.spot = space ? spot_find(*space, address - frame.returns)
				   : spot_guess(address - frame.returns);
	if (!frame.spot && position == POSITION_ALONE && address && !number_is_frame_mark(address))
		user_data_put(t, space, address, NULL, flags);
	else
		user_frame_put(t, &frame, time, flags, position);
}

static void stack_put(struct tl_text *t, const struct snapshot *snapshot, u32 most, u8 flags)
{
	const struct user_stack *stack = snapshot->stack;

	for (size_t i = 0; i < stack->count && i < most; i++)
		user_frame_put(t, &stack->frames[i], snapshot->time, flags,
			       i ? POSITION_CALLER : POSITION_FIRST);
}

/* Text that lacks names is not kept, so that each use of it is counted. */
static void stack_put_keeping(struct tl_text *t, const struct snapshot *snapshot,
			      const struct tl_snapshot_token *token)
{
	struct tl_text own = buffer_new();
	u64 before = unrepeatable;
	struct tl_str text;

	stack_put(&own, snapshot, token->most, token->flags);
	text = buffer_string(&own);
	if (own.cut)
		stack_put(t, snapshot, token->most, token->flags);
	else if (text.length)
		tl_put_bytes(t, text.bytes, text.length);
	if (!own.cut && unrepeatable == before)
		stack_set_text(snapshot->stack, text);
	buffer_free(&own);
}

void snapshot_put(struct tl_text *t, const struct tl_snapshot_token *token)
{
	const struct snapshot *snapshot = snapshots_find(token->id);
	struct user_stack *stack = snapshot ? snapshot->stack : NULL;
	u64 edition = spots_edition + (stack && stack->jit ? jit_edition : 0);
	u64 form = edition << 40 | (u64)token->most << 8 | token->flags;

	if (!stack) {
		user_address_put(t, &token->space, token->ip, token->flags, POSITION_FIRST);
		if (token->most > 1)
			user_address_put(t, NULL, TL_STACK_CUT, token->flags, POSITION_CALLER);
		return;
	}
	if (stack->form != form) {
		stack_set_text(stack, TL_STR(""));
		stack->form = form;
		stack_put(t, snapshot, token->most, token->flags);
	} else if (stack->text.length) {
		tl_put_bytes(t, stack->text.bytes, stack->text.length);
	} else {
		stack_put_keeping(t, snapshot, token);
	}
}

void address_list_put(struct tl_text *t, struct tl_str list, u8 flags, bool user)
{
	enum position position = POSITION_FIRST;
	u64 address;

	if (!tl_address_count(list)) {
		tl_put_bytes(t, list.bytes, list.length);
		return;
	}
	for (; tl_address_take(&list, &address); position = POSITION_CALLER) {
		if (user)
			user_address_put(t, NULL, address, flags, position);
		else
			kernel_address_put(t, address, AGE_ANY, flags, position);
	}
}
