/* The tables that say, by number, which handlers a system call runs. */
#ifndef TL_KERNEL_PROVIDER_SYSCALL_LINES_H
#define TL_KERNEL_PROVIDER_SYSCALL_LINES_H

#include "kernel/probe/provider.h"

#include "abi/syscall.h"

#define SOURCES_IN_ORDER 0x050403020100

struct step {
	const struct tl_probe *probe; /* NULL at the end of a list */
	u32 data_at;		      /* in the slot, or 0 if it keeps nothing from the entry */
	bool is_any;
	u8 early; /* bit N: what argument N points to has to be in before the handler starts */
};

/* What one call runs. Those with no probe of their own share a line. */
struct line {
	struct step *entries, *returns;
	struct line *selected; /* the next of the calls that this number's first argument picks */
	struct line *next;
	size_t bytes;
	u64 sources;
	u32 selector;
	bool kept;   /* each call has a slot */
	bool sought; /* a call that returns with this number is likely to have one */
	bool writes;
	bool careful;	      /* some entry reads user memory or writes */
	bool careful_returns; /* some return reads user memory */
	atomic64_t *missed;   /* of one of its probes */
	struct step steps[];
};

extern struct lines {
	/* By whether the call is a 32-bit one, and by its number. NULL where there is nothing to
	 * do. */
	struct line *entries[2][TL_SYSCALL_NUMBERS], *exits[2][TL_SYSCALL_NUMBERS];
	/* Whether either kind has a line. Most calls have none, and need not ask which kind they
	 * are. */
	bool has_entry[TL_SYSCALL_NUMBERS], has_exit[TL_SYSCALL_NUMBERS];
	struct line *shared;
} tl_lines;

/* What the lines need, all told. */
struct needs {
	bool entries, returns, slots;
	size_t data_bytes; /* in a slot */
};

/* They have to be destroyed even if this fails. */
int tl_lines_create(struct tl_hook *hooks, u32 count, struct needs *needs);
void tl_lines_destroy(void);

static inline u8 argument_format(const struct tl_probe *probe, u32 index)
{
	return probe->parameters[TL_SYSCALL_FORMATS] >> index * BITS_PER_BYTE &
	       (TL_ARGUMENT_NARROW - 1);
}

#endif
