/* Standard input, for input.char and input.line probes. */
#ifndef STAPRUN_SESSION_INPUT_H
#define STAPRUN_SESSION_INPUT_H

#include <termios.h>

#include "abi/text.h"
#include "staprun/run/run.h"

struct input {
	int fd; /* to poll; -1 if no probe wants input, or it has ended */
	struct tl_text line;
	bool terminal_changed;
	struct termios terminal;
};

void input_open(const struct tl_script *script, struct input *input);
void input_close(struct input *input);
/* Runs the handlers on what one read gives. */
void input_read(struct run *run, struct input *input);

#endif
