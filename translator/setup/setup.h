/* Making a unit for the target that the options name, and freeing all that was opened for it. */
#ifndef TRANSLATOR_SETUP_SETUP_H
#define TRANSLATOR_SETUP_SETUP_H

#include "translator/arch/arch.h"

/* It ends in NULL. */
extern const struct arch *const architectures[];
/* NULL if there is no such. With no name, the first. */
const struct arch *arch_find(const char *name);

struct unit *unit_create(const struct options *options);
void unit_destroy(struct unit *u);

#endif
