/* Runs a script's user half: abi/bytecode.h. */
#ifndef TL_USER_INTERPRETER_H
#define TL_USER_INTERPRETER_H

#include "abi/bytecode.h"

/* The caller prepares the context, and looks at its `error` afterwards. */
void interpreter_run_report(struct tl_context *c, const struct tl_routine *report);
void interpreter_run_printer(struct tl_context *c, const struct tl_routine *printer,
			     const u64 *words, struct tl_text *output);

#endif
