#include "staprun/session/input.h"

#include <errno.h>
#include <unistd.h>

#include "staprun/base/buffer.h"
#include "staprun/run/report.h"

static bool trigger_is_used(const struct tl_script *script, enum tl_trigger trigger)
{
	for (u32 i = 0; i < script->report_count; i++)
		if (script->reports[i].trigger == trigger)
			return true;
	return false;
}

static void trigger_fire(struct run *run, enum tl_trigger trigger, struct tl_str value)
{
	for (u32 i = 0; i < run->script->report_count && !run_is_over(run); i++)
		if (run->script->reports[i].trigger == trigger)
			report_run(run, &run->script->reports[i], value);
}

/* Has the terminal pass on each key as it is pressed, and not echo it. */
static void terminal_unbuffer(struct input *input)
{
	struct termios changed;

	if (tcgetpgrp(input->fd) != getpgrp() || tcgetattr(input->fd, &input->terminal))
		return;
	changed = input->terminal;
	changed.c_lflag &= ~(ICANON | ECHO);
	changed.c_cc[VMIN] = 1;
	changed.c_cc[VTIME] = 0;
	input->terminal_changed = !tcsetattr(input->fd, TCSANOW, &changed);
}

void input_open(const struct tl_script *script, struct input *input)
{
	bool characters = trigger_is_used(script, TL_TRIGGER_INPUT_CHAR);

	*input = (struct input){ .fd = -1, .line = buffer_new() };
	if (characters || trigger_is_used(script, TL_TRIGGER_INPUT_LINE))
		input->fd = STDIN_FILENO;
	if (characters)
		terminal_unbuffer(input);
}

void input_close(struct input *input)
{
	if (input->terminal_changed)
		tcsetattr(STDIN_FILENO, TCSANOW, &input->terminal);
	buffer_free(&input->line);
}

static void line_finish(struct run *run, struct input *input)
{
	struct tl_text *line = &input->line;

	run->context.lost[TL_LOST_STRING_ENDS] += line->cut;
	if (line->next != line->start)
		trigger_fire(run, TL_TRIGGER_INPUT_LINE, buffer_string(line));
	line->next = line->start;
	line->cut = false;
}

/* A NUL cannot be in a string, where it would start a token. */
static void character_take(struct run *run, struct input *input, const char *character)
{
	struct tl_text *line = &input->line;
	struct tl_str value = { character, *character != '\0' };

	trigger_fire(run, TL_TRIGGER_INPUT_CHAR, value);
	if ((u64)(line->next - line->start) < tl_limits.string_bytes)
		tl_put_bytes(line, value.bytes, value.length);
	else
		line->cut = trigger_is_used(run->script, TL_TRIGGER_INPUT_LINE);
	if (*character == '\n')
		line_finish(run, input);
}

void input_read(struct run *run, struct input *input)
{
	char bytes[4096];
	ssize_t count = read(input->fd, bytes, sizeof(bytes));

	for (ssize_t i = 0; i < count; i++)
		character_take(run, input, &bytes[i]);
	if (!count || (count < 0 && errno != EINTR && errno != EAGAIN)) {
		line_finish(run, input);
		input->fd = -1;
	}
}
