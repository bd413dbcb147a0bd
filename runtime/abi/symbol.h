/* The tokens of symbols and stacks. */
#ifndef TL_ABI_SYMBOL_H
#define TL_ABI_SYMBOL_H

#include "abi/context.h"

/*
 * How an address is written; tapset/event/symbols.stpm has the same numbers. At its longest it is
 * " 0xffffffff81000010 : name+0x10/0x80 at file.c:12 [kernel]". A stack has a line for each frame,
 * or with no flags is one line of numbers.
 */
enum tl_symbol_flag {
	TL_SYMBOL_NAME = 1 << 0,
	TL_SYMBOL_OFFSET = 1 << 1,
	TL_SYMBOL_SIZE = 1 << 2,
	TL_SYMBOL_MODULE = 1 << 3,
	TL_SYMBOL_PATH = 1 << 4, /* the module's folder too */
	TL_SYMBOL_ADDRESS = 1 << 5,
	TL_SYMBOL_FILE = 1 << 6,
	TL_SYMBOL_LINE = 1 << 7,
};

/* The last address of a stack that goes on beyond what could be read. */
#define TL_STACK_CUT (~0ULL)

/*
 * A process's memory as it was at some moment. staprun knows when each process forked, executed
 * and mapped what, so this still means the same after the number has gone to another.
 */
struct tl_space {
	u64 time; /* on CLOCK_MONOTONIC */
	u32 pid;  /* in staprun's namespace */
} __attribute__((__packed__));

/*
 * The payload of TL_TOKEN_USER_SNAPSHOT. Other user tokens have addresses after their space.
 *
 * Nothing tells staprun that a library has been unloaded, and its place given to the heap. So where
 * the kernel could see that a single address is not code, an "anchor" follows it: where the start
 * of the file would be that is mapped at the address or next below it, or 0 if there is none.
 */
struct tl_snapshot_token {
	u8 flags;
	struct tl_space space;
	u64 ip; /* all that is known if the snapshot was lost */
	u64 id;
	u32 most; /* frames */
} __attribute__((__packed__));

/* A snapshot's id is its context's channel, above a count of that context's snapshots. */
#define TL_SNAPSHOT_COUNT_BITS 33
#define TL_SNAPSHOT_ID_BITS 48
/* ustack(n) is no address but this mark, n and an id, from the highest byte down. */
#define TL_FRAME_MARK 0x7eULL

#endif
