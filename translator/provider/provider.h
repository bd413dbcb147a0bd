/* A provider is a family of probe points. It turns a point as written into the sites it means. */
#ifndef TRANSLATOR_PROVIDER_PROVIDER_H
#define TRANSLATOR_PROVIDER_PROVIDER_H

#include "abi/script.h"
#include "translator/tree/unit.h"

struct scope; /* the target variables of a site: location/scope.h */

enum {
	SITE_NO_ARGUMENT = -1
};

enum preemption {
	PREEMPTION_OFF,	       /* the provider calls the handler with preemption off */
	PREEMPTION_ON,	       /* it may be on */
	PREEMPTION_TRACEPOINT, /* as this kernel calls a tracepoint's callbacks */
};

/*
 * One place or time at which a handler runs. A site has a trigger, a runtime provider, or both:
 * a periodic timer is a report unless placement finds that it has to be an event.
 */
struct site {
	const char *point; /* pp() */

	/* How staprun runs it as a report handler. */
	enum tl_trigger trigger;
	bool exits;		/* oneshot */
	bool needs_module;	/* procfs */
	const char *value_name; /* what a script calls the handler's string: "$value", or NULL */

	/* How the module runs it as an event handler: `runtime` names its tl_provider_NAME. */
	const char *runtime;
	bool binds_handler; /* as that provider's `binds_handlers` */
	bool visits;	    /* it may run on behalf of a task that is not the running one */
	enum preemption preemption;
	int argument_count; /* the words that follow the probe in the handler's parameters */
	int regs_argument;  /* which of them is a struct pt_regs *, or SITE_NO_ARGUMENT */
	int retry_argument; /* which is a struct tl_attempt *, or SITE_NO_ARGUMENT */
	/* If not 0, the parameter to set if the handler may read user memory after an effect. */
	int late_read_parameter;

	/* The fields of struct tl_probe, whose meaning is the trigger's or the provider's. */
	const char *module, *symbol;
	int64_t parameters[TL_PROBE_PARAMETERS];
	const uint64_t *table;
	bool optional; /* failing to arm it is counted, not fatal */

	/* If it is not NULL, a declaration that reaches this site in several ways runs once. */
	const char *identity;

	const struct scope *scope; /* NULL if it has no target variables of its own */
};

struct resolution {
	LIST(struct site) sites;
	/* With no sites, why not: the message for the user, unless the point is optional. */
	const char *failure;
	/* How many of the sites are in kernel code that is not safe, and why the first is not. */
	int refused;
	const char *refusal;
};

struct provider {
	/*
	 * Components joined by dots, with (STR) or (NUM) where there is a parameter and [.name]
	 * where one is optional: "timer.ms(NUM)[.randomize(NUM)]".
	 */
	const char *pattern;
	/* `point` matches the pattern, and its components' names hold no wildcards. */
	void (*resolve)(struct unit *u, const struct point *point, struct resolution *out);
};

/* Each family's rows, ending in an empty one; the list ends in NULL. */
extern const struct provider *const provider_families[];
/* Why a point that SystemTap has is left out on purpose, or NULL if it is not one of those. */
const char *point_refusal(const struct point *point);
/* Whether one of the program's probes is a perf counter with this name. */
bool perf_counter_exists(const struct unit *u, const char *name);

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

/* Adds a site named `point`, with no trigger, runtime provider or arguments. */
struct site *site_add(struct unit *u, struct resolution *out, const char *point);
/* Likewise, for a handler whose one argument is the interrupted registers, or NULL. */
struct site *site_add_sampler(struct unit *u, struct resolution *out, const char *point,
			      const char *runtime);
const char *point_text(struct unit *u, const struct point *point);
/* The component with this name, or NULL. */
const struct component *point_find(const struct point *point, const char *name);
/* The number that the component with this name has, or `absent` if there is none. */
int64_t point_number(const struct point *point, const char *name, int64_t absent);

#endif
