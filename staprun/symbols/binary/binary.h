/*
 * What a process's code comes from. A file is taken hold of as soon as it is mapped, so that it can
 * be read after it has been deleted or replaced, or its mount namespace has gone.
 */
#ifndef STAPRUN_SYMBOLS_BINARY_BINARY_H
#define STAPRUN_SYMBOLS_BINARY_BINARY_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "staprun/symbols/binary/layout.h"
#include "staprun/symbols/common/quota.h"
#include "staprun/symbols/language/language.h"

/* Some executable memory, as the kernel describes it. */
struct region {
	u32 pid;
	u64 time;
	u64 start, end, offset;
	u64 device, inode;
	const char *path;
};

enum binary_kind {
	BINARY_FILE,
	BINARY_VDSO,
	BINARY_JIT,  /* all of one process's anonymous code; an offset in it is an address */
	BINARY_CODE, /* an interpreter's function; an offset in it is one in its bytecode */
};

struct jit_process {
	u32 own_pid; /* what it takes its number to be */
	u64 start;   /* on CLOCK_BOOTTIME */
	char name[16];
	const struct language *_Atomic language;
	atomic_int dump; /* its jitdump file, or -1 */

	/* Only the main thread touches these. */
	struct jit *names;
	bool has_ended;
	bool lacks_names; /* a frame has been written without one */
};

struct binary {
	struct binary *next, *previous;
	atomic_size_t users; /* mappings and lives */
	enum binary_kind kind;
	char *path;
	struct region first;   /* where it was first mapped */
	int held;	       /* O_PATH, or -1: the file, or for BINARY_JIT the process's /tmp */
	int copy;	       /* in memory, or -1 */
	bool lacks_descriptor; /* so it is not held, and has to be found again */
	struct stat status;
	struct binary *next_to_copy;
	bool was_there;
	struct layout layout;
	u32 head_checksum;
	struct engine engine;	/* of BINARY_FILE */
	struct jit_process jit; /* of BINARY_JIT */
	struct code code;	/* of BINARY_CODE */

	/* Once it is listed, only the main thread touches these. */
	struct object *object;
	bool is_unreadable;
	enum shortage shortage; /* that kept some of it from being read */
	u64 shortage_time;
	u32 download; /* the ticket of its debug data, or 0 */
	struct claim *claims;
	void *spots; /* a tree */
	size_t spot_count, trimmed_count;
};

/*
 * These three need the tracker's lock, and return NULL if memory is short. A region `was_there` if
 * it was not seen to be mapped.
 */
struct binary *binary_of_jit(u32 pid);
struct binary *binary_of_region(const struct region *region, bool was_there);
struct binary *binary_of_code(const struct code *code);
bool region_is_jit(const struct region *region);
/* A JIT maps its jitdump file only so that a profiler hears of it. */
bool region_is_dump(const struct region *region);
void binary_take_dump(struct binary *binary, const struct region *region);
/* It has another number or another /tmp in its own eyes than in ours. */
bool process_is_contained(u32 pid);
bool binaries_have_jit(void);

/*
 * Copies one new file, if that is called for. Copying is slow, so it comes after taking hold of
 * whatever else has been mapped. The lock has to be kept until this is false.
 */
bool binaries_copy_next(void);

/* These two need the lock as well. A new binary goes first. */
struct binary *binaries_first(void);
void binary_remove(struct binary *binary);
/* It has been removed, and nothing that was read from it is left. */
void binary_destroy(struct binary *binary);

static inline bool binary_is_unmapped(const struct binary *binary)
{
	return !binary->users && binary->kind != BINARY_VDSO;
}

/* A new descriptor for the contents, or -1. */
int binary_open(const struct binary *binary);
/* Whether all that has been read from it so far is what was mapped. If not, it has a shortage. */
bool binary_confirm(struct binary *binary, int fd);
void binary_set_shortage(struct binary *binary, enum shortage shortage);

/* The CRC-32 of its first bytes. */
u32 file_checksum(int fd, off_t most_bytes);

#endif
