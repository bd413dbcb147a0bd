/* GLOBAL=VALUE on the command line. */
#ifndef STAPRUN_SCRIPT_SETTINGS_H
#define STAPRUN_SCRIPT_SETTINGS_H

#include "abi/script.h"

/* `settings` ends with NULL. Says why if it fails. */
bool settings_apply(struct tl_context *c, const struct tl_script *script, char *const *settings);

#endif
