/* Reaching into the kernel half: its globals, its calls, and the reports and steps that it runs. */
#include "staprun/link/private.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "abi/strings.h"
#include "core/rows.h"

#define FIRST_WORDS 1024

static int words_reserve(struct link_words *words, size_t more)
{
	size_t room = 2 * words->count + more;
	u64 *larger;

	if (words->count + more <= words->room)
		return 0;
	larger = reallocarray(words->words, room, sizeof(u64));
	if (!larger)
		return link_fail(ENOMEM, "out of memory for the kernel's globals");
	*words = (struct link_words){ larger, words->count, room };
	return 0;
}

static void answer_aim(struct tl_answer *answer, const struct link_words *words)
{
	*answer = (struct tl_answer){ (uintptr_t)(words->words + words->count),
				      words->room - words->count, 0 };
}

/* Makes a request that has `answer` in it, and appends that to the words. */
static int request_make(struct link *link, unsigned long command, void *request,
			struct tl_answer *answer, struct link_words *words, const char *what)
{
	int err = words_reserve(words, FIRST_WORDS);

	if (err)
		return err;
	answer_aim(answer, words);
	err = link_control(link, command, request, what);
	if (!err && answer->words > answer->room) {
		err = words_reserve(words, answer->words);
		answer_aim(answer, words);
		err = err ?: link_control(link, TL_IOC_FETCH, answer, what);
	}
	words->count += err ? 0 : answer->words;
	return err;
}

/* NULL after a failure. */
static const struct tl_note *note_request(struct link *link, unsigned long command, void *request,
					  struct tl_answer *answer, const char *what)
{
	link->note.count = 0;
	if (request_make(link, command, request, answer, &link->note, what))
		return NULL;
	return (const struct tl_note *)link->note.words;
}

static int globals_write(struct link *link, unsigned long command, void *request,
			 struct tl_answer *answer)
{
	const char *what = "write the kernel's globals";
	const struct tl_note *note = note_request(link, command, request, answer, what);
	const u64 *strings = note ? note->strings : NULL;
	struct tl_str message;

	if (!note || !note->error)
		return note ? 0 : -EIO;
	message = tl_unpack_string(&strings);
	return link_fail(ENOSPC, "cannot %s: %.*s", what, (int)message.length, message.bytes);
}

int link_step(struct link *link, struct tl_step_request *step, struct link_words *answer)
{
	answer->count = 0;
	return request_make(link, TL_IOC_STEP, step, &step->run.answer, answer,
			    "take a report's step in the kernel");
}

int link_pull(struct link *link, u16 id, struct link_words *entries)
{
	struct tl_pull pull = { .id = id };
	int err = 0;

	for (entries->count = 0; !err && !pull.done; pull.resumes = true)
		err = request_make(link, TL_IOC_PULL, &pull, &pull.answer, entries,
				   "read the kernel's globals");
	return err;
}

int link_thaw(struct link *link, struct tl_uses uses)
{
	struct tl_commit thaw = { .uses = (uintptr_t)uses.items, .use_count = uses.count };

	return link_control(link, TL_IOC_THAW, &thaw, "release the kernel's globals");
}

int link_push(struct link *link, struct tl_context *c, struct tl_store *s)
{
	struct link_words slice = { 0 };
	struct tl_cursor cursor = { 0 };
	int err = 0;

	while (!err && !cursor.done) {
		size_t room = cursor.needed > link->slice_words ? cursor.needed : link->slice_words;
		struct tl_push push = { .id = s->global->id };

		err = words_reserve(&slice, room);
		if (err)
			break;
		push.entries = (uintptr_t)slice.words;
		push.words = tl_rows_export(c, s, &cursor, slice.words, room);
		if (push.words)
			err = globals_write(link, TL_IOC_PUSH, &push, &push.answer);
	}
	free(slice.words);
	return err;
}

int link_commit(struct link *link, struct tl_uses uses)
{
	struct tl_commit commit = { .uses = (uintptr_t)uses.items, .use_count = uses.count };

	return globals_write(link, TL_IOC_COMMIT, &commit, &commit.answer);
}

static const struct tl_note *code_run(struct link *link, unsigned long command, u32 index,
				      const void *arguments, size_t bytes)
{
	struct tl_run run = { .index = index, .arguments = (uintptr_t)arguments, .bytes = bytes };

	return note_request(link, command, &run, &run.answer, "run script code in the kernel");
}

const struct tl_note *link_call(struct link *link, u32 call, const u64 *words, size_t count)
{
	return code_run(link, TL_IOC_CALL, call, words, count * sizeof(u64));
}

const struct tl_note *link_run_moved(struct link *link, u32 probe, struct tl_str value)
{
	return code_run(link, TL_IOC_REPORT, probe, value.bytes, value.length);
}
