#include "staprun/save/version_1.h"

#include <string.h>

#include "core/bytes.h"
#include "core/frame.h"
#include "staprun/symbols/catalog.h"

#define INLINED " (inlined)"

static bool text_starts(struct tl_str s, const char *start)
{
	return s.length >= strlen(start) && !memcmp(s.bytes, start, strlen(start));
}

static bool text_ends(struct tl_str s, const char *end)
{
	return s.length >= strlen(end) && text_starts(tl_str_from(s, s.length - strlen(end)), end);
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

static struct frame line_parse(struct tl_str line)
{
	struct frame frame = { .function = line_skip_address(line),
			       .file = TL_STR(""),
			       .module = TL_STR("") };
	struct tl_str *function = &frame.function, before, module;

	if (text_cut(function, INLINED).bytes)
		frame.kind = FRAME_INLINED;
	if (text_starts(*function, "["))
		return frame;
	if (text_ends(*function, "]") && (module = text_cut(function, " [")).bytes) {
		module.length--;
		frame.module = text_cut(&module, "/");
		if (!frame.module.bytes)
			frame.module = module;
	}
	before = *function;
	if (!text_cut(function, "+0x").bytes && frame.kind == FRAME_INLINED &&
	    text_cut(&before, " at ").bytes)
		*function = before;
	return frame;
}

/* A frame has an address, an offset or an image. A name that merely has a newline has none. */
static bool text_has_mark(struct tl_str text)
{
	static const char *const marks[] = { "]\n", "+0x", " 0x", "\n0x", INLINED };

	for (size_t i = 0; i < TL_COUNT_OF(marks); i++)
		if (memmem(text.bytes, text.length, marks[i], strlen(marks[i])))
			return true;
	return text_starts(text, "0x");
}

/* Only the kernel's image tells a realm, so the other frames go by their stack. */
static bool line_migrate(struct tl_str line)
{
	struct frame frame = line_parse(line);

	if (!text_has_mark(line) && !text_ends(line, "]"))
		frame.kind = FRAME_TEXT;
	if (text_ends(line, " [kernel]"))
		frame.realm = REALM_KERNEL;
	return catalog_add(line, &frame);
}

bool version_1_list_frames(struct tl_str key)
{
	if (tl_str_find(key, '\n') == key.length || !text_has_mark(key))
		return true;
	while (key.length) {
		u64 length = tl_str_find(key, '\n');

		if (!line_migrate((struct tl_str){ key.bytes, length }))
			return false;
		key = tl_str_from(key, tl_least(length + 1, key.length));
	}
	return true;
}
