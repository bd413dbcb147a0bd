#include "core/frame.h"
#include "core/put.h"

#define ADDRESS_DIGITS 16

static void frame_put_number(struct tl_text *t, const char *before, u64 number)
{
	tl_put_c_string(t, before);
	tl_put_number(t, (s64)number, (struct tl_field){ .precision = -1, .conversion = 'p' });
}

static void frame_put_module(struct tl_text *t, const struct tl_frame *frame, u8 flags)
{
	const char *name = frame->module;

	for (const char *at = name; !(flags & TL_SYMBOL_PATH) && *at; at++)
		if (*at == '/')
			name = at + 1;
	tl_put_c_string(t, name);
}

static void frame_put_source(struct tl_text *t, const struct tl_frame *frame, u8 flags)
{
	if (flags & TL_SYMBOL_FILE)
		tl_put_c_string(t, frame->file);
	if (flags & TL_SYMBOL_FILE && !frame->line)
		return;
	if (flags & TL_SYMBOL_FILE && flags & TL_SYMBOL_LINE)
		tl_put_char(t, ':');
	if (flags & TL_SYMBOL_LINE)
		tl_put_decimal(t, frame->line);
}

static void frame_put_named(struct tl_text *t, const struct tl_frame *frame, u8 flags)
{
	if (flags & TL_SYMBOL_ADDRESS) {
		frame_put_number(t, "", frame->address);
		tl_put_c_string(t, " : ");
	}
	tl_put_c_string(t, frame->name);
	if (flags & TL_SYMBOL_OFFSET && !frame->inlined)
		frame_put_number(t, "+", frame->offset);
	if (flags & TL_SYMBOL_SIZE && frame->size && !frame->inlined)
		frame_put_number(t, "/", frame->size);
	if (flags & TL_SYMBOL_FILE && frame->file) {
		tl_put_c_string(t, " at ");
		frame_put_source(t, frame, flags);
	}
	if (flags & TL_SYMBOL_MODULE) {
		tl_put_c_string(t, " [");
		frame_put_module(t, frame, flags);
		tl_put_char(t, ']');
	}
	if (frame->inlined)
		tl_put_c_string(t, TL_FRAME_INLINED_TEXT);
}

/* A short form has only the place in the module, which addr2line can use. */
static void frame_put_unnamed(struct tl_text *t, const struct tl_frame *frame, u8 flags)
{
	if (flags & TL_SYMBOL_OFFSET && flags & TL_SYMBOL_MODULE) {
		frame_put_number(t, "", frame->address);
		tl_put_char(t, ' ');
	}
	tl_put_char(t, '[');
	frame_put_module(t, frame, flags);
	if (frame->module_offset)
		frame_put_number(t, "+", frame->module_offset);
	tl_put_char(t, ']');
}

void tl_put_frame(struct tl_text *t, const struct tl_frame *frame, u8 flags)
{
	if (flags & TL_SYMBOL_ADDRESS)
		tl_put_char(t, ' ');
	if (flags & TL_SYMBOL_NAME && frame->name)
		frame_put_named(t, frame, flags);
	else if (flags & TL_SYMBOL_NAME && flags != TL_SYMBOL_NAME && frame->module)
		frame_put_unnamed(t, frame, flags);
	else if (flags & (TL_SYMBOL_FILE | TL_SYMBOL_LINE) && frame->file)
		frame_put_source(t, frame, flags);
	else if (flags & TL_SYMBOL_NAME || !(flags & TL_SYMBOL_MODULE))
		frame_put_number(t, "", frame->address);
	else if (frame->module)
		frame_put_module(t, frame, flags);
	else
		tl_put_c_string(t, "<unknown>");
}

void tl_put_stack_frame(struct tl_text *t, const struct tl_frame *frame, u8 flags, bool first)
{
	if (!flags && !first)
		tl_put_char(t, ' ');
	if (flags && frame->address == TL_STACK_CUT)
		tl_put_c_string(t, flags & TL_SYMBOL_ADDRESS ? " " TL_FRAME_CUT_TEXT
							     : TL_FRAME_CUT_TEXT);
	else
		tl_put_frame(t, frame, flags);
	if (flags)
		tl_put_char(t, '\n');
}

static bool list_is_at_blank(struct tl_str list)
{
	return list.length && (*list.bytes == ' ' || *list.bytes == '\n' || *list.bytes == '\t');
}

bool tl_address_take(struct tl_str *list, u64 *address)
{
	struct tl_str rest;
	u64 digits = 0;

	while (list_is_at_blank(*list))
		*list = tl_str_from(*list, 1);
	rest = *list;
	if (rest.length > 2 && !memcmp(rest.bytes, "0x", 2))
		rest = tl_str_from(rest, 2);
	for (*address = 0; digits < rest.length && tl_digit_value(rest.bytes[digits]) < 16;
	     digits++)
		*address = *address << 4 | tl_digit_value(rest.bytes[digits]);
	rest = tl_str_from(rest, digits);
	if (!digits || digits > ADDRESS_DIGITS || (rest.length && !list_is_at_blank(rest)))
		return false;
	*list = rest;
	return true;
}

u64 tl_address_count(struct tl_str list)
{
	u64 count = 0, address;

	while (tl_address_take(&list, &address))
		count++;
	return list.length ? 0 : count;
}
