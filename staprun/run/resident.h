/* staprun's copies of the kernel's globals. A failure is reported, and ends the run. */
#ifndef STAPRUN_RUN_RESIDENT_H
#define STAPRUN_RUN_RESIDENT_H

#include "core/rows.h"
#include "staprun/run/run.h"

#define uses_each(use, uses, wanted)                                                            \
	for (const struct tl_use *use = (uses).items; use < (uses).items + (uses).count; use++) \
		if (use->roles & (wanted))

/* The result lasts until the next call. */
struct tl_uses globals_select(const struct tl_script *script,
			      bool (*wanted)(const struct tl_global *g), unsigned roles);

/* Gives the kernel all of them, as the command line and `begin` left them. */
bool resident_publish(struct run *run);
/* Copies in those that are still needed once the probes are off. */
bool resident_settle(struct run *run);
/* Gives the kernel those that have one of these roles, all at one moment. */
bool resident_give(struct run *run, struct tl_uses uses, unsigned roles);
/* Copies in those that have one of these roles, while no probe is armed. */
bool resident_take(struct run *run, struct tl_uses uses, unsigned roles);

/* Is given each entry of a global, in order. False stops that. */
typedef bool resident_visit_fn(struct run *run, const struct tl_use *use,
			       const struct tl_entry *entry);
/* Adds it to staprun's copy. */
bool resident_import(struct run *run, const struct tl_use *use, const struct tl_entry *entry);
/* Shows what the kernel has, or had when it was frozen. */
bool resident_visit(struct run *run, const struct tl_use *use, resident_visit_fn *visit);

#endif
