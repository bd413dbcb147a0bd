#include "staprun/symbols/advice.h"

#include <stdlib.h>
#include <string.h>

#include "staprun/base/buffer.h"
#include "staprun/base/message.h"
#include "staprun/symbols/process/tracker.h"

#define MOST_SUBJECTS 16

static char *subjects[MOST_SUBJECTS];
static size_t subject_count;
static bool watches_all;

void advice_watch_all(void)
{
	watches_all = true;
}

/* A program that is run over and over gets one line. */
static bool subject_is_new(const char *subject)
{
	for (size_t i = 0; i < subject_count; i++)
		if (!strcmp(subjects[i], subject))
			return false;
	if (subject_count == MOST_SUBJECTS || !(subjects[subject_count] = strdup(subject)))
		return false;
	subject_count++;
	return true;
}

static void jit_advise(const struct binary *binary)
{
	struct tl_text advice = buffer_new();
	struct tl_str text;

	binary->jit.language->advise(&advice, binary->first.pid);
	text = buffer_string(&advice);
	message_warning("process %u (%s) has frames with no name, shown as [jit]: %.*s",
			binary->first.pid, binary->jit.name, (int)text.length, text.bytes);
	buffer_free(&advice);
}

void advice_give(struct binary *binary)
{
	const struct engine *engine = &binary->engine;

	if (binary->jit.lacks_names && subject_is_new(binary->jit.name))
		jit_advise(binary);
	binary->jit.lacks_names = false;
	if (engine->language && engine->language->refuse && !engine->interpreter.runtime &&
	    spaces_announce && (watches_all || binary->claims) && subject_is_new(binary->path))
		engine->language->refuse(engine, binary->path);
}

void advice_give_all(void)
{
	for (struct binary *binary = tracker_binaries(); binary; binary = binary->next)
		advice_give(binary);
}
