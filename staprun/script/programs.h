/* Breakpoints are in a file, and not in a path, so a program that is upgraded escapes them. */
#ifndef STAPRUN_SCRIPT_PROGRAMS_H
#define STAPRUN_SCRIPT_PROGRAMS_H

#include "abi/script.h"

/* Notes which file each probed path names. `target` is the process of -x, or 0. */
void programs_note(const struct tl_script *script, u64 target);
/* Warns, once for each, of the paths that name another file now. */
void programs_check(void);

#endif
