/* Reaching into the kernel half: its resident globals, its calls and its moved reports. */
#include "staprun/link/private.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "abi/strings.h"
#include "core/rows.h"

#define PULL_FIRST_WORDS (1 << 17)
#define SECTION_WORDS (sizeof(struct tl_section) / sizeof(u64))

static int pull_make_room(struct link *link, size_t words)
{
	free(link->pulled);
	link->pulled = calloc(words, sizeof(u64));
	link->pulled_room = link->pulled ? words : 0;
	return link->pulled ? 0 : link_fail(ENOMEM, "out of memory for the kernel's globals");
}

int link_pull(struct link *link, struct tl_id_list ids, const u64 **words, size_t *count)
{
	struct tl_transfer transfer = { .ids = (uintptr_t)ids.ids, .id_count = ids.count };
	int err = link->pulled ? 0 : pull_make_room(link, PULL_FIRST_WORDS);

	while (!err) {
		transfer.words = (uintptr_t)link->pulled;
		transfer.count = link->pulled_room;
		err = link_control(link, TL_IOC_PULL, &transfer, "read the kernel's globals");
		if (err != -ENOSPC)
			break;
		/* Pages that stay untouched cost nothing, and the tables may be growing. */
		err = pull_make_room(link, 2 * transfer.count);
	}
	*words = link->pulled;
	*count = transfer.count;
	return err;
}

static int push_send(struct link *link, struct tl_id_list ids, const u64 *words, size_t count)
{
	struct tl_transfer transfer = {
		.ids = (uintptr_t)ids.ids,
		.id_count = ids.count,
		.words = (uintptr_t)words,
		.count = count,
	};
	int err = link_control(link, TL_IOC_PUSH, &transfer, "write the kernel's globals");

	if (err || !transfer.failure.error)
		return err;
	return link_fail(ENOSPC, "cannot write the kernel's globals: %s", transfer.failure.message);
}

/* Shortens the section that a slice ends in, to whole entries and at least one. Returns its end. */
static u64 *push_cut(u64 *start, const u64 *end, size_t room, struct tl_section *rest)
{
	u64 *next = start;

	for (*rest = (struct tl_section){ 0 }; next < end && !rest->words;) {
		struct tl_section *section = (struct tl_section *)next;
		const u64 *section_end = next + SECTION_WORDS + section->words;

		for (next += SECTION_WORDS; next < section_end;) {
			u32 words = ((const struct tl_entry *)next)->words;

			if (next > start + SECTION_WORDS && next + words > start + room)
				break;
			next += words;
		}
		*rest = (struct tl_section){ section->id, section_end - next };
		section->words -= rest->words;
	}
	return next;
}

int link_push(struct link *link, struct tl_id_list ids, u64 *words, size_t count)
{
	const u64 *end = words + count;
	struct tl_section rest;
	int err;

	do {
		u64 *next = push_cut(words, end, link->slice_words, &rest);

		err = push_send(link, ids, words, next - words);
		ids.count = 0;
		words = next - (rest.words ? SECTION_WORDS : 0);
		if (rest.words)
			memcpy(words, &rest, sizeof(rest));
	} while (!err && words < end);
	return err;
}

/* The message has to outlive the call. */
static void run_raise(struct tl_context *c, enum tl_error error, const char *message, u32 site)
{
	struct tl_str copy = tl_copy(c, (struct tl_str){ message, strlen(message) });

	tl_raise(c, error, copy);
	c->site = site;
}

static bool run_in_kernel(struct link *link, struct tl_context *c, unsigned long command,
			  struct tl_run *run)
{
	if (link_control(link, command, run, "run script code in the kernel"))
		run_raise(c, TL_ERROR_LIMIT, link_error(), 0);
	else if (run->failure.error)
		run_raise(c, run->failure.error, run->failure.message, run->failure.site);
	return !c->error;
}

void link_call(struct link *link, struct tl_context *c, u32 call, const u64 *words, size_t count,
	       s64 *number, struct tl_str *string)
{
	struct tl_run run = {
		.index = call,
		.words = (uintptr_t)words,
		.count = count,
		.string = (uintptr_t)link->text,
		.length = link->text_room,
	};
	bool ok = run_in_kernel(link, c, TL_IOC_CALL, &run);

	*number = ok ? run.number : 0;
	*string = ok ? tl_copy(c, (struct tl_str){ link->text, run.length }) : TL_STR("");
}

void link_run_moved(struct link *link, struct tl_context *c, u32 probe)
{
	struct tl_run run = {
		.index = probe,
		.words = (uintptr_t)c->value.bytes,
		.count = c->value.length,
		.string = (uintptr_t)link->text,
		.length = link->text_room,
	};

	if (run_in_kernel(link, c, TL_IOC_REPORT, &run))
		c->value = tl_copy(c, (struct tl_str){ link->text, run.length });
}
