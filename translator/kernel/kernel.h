/* The kernel that a script is built for: where its files are, and how it is configured. */
#ifndef TRANSLATOR_KERNEL_KERNEL_H
#define TRANSLATOR_KERNEL_KERNEL_H

#include <glib.h>
#include <stdbool.h>

struct unit;

/* A path is NULL where that file is missing. Only code that needs the file complains. */
struct kernel {
	const char *release;
	bool running;	       /* it is this machine's, so /sys and /proc describe it */
	const char *root;      /* what its files are installed under: "", a sysroot or our cache */
	const char *build_dir; /* kbuild's, with the headers */
	const char *image;     /* bootable, usually compressed */
	const char *modules_dir; /* lib/modules/RELEASE */
	const char *config;	 /* read on first use */
	const char *notes;	 /* their folder in the cache, named on first use */
};

/* The one that -r names, or the running one, or under --vm the guest's. Quick, and never fails. */
struct kernel *kernel_find(struct unit *u);

/*
 * Every kernel under the sysroot or /, and in the cache's kernels/RELEASE, newest first. They are
 * in the unit's arena; the caller frees the array.
 */
GPtrArray *kernel_list(struct unit *u);
/* Whether it has headers; if not, this reports it with the remedy. */
bool kernel_require_headers(struct unit *u);
/* The sentence, with its remedy, for an image that this user may not read. */
const char *kernel_image_refusal(struct unit *u);

/* The value of "CONFIG_NAME", "" if it is not set, or NULL if the configuration is missing. */
const char *kernel_config(struct unit *u, const char *name);
/* Whether that is "y". */
bool kernel_has(struct unit *u, const char *option);
/* The whole name of one of the cache's notes about this kernel. */
const char *kernel_note_name(struct unit *u, const char *name);
/* Mixes in what tells this kernel from any other, a rebuilt one of the same release included. */
void kernel_identify(struct unit *u, GChecksum *key);

/* What in a kernel's configuration rules modules out. The text follows the kernel's name. */
struct kernel_flaw {
	const char *text, *remedy;
};

/* NULL if there is none. */
const struct kernel_flaw *kernel_flaw_find(struct unit *u);

#endif
