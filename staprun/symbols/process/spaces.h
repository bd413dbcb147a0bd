/*
 * The history of every process's code: when it was forked, executed a program and mapped what.
 * Events may be added in any order. All of these need the tracker's lock.
 */
#ifndef STAPRUN_SYMBOLS_PROCESS_SPACES_H
#define STAPRUN_SYMBOLS_PROCESS_SPACES_H

#include "protocol/snapshot.h"
#include "staprun/symbols/binary/binary.h"

#define SPACE_LATEST (~0ULL)

/*
 * The count of the sweep's rounds, which changes only under the tracker's lock. A field `needed`
 * holds the last round that needed it.
 */
extern u32 sweep_round;

static inline bool sweep_is_stale(u32 needed)
{
	return (s32)(sweep_round - needed) >= 2;
}

struct code_mapping {
	u64 time;
	u64 start, end, offset;
	struct binary *binary;
};

static inline bool mapping_holds(const struct code_mapping *mapping, u64 address)
{
	return mapping->start <= address && address < mapping->end;
}

/* How far its file has moved from where it was linked, if it is of the first code in that. */
static inline u64 mapping_bias(const struct code_mapping *mapping)
{
	const struct layout *layout = &mapping->binary->layout;

	return mapping->start - mapping->offset + layout->code_offset - layout->code_address;
}

/* The mapping, and the data that was loaded with it. */
struct tl_bounds mapping_reach(const struct code_mapping *mapping);

/* The number starts a new life: as a copy of `parent`, or if that is 0 with nothing mapped. */
void spaces_add_birth(u32 pid, u64 time, u32 parent);
/* One that may be known already is added only if it is not. */
void spaces_add_region(const struct region *region, bool may_be_known);
/* Is told of each interpreter that a process maps, unless it is NULL. */
extern void (*spaces_announce)(const struct tl_interpreter *interpreter);
/* One of its threads has exited. */
void spaces_add_exit(u32 pid);

enum sought {
	SOUGHT_CODE, /* the mapping that holds an address */
	SOUGHT_DATA, /* or else one that reaches it */
};

/* The results last until the next addition. What is found is needed in this round of the sweep. */
const struct code_mapping *spaces_find(struct tl_space space, u64 address, enum sought sought);
/* What reaches it, in any process at any time. NULL if they disagree about what was there. */
const struct code_mapping *spaces_find_anywhere(u64 address);
/* Whether to read the process's maps again: it is in the same life, and was not read lately. */
bool spaces_take_rescan(struct tl_space space, u64 now);

/*
 * The rest are in spaces_end.c.
 * This comes before each round. It ends the lives that have exited, and is false if nothing has
 * ended.
 */
bool spaces_check_exits(void);
/* Nothing tells of an unmapping. This gives a process whose maps are due to be read, or 0. */
u32 spaces_take_audit(u64 now);
/* These regions, in order of address, were all of its code at that time. */
void spaces_confirm(u32 pid, u64 time, const struct region *regions, size_t count);
/* Drops what is stale. Every event before `complete` has been added. */
void spaces_sweep(u64 complete, u32 target);

#endif
