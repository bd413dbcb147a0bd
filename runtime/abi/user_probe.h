/*
 * How generated code names a place in a user program, and the processes that a probe is for.
 *
 * The probe's `module` is the path of the file. Its `symbol` is the function's name, a colon, and
 * then "PID START LENGTH HASH PROGRAM". PID and PROGRAM narrow the probe to one process, or to
 * those that run one executable; 0 and "" stand for any. The three numbers between them, in
 * hexadecimal, are a range of the file and what it hashed to when the script was translated.
 */
#ifndef TL_ABI_USER_PROBE_H
#define TL_ABI_USER_PROBE_H

#include "abi/context.h"

/* The words that a handler gets. */
enum {
	TL_USER_REGS,
	TL_USER_ATTEMPT,
	TL_USER_PLACE, /* where the probed place is in this process, or a call's number */
	TL_USER_DATA,  /* of this call: see TL_ENTRY_BYTES */
	TL_USER_WORDS,
};

/* The parameters of the provider "uprobe". The fourth is TL_ENTRY_BYTES. */
enum {
	TL_UPROBE_OFFSET,    /* in the file, or 0 if the instruction can have no breakpoint */
	TL_UPROBE_SEMAPHORE, /* in the file, or 0 */
	TL_UPROBE_FLAGS,
	TL_UPROBE_LEAD = 4, /* how far that instruction is after the probed place */
};

enum {
	TL_UPROBE_CALLS = 1 << 0,   /* it is for calls, and so not for a loop that starts there */
	TL_UPROBE_RETURNS = 1 << 1, /* and it fires when they return */
	TL_UPROBE_IN_GO = 1 << 2,
	TL_UPROBE_VARIANT = 1 << 3, /* a call that is relayed to it has been counted already */
	TL_UPROBE_HOPS_SHIFT = 32,  /* the rest is the number of its hops */
};

/*
 * The `table` of a probe on a callee starts with hops: the calls that may lie between the caller
 * and it, by rising address. Before those is one for the callee itself, whose `address` is the
 * caller's head, and whose `distance` is the greatest that counts.
 */
struct tl_hop {
	s64 address;	 /* where the call returns to, from the probed place */
	u32 frame_bytes; /* from the stack pointer or the frame pointer to past the return address
			  */
	u8 base_words;	 /* back from there to the saved frame pointer */
	u8 distance;	 /* in calls and jumps from this function to the callee, at the least */
	u8 jumps;	 /* that lead from the caller to this function, which are 0 in the caller */
	u8 flags;
};

enum {
	TL_HOP_FROM_BASE = 1 << 0,
	TL_HOP_SAVES_BASE = 1 << 1,
	TL_HOP_TO_PIECE = 1 << 2, /* of its own function, which is no level deeper */
	TL_HOP_FAR = 0xff,	  /* for `jumps`, if none lead there */
	TL_HOP_WORDS = sizeof(struct tl_hop) / sizeof(u64),
};

/*
 * As a file is loaded, the kernel raises a semaphore in the first writable mapping that has its
 * offset. lld lets one page of the file end what later becomes read-only, and begin the data, so
 * that is the wrong one. From then on the kernel finds the right one. Such a marker has a `table`:
 */
enum {
	TL_SEMAPHORE_START,    /* the offset of code that runs once the file is loaded */
	TL_SEMAPHORE_DISTANCE, /* from there to the semaphore, in memory */
	TL_SEMAPHORE_WORDS,
};

/*
 * The `table` of a probe for calls lists the instructions that show when a call begins and ends.
 * Where probes disagree about one, the later kind holds.
 */
enum tl_waypoint {
	TL_WAYPOINT_NONE,
	TL_WAYPOINT_CALLER, /* the head of a callee's caller, which may leave by a jump */
	TL_WAYPOINT_HEAD,   /* calls of a function begin here; it may be of another kind too */
	TL_WAYPOINT_RETURN, /* its operand is how many bytes it pops after the address */
	/* Jumps, whose operand is their condition. */
	TL_WAYPOINT_LOOP,   /* to its own function's head */
	TL_WAYPOINT_TAIL,   /* to another's, whose waypoints are listed too */
	TL_WAYPOINT_RELAY,  /* to the head of another variant of the same function */
	TL_WAYPOINT_ESCAPE, /* to code whose waypoints are not known */
};

#define TL_WAYPOINT(offset, kind, operand) ((u64)(offset) << 24 | (u64)(operand) << 8 | (kind))
#define TL_WAYPOINT_OFFSET(word) ((word) >> 24)
#define TL_WAYPOINT_OPERAND(word) ((u16)((word) >> 8))
#define TL_WAYPOINT_KIND(word) ((u8)(word))
/* Any other condition is 1 more than the processor's number for it. */
#define TL_JUMP_ALWAYS 0
/* A relay may be a call instead. */
#define TL_JUMP_CALLS 0xffff

/* The first parameter of the provider "process". */
enum tl_process_event {
	TL_PROCESS_BEGIN,
	TL_PROCESS_END,
	TL_THREAD_BEGIN,
	TL_THREAD_END,
	TL_PROCESS_SYSCALL,
	TL_PROCESS_SYSRET,
	TL_PROCESS_FOLLOW, /* never fires, but has the target's descendants followed */
	TL_PROCESS_EVENTS,
};

/* The parameters of the provider "process_data". With a file, the address is from its code's start.
 */
enum {
	TL_DATA_ADDRESS,
	TL_DATA_BYTES,
	TL_DATA_READS,
	TL_DATA_ENTRY, /* the offset in the file of the first instruction that it runs */
};

#define TL_FILE_HASH_START 0xcbf29ce484222325ULL

/* FNV-1a. It guards against accidents: whoever can write a program can crash it anyway. */
static inline u64 tl_file_hash(u64 hash, const u8 *bytes, u64 length)
{
	while (length--)
		hash = (hash ^ *bytes++) * 0x100000001b3ULL;
	return hash;
}

#endif
