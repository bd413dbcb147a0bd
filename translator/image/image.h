/* The target kernel and its modules: their symbols and types, each read on first use. */
#ifndef TRANSLATOR_IMAGE_IMAGE_H
#define TRANSLATOR_IMAGE_IMAGE_H

#include "translator/btf/btf.h"
#include "translator/elf/symbols.h"
#include "translator/location/location.h"

struct image {
	const char *module; /* its name, or "" for the kernel itself */
	const char *title;  /* for messages: "kernel 6.1.0" or "module ext4" */
	const char *path;   /* NULL if the kernel's image is missing */
	struct binary *binary;
	struct symbols symbols;
	struct btf_source *btf, *btf_outline;
	struct debug *debug;	/* image_debug.h */
	unsigned debug_efforts; /* bit N: it has been sought with enum effort N */
	/* Why these are missing, once they have been looked for. */
	const char *binary_failure, *symbols_failure, *btf_failure;
};

struct image_list {
	LIST(struct image) images;
};

struct open_images {
	struct image *kernel;
	GTree *modules;	   /* the installed ones, by name */
	GHashTable *files; /* the modules that were named by path */
	GArray *kernel_tracepoints, *module_tracepoints;
};

struct image *image_kernel(struct unit *u);
/* By its name or by the path of its file. NULL if there is none. */
struct image *image_module(struct unit *u, const char *name);
/* The modules that a name, a wildcard or a path means, by name. Returns why there are none. */
const char *images_match(struct unit *u, const char *pattern, struct image_list *out);

/* Each gives NULL on failure, with the reason in the image. */
const struct binary *image_binary(struct unit *u, struct image *image);
const struct symbols *image_symbols(struct unit *u, struct image *image);
struct btf_source *image_btf(struct unit *u, struct image *image);

/* The name in the cache of something that is derived from the image. */
const char *image_note_name(struct unit *u, const struct image *image, const char *kind);
/* The locator of abi/target.h that tells `symbol` from others of its name, or 0 if none does. */
int64_t image_locator(struct unit *u, struct image *image, const struct symbol *symbol);
/* The name that goes with that locator. */
const char *image_symbol_names(struct unit *u, struct image *image, const struct symbol *symbol);
/* A variable of this type at one of the image's symbols. */
struct location image_locate(struct unit *u, struct image *image, const struct symbol *symbol,
			     const struct ctype *type);

#endif
