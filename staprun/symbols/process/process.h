/* What spaces.c records and spaces_end.c takes away. */
#ifndef STAPRUN_SYMBOLS_PROCESS_PROCESS_H
#define STAPRUN_SYMBOLS_PROCESS_PROCESS_H

#include "staprun/symbols/process/spaces.h"

#define LIFE_RUNNING (~0ULL)
#define FIRST_AUDIT_NS 8000000000ULL

struct recorded_mapping {
	struct code_mapping code;
	u64 seen_time; /* of its latest record */
	u32 needed;
	bool is_unmapped;
};

/* One use of a number, from a fork or an exec to the next one or the exit. */
struct life {
	u64 start, end;
	u32 parent;	   /* whose mappings at `start` it has besides its own, or 0 */
	bool is_exec;	   /* it began with nothing mapped */
	u32 alive, needed; /* the last rounds in which it ran, and in which a token was of it */
	struct recorded_mapping *mappings; /* in order of time */
	size_t mapping_count, unmapped_count;
	size_t audited_count; /* the mappings that the last audit left */
	struct binary *jit;
};

/* All that has had one number. */
struct process {
	struct process *next;
	u32 pid;
	u32 exit_checks;    /* how many more times to look whether it has gone */
	struct life *lives; /* in order of time */
	size_t life_count;
	u64 scan_time;
	u64 audit_time, audit_gap;
};

extern struct process *processes;

/* An array has up to twice the room that it uses. */
#define MAPPING_BYTES (2 * sizeof(struct recorded_mapping))
#define LIFE_BYTES (2 * sizeof(struct life))

struct process *process_find(u32 pid);
/* It has no lives, and has been taken off the list. */
void process_destroy(struct process *process);
struct life *process_life_at(const struct process *process, u64 time);
bool life_is_executing(const struct life *life, u64 time);
/* Gives it a copy of what it has from its parent, which it then no longer needs. */
void life_inherit(struct life *life);

#endif
