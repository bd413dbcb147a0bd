/* The user stacks that have arrived. Equal ones are kept once. */
#ifndef STAPRUN_SYMBOLS_UNWIND_SNAPSHOTS_H
#define STAPRUN_SYMBOLS_UNWIND_SNAPSHOTS_H

#include "abi/script.h"
#include "abi/text.h"
#include "staprun/symbols/unwind/unwind.h"

struct user_stack {
	u64 hash;
	size_t count;
	struct user_frame *frames;
	size_t users; /* snapshots */

	/* The form that it was last written in, and once that has been repeated, the text. */
	u64 form;
	struct tl_str text;

	/* For pending.c. */
	struct binary *jit; /* of its frames, or NULL */
	u32 judged;
	bool is_pending, is_timeless;
	u64 spokesman; /* a snapshot that stands for others, or 0 */
};

struct snapshot {
	u64 serial; /* the count in its id, had that not wrapped */
	struct user_stack *stack;
	u64 time; /* on CLOCK_MONOTONIC; only if it has a JIT's frames */
	u32 needed;
};

/* When a record with this stamp was made, on CLOCK_MONOTONIC. */
typedef u64 stamp_time_fn(void *arg, u64 stamp);

/* Whether it is a result of ustack(). The functions below take one for its snapshot's id. */
static inline bool number_is_frame_mark(u64 number)
{
	return number >> (TL_SNAPSHOT_ID_BITS + 8) == TL_FRAME_MARK;
}

/* Takes a record that is for no printer, and unwinds any snapshot. False if it is malformed. */
bool snapshots_take(const struct tl_record *record, stamp_time_fn *time_of, void *arg);
/* NULL if it was lost. It lasts until the next is taken. */
const struct snapshot *snapshots_find(u64 id);
/* Keeps a copy if there is room for one. Empty text drops it. */
void stack_set_text(struct user_stack *stack, struct tl_str text);

bool snapshots_have_piled_up(void);
/* It is needed in this round of the sweep. False if it was lost. */
bool snapshots_keep(u64 id);
void snapshots_sweep(void);

#endif
