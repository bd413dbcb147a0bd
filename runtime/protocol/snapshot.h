/* A user stack as it goes through a ring, for staprun to unwind. */
#ifndef TL_PROTOCOL_SNAPSHOT_H
#define TL_PROTOCOL_SNAPSHOT_H

#include "abi/symbol.h"
/* It defines TL_SNAPSHOT_REGISTERS. */
#include "machine/snapshot.h"

#define TL_SNAPSHOT_TAG 0xffffffffu
#define TL_SNAPSHOT_BYTES (64 << 10)

/* The words of a record with TL_SNAPSHOT_TAG. */
struct tl_snapshot {
	u64 id;
	struct tl_space space;
	u16 word_bytes;
	u16 has_map;			      /* the record ends in a struct tl_stack_map */
	u64 registers[TL_SNAPSHOT_REGISTERS]; /* as DWARF numbers them */
	u8 stack[];			      /* from the stack pointer up, to the record's end */
};

struct tl_bounds {
	u64 low, high;
};

static inline bool tl_bounds_hold(struct tl_bounds bounds, u64 address)
{
	return bounds.low <= address && address < bounds.high;
}

/* With the place that it saved when its thread last left its stack. */
struct tl_goroutine {
	struct tl_bounds stack;
	u64 sp, ip;
};

#define TL_SNAPSHOT_PIECES 4

/* A signal's handler and Go's runtime have stacks of their own, so a snapshot may have several. */
struct tl_stack_map {
	struct tl_piece {
		u64 start, bytes;
	} pieces[TL_SNAPSHOT_PIECES]; /* their copies follow each other */
	struct tl_goroutine goroutine;
};

#endif
