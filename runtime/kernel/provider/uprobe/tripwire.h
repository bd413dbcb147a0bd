/* A watchpoint that a user thread may have on one word of its stack. */
#ifndef TL_KERNEL_PROVIDER_UPROBE_TRIPWIRE_H
#define TL_KERNEL_PROVIDER_UPROBE_TRIPWIRE_H

#include <linux/ptrace.h>

/* Gets the running thread one, which is on nothing. False if it cannot have one. May sleep. */
bool tl_tripwire_prepare(void);
/* Moves that to an address, or to 0 for nothing, and returns where it was. */
u64 tl_tripwire_move(u64 address);
/* Is called with interrupts off, after the thread has read or written the word. */
void tl_tripwire_tripped(struct pt_regs *regs, u64 address);

/* Frees those of threads that have exited. */
void tl_tripwires_sweep(void);
/* Frees them all, and waits for tl_tripwire_tripped(). No more may be prepared. */
void tl_tripwires_remove(void);

#endif
