#include "staprun/symbols/unwind/codes.h"

#include <search.h>
#include <string.h>

#include "core/unicode.h"
#include "staprun/base/buffer.h"
#include "staprun/symbols/process/tracker.h"

struct numbered {
	u64 number;
	u32 era;
	struct binary *binary;
	struct numbered *next;
};

static struct numbered *numbers;
static void *number_tree;
static u32 latest_era;

static int number_compare(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

struct binary *codes_find(u64 number)
{
	struct numbered **known =
		tfind(&(struct numbered){ .number = number }, &number_tree, number_compare);

	return known ? (*known)->binary : NULL;
}

/* The contents are the two names, each with a NUL, and then the lines. */
static bool contents_put(struct tl_text *t, const struct tl_code *code, u64 bytes)
{
	const u64 *data = code->data;

	for (int i = 0; i < TL_CODE_PARTS; i++) {
		const struct tl_part part = code->parts[i];

		if (part.bytes > bytes - ((const char *)data - (const char *)code))
			return false;
		if (i == TL_CODE_LINES) {
			tl_put_bytes(t, (const char *)data, part.bytes);
		} else {
			tl_put_characters(t, data, part.bytes, part.width);
			tl_put_bytes(t, "", 1);
		}
		data += (part.bytes + sizeof(u64) - 1) / sizeof(u64);
	}
	return true;
}

static struct code code_of(struct tl_str contents, u32 first_line, u32 form)
{
	const char *file = strchr(contents.bytes, '\0') + 1, *lines = strchr(file, '\0') + 1;

	return (struct code){
		.language = &language_python,
		.name = contents.bytes,
		.file = file,
		.first_line = first_line,
		.form = form,
		.lines = { lines, contents.bytes + contents.length - lines },
	};
}

static void number_add(u64 number, struct binary *binary)
{
	struct numbered *n = quota_alloc(sizeof(*n));

	if (n)
		*n = (struct numbered){ number, latest_era, binary, numbers };
	if (!n || !tsearch(n, &number_tree, number_compare)) {
		quota_free(n, sizeof(*n));
		return;
	}
	binary->users++;
	numbers = n;
}

bool codes_define(u64 number, const struct tl_frames *frames, const struct tl_code *code, u64 bytes)
{
	struct numbered **known =
		tfind(&(struct numbered){ .number = number }, &number_tree, number_compare);
	struct tl_text contents = buffer_new();
	bool is_sound;

	if (!numbers || (s32)(frames->era - latest_era) > 0)
		latest_era = frames->era;
	if (known)
		return true;
	is_sound = bytes >= sizeof(*code) && contents_put(&contents, code, bytes);
	if (is_sound && !contents.cut) {
		struct code wanted =
			code_of(buffer_string(&contents), code->first_line, frames->form);
		struct binary *binary = tracker_adopt(&wanted);

		if (binary)
			number_add(number, binary);
	}
	buffer_free(&contents);
	return is_sound;
}

/* Records are read in order, so an era's are over once the next but one has begun. */
void codes_sweep(void)
{
	for (struct numbered **link = &numbers, *n; (n = *link);) {
		if (latest_era - n->era < 2) {
			link = &n->next;
			continue;
		}
		*link = n->next;
		n->binary->users--;
		tdelete(n, &number_tree, number_compare);
		quota_free(n, sizeof(*n));
	}
}
