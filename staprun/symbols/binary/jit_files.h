/* Reading the two kinds of file in which a JIT tells of its code. */
#ifndef STAPRUN_SYMBOLS_BINARY_JIT_FILES_H
#define STAPRUN_SYMBOLS_BINARY_JIT_FILES_H

#include "staprun/symbols/binary/binary.h"

struct jit_line {
	u64 start, size;
	u64 time;	/* from which on it held, or 0 if nothing older is known */
	u64 moved_from; /* if it has no name */
	char *name;
	bool is_stale; /* it was written before the run */
};

/* What has been read of a process's file. It starts as all zeroes. */
struct jit_reader {
	u64 read_time;
	u64 latest;	    /* of a jitdump's records */
	struct stat status; /* of a perf map as it was last read */
	off_t offset;
	u32 checksum; /* of the bytes just before that */
	bool is_dump, has_read;
};

/* The name lasts until it returns. */
typedef void jit_line_fn(void *arg, const struct jit_line *line);

/* Before this, a file was written before the run. */
extern u64 jit_run_start;

/* Fills in what /proc tells of it. */
void jit_process_read(struct jit_process *process, u32 pid);
/* Passes on each line that is new since the last call. */
void jit_files_read(struct binary *binary, struct jit_reader *reader, jit_line_fn *take, void *arg);

#endif
