/* Which of its functions a kernel or a module offers for tracing. */
#ifndef TRANSLATOR_ELF_TRACING_H
#define TRANSLATOR_ELF_TRACING_H

#include "translator/elf/symbols.h"

/* These set each function's `tracing`. A kernel's list has to be in order of address. */
void tracing_mark(struct symbol_list *list, const struct binary *binary);
/* It leaves them unknown where tracefs cannot be read. */
void tracing_mark_running(struct symbol_list *list);

#endif
