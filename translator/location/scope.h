/* The target variables of a site: their names, their types and how to reach them. */
#ifndef TRANSLATOR_LOCATION_SCOPE_H
#define TRANSLATOR_LOCATION_SCOPE_H

#include "translator/location/location.h"

struct debug;

enum role {
	ROLE_PARAMETER, /* in a return probe, its location is that in the entry's handler */
	ROLE_LOCAL,
	ROLE_RESULT, /* $return */
};

struct scope_variable {
	const char *name;
	enum role role;
	bool is_text;		  /* a script gets the string that it points to */
	bool is_alias;		  /* $$return lists it under another name */
	struct location location; /* has a type even if it is invalid; cloned at each use */
};

struct scope_variables {
	LIST(struct scope_variable) list; /* of two with one name, the earlier hides the later */
	const char *lacking;		  /* why there may be more than these, or NULL */
	const struct ctype *result; /* in a return probe, as BTF or DWARF declares it, or NULL */
	bool is_32_bit;		    /* its registers are */
};

/* How hard to look. Opening a kernel's DWARF takes time, and may mean downloading it. */
enum effort {
	EFFORT_PARAMETERS, /* only the parameters and the result matter */
	EFFORT_EVERYTHING,
};

/* How a handler reaches what a file describes. Only the kernel's files need `debug`. */
struct debug_access {
	int regs; /* its argument that is a struct pt_regs * */
	/* The memory at an address of the file's, wherever the file has been loaded. */
	struct location (*global)(struct unit *u, const struct debug_access *access,
				  struct debug *debug, uint64_t address, const struct ctype *type);
	void *data;
};

/* A provider makes this the first member of a struct of its own. */
struct scope {
	const char *name;     /* $$name, and what messages call the site */
	const char *system;   /* $$system, or NULL */
	const char *provider; /* $$provider, or NULL */
	const char *places;   /* where @cast and @var look by default, as in their last argument */
	bool in_user_space;
	bool partial_registers; /* the site's registers are whole only if probe->uses_regs */

	void (*list)(struct unit *u, const struct scope *scope, enum effort effort,
		     struct scope_variables *out);
	/* A variable from outside the function. False if there is none. May be NULL. */
	bool (*find_outer)(struct unit *u, const struct scope *scope, const char *name,
			   enum effort effort, struct location *out);
	/* @var in `places`, if the site knows a shorter way there. `file` may be NULL. */
	struct location (*find_global)(struct unit *u, const struct scope *scope, const char *name,
				       const char *file);
	/* That shorter way, to a program's variables. May be NULL. */
	struct debug_access (*access)(const struct scope *scope);

	/* Where int_arg() and the like look, as an enum tl_arguments. NULL for the usual. */
	int (*arguments)(struct unit *u, const struct scope *scope);
	/* As go_number_offset(), for the probed file. May be NULL. */
	int (*goroutine_number)(const struct scope *scope);

	bool returns;	       /* so it has @entry, for which see struct probe_pair */
	int data_argument;     /* of both handlers of the pair */
	bool keeps_parameters; /* the provider does, so they need no @entry */
};

struct scope_variable *scope_add(struct unit *u, struct scope_variables *out, const char *name,
				 enum role role, const struct ctype *type,
				 struct location location);
const struct scope_variable *scope_find(const struct scope_variables *variables, const char *name);

#endif
