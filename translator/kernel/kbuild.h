/* One run of the kernel's own build system, on a module in a folder of ours. */
#ifndef TRANSLATOR_KERNEL_KBUILD_H
#define TRANSLATOR_KERNEL_KBUILD_H

#include "translator/os/command.h"

/* Every module is built under this name, the longest allowed, which is overwritten at the end. */
#define KBUILD_MODULE "tapline_module_with_a_name_that_leaves_room_for_any_one"

struct kbuild {
	const char *folder; /* it has a link named runtime, which is on the include path */
	GString *rules;	    /* the Kbuild file */
	struct command make;
};

/* Of a file or a folder of the runtime. */
const char *runtime_path(struct unit *u, const char *name);
/* The one of those that is the kernel's architecture's. It has to be on the include path too. */
const char *runtime_arch_folder(struct unit *u);

/* Reports its errors. If it succeeds, call kbuild_end(). */
bool kbuild_begin(struct unit *u, struct kbuild *kbuild);
void kbuild_end(struct unit *u, struct kbuild *kbuild);

/* Each adds NAME.o to the module: compiled from `text` with more flags, or built earlier. */
bool kbuild_add_source(struct unit *u, struct kbuild *kbuild, const char *name, const char *text,
		       const char *flags);
bool kbuild_add_object(struct unit *u, struct kbuild *kbuild, const char *name, const char *path);
/* Shows a file in the folder, and so on the include path. */
bool kbuild_link(struct unit *u, struct kbuild *kbuild, const char *name, const char *path);

/* Makes the goals that were added to `make`. A failure is the caller's to report. */
bool kbuild_run(struct unit *u, struct kbuild *kbuild);
/* Reports a failure if it came from a missing program, and tells whether it did. */
bool kbuild_report_tools(struct unit *u, const struct kbuild *kbuild);

/* The compiler that the kernel asks for, once kbuild has run for it; else NULL. */
const char *kbuild_compiler(struct unit *u);
/* The Debian package that has it: gcc-12 for x86_64-linux-gnu-gcc-12. */
const char *compiler_package(const char *compiler);
/* A cache key for what is compiled for this kernel. */
GChecksum *kbuild_key_new(struct unit *u);

#endif
