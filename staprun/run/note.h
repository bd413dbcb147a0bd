/* Taking in what came of the script's code in the kernel. */
#ifndef STAPRUN_RUN_NOTE_H
#define STAPRUN_RUN_NOTE_H

#include "staprun/run/run.h"

/*
 * Prints what it printed, and then gives its result or raises its error. Either result may be NULL,
 * and the string is in scratch space. A NULL note is a failure of the link's. Returns what follows.
 */
const struct tl_note *note_take(struct run *run, const struct tl_note *note, s64 *number,
				struct tl_str *string);

#endif
