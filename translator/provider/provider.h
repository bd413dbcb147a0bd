/* A provider is a family of probe points. It turns a point as written into the sites it means. */
#ifndef TRANSLATOR_PROVIDER_PROVIDER_H
#define TRANSLATOR_PROVIDER_PROVIDER_H

#include "translator/provider/site.h"

struct resolution {
	LIST(struct site) sites;
	/* With no sites, why not: the message for the user, unless the point is optional. */
	const char *failure;
	/* A better message, or NULL, that is worth its cost only if it will be shown. Optional. */
	const char *(*explain)(struct unit *u, const struct point *point);
	/* How many of the sites are in kernel code that is not safe, and why the first is not. */
	int refused;
	const char *refusal;
};

struct provider {
	/*
	 * Components joined by dots, with (STR) or (NUM) where there is a parameter and brackets
	 * round what is optional: "timer.ms(NUM)[.randomize(NUM)]".
	 */
	const char *pattern;
	/* `point` matches the pattern, and its components' names hold no wildcards. */
	void (*resolve)(struct unit *u, const struct point *point, struct resolution *out);
};

/* Each family's rows, ending in an empty one; the list ends in NULL. */
extern const struct provider *const provider_families[];
/* Why a point that SystemTap has is left out on purpose, or NULL if it is not one of those. */
const char *point_refusal(const struct point *point);

/* Aliases ROOT.NAME and ROOT.NAME.return, which are too many to read unless they are used. */
struct alias_source {
	const char *title;	  /* what messages call their text */
	const char *const *roots; /* ends in NULL */
	/* Each NAME, at least once. */
	void (*list)(struct unit *u, void (*each)(const char *name, void *data), void *data);
	/* The text of each alias that has this name. */
	void (*write)(struct unit *u, const char *root, const char *name, bool returns,
		      void (*each)(const char *text, void *data), void *data);
};

/* Ends in NULL. */
extern const struct alias_source *const alias_sources[];

/*
 * Calls `each` with every spelling of every pattern. A form's parameters are literals whose kind
 * alone matters.
 */
void provider_forms(struct unit *u,
		    void (*each)(const struct provider *, const struct point *form, void *data),
		    void *data);
/* A form as listings show it: "timer.ms(number)". */
const char *form_text(struct unit *u, const struct point *form);

struct site *site_add(struct unit *u, struct resolution *out, enum site_kind kind,
		      const char *point);
const char *point_text(struct unit *u, const struct point *point);
/* Adds a component, with `text` as its parameter unless that is NULL. */
void point_append(struct unit *u, struct point *point, const char *name, const char *text);
/* The component with this name, or NULL. */
const struct component *point_find(const struct point *point, const char *name);
/* The string that the component with this name has, or NULL if there is none. */
const char *point_string(const struct point *point, const char *name);
/* The number that the component with this name has, or `absent` if there is none. */
int64_t point_number(const struct point *point, const char *name, int64_t absent);

#endif
