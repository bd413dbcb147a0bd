/* Every name that a probe point can have: the providers' forms and the aliases, in one tree. */
#ifndef TRANSLATOR_PASS_CATALOG_H
#define TRANSLATOR_PASS_CATALOG_H

#include "translator/provider/provider.h"

/* One thing that a point can mean: a provider's form, or one of an alias's names. */
struct meaning {
	const struct point *name;
	const struct provider *provider;
	const struct probe_decl *alias;
	struct file *file; /* the alias's */
};

struct match {
	const struct meaning *meaning;
	/* The point, with no wildcard in the part that the meaning's name covers. */
	struct point point;
};

struct matches {
	LIST(struct match) list;
};

struct catalog *catalog_open(struct unit *u);

/* In the order of their names, an alias before a provider. */
struct matches catalog_match(struct catalog *catalog, const struct point *point);
/* For a point with no matches, the rest of a message that says what might be meant. */
const char *catalog_advice(struct catalog *catalog, const struct point *point);
void catalog_each(struct catalog *catalog, void (*each)(const struct meaning *, void *data),
		  void *data);

bool point_has_wildcard(const struct point *point);

#endif
