/* Keys are text by the time that they are in a table, so this undoes what core/frame.c wrote. */
#include "staprun/symbols/frames.h"

#include <string.h>

#include "core/bytes.h"
#include "core/frame.h"
#include "staprun/base/buffer.h"
#include "staprun/symbols/names.h"

static bool text_starts(struct tl_str s, const char *start)
{
	return s.length >= strlen(start) && !memcmp(s.bytes, start, strlen(start));
}

/* Cuts the text at the last `mark`, and returns what followed that, or with no mark NULL bytes. */
static struct tl_str text_cut(struct tl_str *s, const char *mark)
{
	for (u64 at = s->length; at--;) {
		struct tl_str rest = tl_str_from(*s, at);

		if (text_starts(rest, mark)) {
			s->length = at;
			return tl_str_from(rest, strlen(mark));
		}
	}
	return (struct tl_str){ 0 };
}

/* Drops the address from "0x10 : name" and "0x10 [module+0x10]". */
static struct tl_str line_skip_address(struct tl_str line)
{
	struct tl_str rest;
	u64 address;

	if (text_starts(line, " "))
		line = tl_str_from(line, 1);
	rest = line;
	if (!text_starts(line, "0x") || !tl_address_take(&rest, &address) || !rest.length)
		return line;
	return tl_str_from(rest, text_starts(rest, " : ") ? strlen(" : ") : strlen(" "));
}

static struct key_frame line_parse(struct tl_str line)
{
	struct key_frame frame = { .function = line_skip_address(line), .module = TL_STR("") };
	struct tl_str *function = &frame.function, before, module;

	frame.inlined = text_cut(function, TL_FRAME_INLINED_TEXT).bytes;
	if (text_starts(*function, "["))
		return frame;
	if (function->length && function->bytes[function->length - 1] == ']' &&
	    (module = text_cut(function, " [")).bytes) {
		module.length--;
		frame.module = text_cut(&module, "/");
		if (!frame.module.bytes)
			frame.module = module;
	}
	before = *function;
	if (!text_cut(function, "+0x").bytes && frame.inlined && text_cut(&before, " at ").bytes)
		*function = before;
	return frame;
}

static void lines_each(struct tl_str text, key_frame_fn *each, void *arg)
{
	while (text.length) {
		u64 length = tl_str_find(text, '\n');
		struct key_frame frame = line_parse((struct tl_str){ text.bytes, length });

		if (length)
			each(arg, &frame);
		text = tl_str_from(text, tl_least(length + 1, text.length));
	}
}

static bool key_is_list(struct tl_str key)
{
	return text_starts(key, "0x") && tl_address_count(key);
}

/* A frame has an address, an offset or an image. A name that merely has a newline has none. */
bool key_has_frames(struct tl_str key)
{
	static const char *const marks[] = { "]\n", "+0x", " 0x", "\n0x", TL_FRAME_INLINED_TEXT };

	if (tl_str_find(key, '\n') == key.length)
		return false;
	for (size_t i = 0; i < TL_COUNT_OF(marks); i++)
		if (memmem(key.bytes, key.length, marks[i], strlen(marks[i])))
			return true;
	return text_starts(key, "0x");
}

/* Every kernel stack has a frame that is in no module. */
enum stack_kind key_stack_kind(struct tl_str key)
{
	static const char kernel[] = " [kernel]\n";
	u64 first;

	if (key_is_list(key) && tl_address_count(key) > 1 && tl_address_take(&key, &first))
		return (s64)first < 0 ? STACK_KERNEL : STACK_USER;
	if (!key_has_frames(key))
		return STACK_NONE;
	return memmem(key.bytes, key.length, kernel, strlen(kernel)) ? STACK_KERNEL : STACK_USER;
}

void key_frames_each(struct tl_str key, key_frame_fn *each, void *arg)
{
	struct tl_str rest = key;
	struct tl_text named;
	u64 first;

	if (!key_is_list(key) || !tl_address_take(&rest, &first)) {
		lines_each(key, each, arg);
		return;
	}
	named = buffer_new();
	address_list_put(&named, key, BY_FUNCTION, (s64)first >= 0);
	lines_each((struct tl_str){ named.start, named.next - named.start }, each, arg);
	buffer_free(&named);
}
