/* What abi/session.h promises a script's user half. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "abi/primitives.h"
#include "abi/session.h"
#include "abi/strings.h"
#include "abi/task.h"
#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/output/escape.h"
#include "staprun/output/output.h"
#include "staprun/run/note.h"
#include "staprun/run/postpone.h"
#include "staprun/run/shell.h"

#define MOST_REMEMBERED_WARNINGS 10000

void tl_exit(struct tl_context *c)
{
	run_exit(run_of(c));
}

void tl_call_kernel(struct tl_context *c, u32 call, const u64 *words, u32 count, s64 *number,
		    struct tl_str *string)
{
	struct run *run = run_of(c);

	note_take(run, link_call(run->link, call, words, count), number, string);
}

static int text_compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void warning_write(struct tl_str text)
{
	message_warning("%.*s", (int)text.length, text.bytes);
}

void tl_warn(struct tl_context *c, struct tl_str message)
{
	static void *seen;
	static u32 seen_count;
	char *text = escape_message(message);

	if (text && !tfind(text, &seen, text_compare)) {
		postpone(run_of(c), warning_write, tl_c_string(text));
		if (run_of(c)->options->verbosity < 2 && seen_count < MOST_REMEMBERED_WARNINGS &&
		    tsearch(text, &seen, text_compare)) {
			seen_count++;
			return;
		}
	}
	free(text);
}

void tl_system(struct tl_context *c, struct tl_str command)
{
	postpone(run_of(c), shell_start, command);
}

void tl_save_sample(struct tl_context *c, const struct tl_global *g, const u64 *value, s64 sample)
{
	save_sample(&run_of(c)->save, g, value, sample);
}

void tl_switch_file(struct tl_context *c)
{
	(void)c;
	output_switch();
}

s64 tl_argument_count(struct tl_context *c)
{
	return run_of(c)->script->argument_count;
}

struct tl_str tl_argument(struct tl_context *c, s64 index)
{
	if (index < 1 || index > tl_argument_count(c))
		return TL_STR("");
	return tl_c_string(run_of(c)->script->arguments[index - 1]);
}

s64 tl_session_pid(struct tl_context *c)
{
	return tl_pid(c);
}

struct tl_str tl_session_module(struct tl_context *c)
{
	return tl_c_string(run_of(c)->name);
}

s64 tl_session_remote_id(struct tl_context *c)
{
	return run_of(c)->options->remote_id;
}

struct tl_str tl_session_remote_uri(struct tl_context *c)
{
	return tl_c_string(run_of(c)->options->remote_uri);
}
