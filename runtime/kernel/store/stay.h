/*
 * A stay is the time for which a task of staprun's has a CPU's first context and some locks, with
 * interrupts off. Most are short. One that runs a script's code or goes through a whole array may
 * not be, and so it can pause: it keeps its locks and its CPU, and gives up all else. From then on
 * an event that needs one of those locks is lost at once, and counted, so that no CPU waits.
 */
#ifndef TL_KERNEL_STORE_STAY_H
#define TL_KERNEL_STORE_STAY_H

#include "kernel/store/store.h"

#include "kernel/context/lock.h"

struct tl_stay {
	struct tl_hold *holds; /* by rising address */
	u32 count;
	/* If so it has its own workspace, which the caller sets up in `own`. */
	bool may_pause;
	/* What it has of a context while it is out of one, and the CPU's while it is in. */
	struct tl_context own;

	struct tl_context *context;
	unsigned long interrupts;
	u64 pause_due;
	u32 breaths;
	s64 actions_left;
	unsigned long stop_seen; /* in jiffies, or 0 */
	bool abandoned;
};

/* Waits until it has the locks, unless the task is killed. */
int tl_stay_begin(struct tl_stay *stay);
void tl_stay_end(struct tl_stay *stay);
/* Between these two the task may sleep. */
void tl_stay_pause(struct tl_stay *stay);
void tl_stay_resume(struct tl_stay *stay);

/* Some globals, as staprun lists them, and a stay for those that have one of `roles`. */
struct tl_roster {
	struct tl_use *uses;
	u32 use_count;
	struct tl_stay stay;
};

/* It has to be closed whether or not this succeeds. */
int tl_roster_open(struct tl_roster *roster, u64 uses, u64 count, unsigned roles);
void tl_roster_close(struct tl_roster *roster);

#define tl_roster_each(use, roster, wanted)                     \
	for (const struct tl_use *use = (roster)->uses;         \
	     use < (roster)->uses + (roster)->use_count; use++) \
		if (use->roles & (wanted))

#endif
