/* Making a unit for the target that the options name, and freeing all that was opened for it. */
#ifndef TRANSLATOR_SETUP_SETUP_H
#define TRANSLATOR_SETUP_SETUP_H

#include "translator/tree/unit.h"

struct unit *unit_create(const struct options *options);
void unit_destroy(struct unit *u);

#endif
