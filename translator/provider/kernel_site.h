/* A site in the code of the kernel or of a module, and its target variables. */
#ifndef TRANSLATOR_PROVIDER_KERNEL_SITE_H
#define TRANSLATOR_PROVIDER_KERNEL_SITE_H

#include "translator/dwarf/debug.h"
#include "translator/provider/kernel_code.h"
#include "translator/provider/provider.h"

struct kernel_place {
	struct kernel_code_site at;
	const struct code_point *code; /* NULL for a function's entry */
	enum code_choice choice;
};

/* NULL for a place that a wildcard passes over. */
struct site *kernel_site_add(struct unit *u, struct resolution *out, const char *point,
			     const struct kernel_place *place);

/* The same for a place that DWARF describes. Also NULL if its code has been discarded. */
struct site *kernel_site_add_code(struct unit *u, struct resolution *out, const char *point,
				  struct image *image, const struct code_point *code,
				  enum code_choice choice);
/*
 * Refuses a point if none of its places is safe. If only some are not, they stay, for the runtime
 * to refuse and count.
 */
void kernel_sites_check(struct resolution *out);

/* The point as written, but with these names in place of its strings. */
const char *kernel_point_text(struct unit *u, const struct point *point, const char *module,
			      const char *function, const char *label);
/* The pattern in a point with statement(), or with function().label(). */
const char *statements_pattern(const struct point *point);
/* Adds the places, and returns a hint for when there are none. */
const char *statements_find(struct debug *debug, const struct point *point,
			    const struct code_pattern *pattern, struct code_points *found);
/* "NAME@FILE:LINE" */
const char *code_point_text(struct unit *u, const struct code_point *code);
/* The kernel, or the modules that the point names. Returns why there are none. */
const char *kernel_point_images(struct unit *u, const struct point *point, struct image_list *out);

/* function.c */
void kernel_function_resolve(struct unit *u, const struct point *point, struct resolution *out);

#endif
