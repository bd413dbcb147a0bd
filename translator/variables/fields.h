/* The fields of tracepoints and markers, which filters test. */
#ifndef TRANSLATOR_VARIABLES_FIELDS_H
#define TRANSLATOR_VARIABLES_FIELDS_H

#include "abi/filter.h"
#include "translator/ctype/ctype.h"

/* As struct tl_field_group, at one site. */
struct field_group {
	const char *name;
	struct expr *value;	    /* reduced, and with no calls or variables */
	const struct ctype *record; /* that it points to, or NULL for a single field */
	struct tl_member single;
};

struct field_groups {
	LIST(struct field_group) list;
};

/* Whether the site is a tracepoint or a marker. */
bool site_has_fields(const struct site *site);
/* Before reducing: notes each `$a->b` in the probe's body. */
void mentions_gather(struct unit *u, struct probe *probe);
/* Notes `@bind $name = value`, if the value is no more than `$a->b`. */
void mention_add(struct unit *u, struct probe *probe, const char *name, const struct expr *value);

/* The site's arguments, their members, and whichever of the mentions mean something there. */
void fields_list(struct unit *u, const struct site *site, const struct mentions *mentions,
		 bool bound_first, struct field_groups *out);
/* Whether a member of a struct is a field, and if so, which. */
bool field_of_member(const struct ctype_part *part, struct tl_member *out);

#endif
