/* Finding the frames in a snapshot: by tables, else by the code, else by frame pointers. */
#ifndef STAPRUN_SYMBOLS_UNWIND_UNWIND_H
#define STAPRUN_SYMBOLS_UNWIND_UNWIND_H

#include "protocol/snapshot.h"
#include "staprun/symbols/unwind/spot.h"

#define UNWIND_MOST_FRAMES 1024

struct user_frame {
	u64 address;	   /* the process's own, or TL_STACK_CUT */
	struct spot *spot; /* or NULL. For a return address it is in the call, one byte earlier. */
	u64 returns;	   /* 1 for a return address */
};

struct unwound {
	struct user_frame frames[UNWIND_MOST_FRAMES];
	u64 bottoms[UNWIND_MOST_FRAMES]; /* the stack pointer of each */
	size_t count;			 /* never 0 */
};

void snapshot_unwind(const struct tl_snapshot *snapshot, size_t stack_bytes, struct unwound *out);
/* Whether it has to go before its binary's object does. */
bool rule_needs_object(const struct rule *rule);
/* Whether its spot is where a signal's handler returns to. */
bool rule_is_trampoline(const struct rule *rule);
void rule_destroy(struct rule *rule);

#endif
