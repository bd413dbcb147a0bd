/* The script as it was written, with the code that no probe uses and the code that passes drop. */
#ifndef TRANSLATOR_PASS_WRITTEN_H
#define TRANSLATOR_PASS_WRITTEN_H

#include "translator/tree/unit.h"

/* Keeps the code of u->files, before binding changes it or pulls in libraries. */
void written_keep(struct unit *u);
/* Reports each name in it that means nothing, and each call with the wrong number of arguments. */
void written_check(struct unit *u);

#endif
