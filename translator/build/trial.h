/* What one trial module teaches about a kernel: kbuild's commands, and the kernel's features. */
#ifndef TRANSLATOR_BUILD_TRIAL_H
#define TRANSLATOR_BUILD_TRIAL_H

struct unit;

/* In the trial's folder: the command files that kbuild wrote, and what else it linked in. */
#define TRIAL_COMPILE "compile.cmd"
#define TRIAL_LINK "link.cmd"
#define TRIAL_FINISH "finish.cmd"
#define TRIAL_MODULE_OBJECT "module.o"
#define TRIAL_COMMON_OBJECT "module-common.o"
/* HAVE_NAME for each NAME.c that compiles, in this folder of runtime/kernel or of an architecture.
 */
#define TRIAL_FEATURE_FOLDER "feature"
#define TRIAL_FEATURES "features.h"

/* The trial's folder in the cache, made on first use, or NULL after reporting an error. */
const char *trial_get(struct unit *u);

#endif
