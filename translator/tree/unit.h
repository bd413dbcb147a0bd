/* One compilation: its options, its target, and the program as the passes leave it. */
#ifndef TRANSLATOR_TREE_UNIT_H
#define TRANSLATOR_TREE_UNIT_H

#include "translator/base/options.h"
#include "translator/tree/ast.h"

struct unit {
	struct arena *arena;
	const struct options *options;
	struct diagnostics *diagnostics; /* tree/diag.c */
	unsigned errors;
	const struct arch *arch;    /* arch/arch.h */
	struct kernel *kernel;	    /* kernel/kernel.h */
	struct cache_choice *cache; /* cache/root.c; made on first use */
	struct library *library;    /* front/library.h */
	struct names *names;	    /* pass/ */
	struct plan *plan;	    /* place/plan.h */

	/* The files that have been opened. */
	struct open_images *images; /* image/image.h */
	GHashTable *programs;	    /* program/program.c, by the paths that we open them by */
	GHashTable *outputs;	    /* program/libraries.c: of the commands that list libraries */
	GHashTable *debug_files;    /* elf/debug_file.c */
	GHashTable *debugs;	    /* dwarf/debug.c */

	/* The user's files, then each library file that something pulled in. */
	LIST(struct file) files;

	/* The program. After pruning, only what can run or be displayed, in declaration order. */
	LIST(struct probe) probes;
	LIST(struct function) functions;
	variable_list globals;
	LIST(struct embedded_code) embedded;
};

#endif
