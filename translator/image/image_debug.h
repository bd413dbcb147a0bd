/* The DWARF of the kernel and its modules, which distributions ship apart. */
#ifndef TRANSLATOR_IMAGE_IMAGE_DEBUG_H
#define TRANSLATOR_IMAGE_IMAGE_DEBUG_H

#include "translator/dwarf/debug.h"
#include "translator/image/image.h"

/* NULL if it cannot be had. Only EFFORT_EVERYTHING goes as far as asking debuginfod. */
struct debug *image_debug(struct unit *u, struct image *image, enum effort effort);
/* From its BTF, or else from its DWARF. NULL if it has neither. */
struct ctype_source *image_types(struct unit *u, struct image *image);
/* Ends a sentence such as "lines need" with what is missing and the remedy. */
const char *image_debug_lacking(struct unit *u, const struct image *image, const char *what);
/* The image's own symbol for one of the debug file's. NULL if it has none, or discards it. */
const struct symbol *image_symbol_for(struct unit *u, struct image *image,
				      const struct debug_symbol *symbol);
struct debug_access image_access(struct image *image, int regs);

#endif
