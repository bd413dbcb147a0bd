/*
 * The character device between a module and staprun. Only root can open it. It is opened for
 * reading once, by the staprun that runs the script; opened for writing, it only sets filters. It
 * maps the channels alone, and read-only, so the module never reads what user space can write.
 */
#ifndef TL_PROTOCOL_DEVICE_H
#define TL_PROTOCOL_DEVICE_H

#include <linux/ioctl.h>

#include "abi/context.h"
#include "protocol/interpreter.h"

#define TL_DEVICE_FOLDER "tapline" /* under /dev, with a node named after each module */

#define TL_DEPTHS 4 /* contexts for each CPU */
#define TL_SLOTS 12 /* partial buffers for each context */

/* One of a context's partial buffers. The other fields are valid while it is sealed. */
struct tl_slot {
	u32 sealed;
	u32 bytes; /* of its partials */
	u64 epoch;
};

/* What staprun sees of a context. Channel cpu * TL_DEPTHS + depth is that CPU's. */
struct tl_channel {
	u64 ring_head;
	u64 ring_bytes; /* 0 if it has no ring */
	u64 epoch;
	u64 epoch_start; /* the place in the ring from which records are of that epoch */
	u64 isolated;	 /* the CPU is kept free of other work */
	struct tl_slot slots[TL_SLOTS];
} TL_CACHE_ALIGNED;

struct tl_start {
	struct tl_limits limits;
	u32 abi_version;
	u32 target;  /* in as staprun numbers it, and out as the host does */
	u32 selects; /* the script calls in_target() */
	s32 group;   /* for that, a descriptor of a control group's directory, or -1 */
	u32 root; /* the process whose files the probes' paths name, as staprun numbers it; or 0 */
	u32 own_pid;	 /* out: the host's number for staprun */
	u32 cpus;	 /* out: one more than the highest possible CPU */
	u32 streams;	 /* out: whether anything has to be drained between cuts */
	u32 slice_words; /* out: the most that one push should hold, unless one entry is larger */
};

struct tl_arm {
	u64 stop_signals; /* in: bit N - 1 is set if signal N ends the run */
	/*
	 * In: an instruction that staprun runs next, so that the module can try a breakpoint's
	 * jump. It has 0 as its first argument, and an address as its second. A jump there leads
	 * back to it with 1 as the first.
	 */
	u64 rehearsal;
	u32 skipped; /* optional probes that could not be armed */
	u32 failed;  /* the probe to blame for a failure, counted from 1 */
};

struct tl_cut {
	u64 epoch;   /* the one to end, unless a step has done so */
	u64 pending; /* out: contexts that have yet to be cut; drain them, and ask again */
};

/*
 * Copies out a sealed slot, or with TL_SLOTS the ring's oldest bytes, and gives the room back. To
 * map a buffer instead would take a lock that a preempted thread of staprun may hold.
 */
struct tl_take {
	u32 channel;
	u32 slot;
	u64 to, bytes;
};

enum tl_stop {
	TL_RUNNING,
	TL_STOP_ASKED, /* by staprun */
	TL_STOP_EXIT,
	TL_STOP_ERROR,
};

#define TL_MESSAGE_BYTES 1024

struct tl_failure {
	u32 error; /* enum tl_error */
	u32 position;
	char message[TL_MESSAGE_BYTES]; /* terminated */
};

struct tl_status {
	u32 stop;		   /* enum tl_stop: the first cause */
	struct tl_failure failure; /* the first fatal error, which may have come after an exit() */
	u64 failure_epoch;
	u64 lost[TL_LOSS_KINDS];
	u32 lost_position[TL_LOSS_KINDS];
	u64 memory_bytes, memory_budget;
	bool fired[TL_DEBUTS + 1]; /* by debut */
};

/* Under -t: the runs of one event probe's handler. */
struct tl_timing {
	u64 probe; /* in */
	u64 hits, cycles, min_cycles, max_cycles;
};

/* Where an answer goes. One that is too long for that waits for TL_IOC_FETCH. */
struct tl_answer {
	u64 to, room;
	u64 words; /* out */
};

/* What came of running some of the script's code. Two packed strings follow. */
struct tl_note {
	u32 error; /* enum tl_error */
	u32 position;
	s64 number;
	u64 strings[]; /* the result or the error's message, and then records that it printed */
};

/* A call into the kernel half, or a moved report. The answer is a note. */
struct tl_run {
	u64 index; /* of the call, or of the probe */
	u64 arguments, bytes;
	struct tl_answer answer;
};

/*
 * Ends the epoch under the locks of these globals, freezes some, and runs the probe's step if it
 * has one. The answer has an entry of core/rows.h for each frozen scalar, the notes that the step
 * made, and a last one of how it ended. It fails with ECANCELED if the script has stopped.
 */
struct tl_step_request {
	struct tl_run run; /* its index may be TL_NO_PROBE */
	u64 uses, use_count;
	u32 scratch_bytes, walks;
	u64 last_note; /* out: the word of the answer at which that starts */
};

/* The answer has a global's next entries: as they were at the step, if it is frozen. */
struct tl_pull {
	u32 id;
	u16 resumes;
	u16 done; /* out */
	struct tl_answer answer;
};

/* Adds entries to a store that stands by until TL_IOC_COMMIT. The answer is a note. */
struct tl_push {
	u64 id;
	u64 entries, words;
	struct tl_answer answer;
};

/*
 * A commit adds what was pushed for these globals, or else puts it in their place, as one handler.
 * Its answer is a note. A thaw lets go of what a step left behind in them.
 */
struct tl_commit {
	u64 uses, use_count;
	struct tl_answer answer;
};

#define TL_NO_PROBE 0xffffffffu

struct tl_procfs_file {
	char path[256]; /* under /proc/systemtap/MODULE */
	u32 mode;
	u32 read_probe, write_probe; /* or TL_NO_PROBE */
};

/* A request on its way to staprun, or the answer. */
struct tl_procfs_message {
	u64 id;
	u64 bytes; /* an address */
	u32 length;
	u32 probe;
};

#define TL_FILTER_BYTES 1024

/* Sets the filter of one field. Every string is terminated. */
struct tl_filter_request {
	char event[128], field[256];
	char text[TL_FILTER_BYTES];
	char refusal[TL_MESSAGE_BYTES]; /* out: what is wrong with one of those three, if anything
					 */
};

#define TL_IOC_TYPE 0xb7
/* A stamp with this is a time on CLOCK_MONOTONIC, and any other a count of cycles. */
#define TL_STAMP_OF_CLOCK (1ULL << 63)

struct tl_moment {
	u64 stamp;
	u64 time; /* on CLOCK_MONOTONIC */
};

#define TL_IOC_START _IOWR(TL_IOC_TYPE, 0, struct tl_start)
#define TL_IOC_ARM _IOWR(TL_IOC_TYPE, 1, struct tl_arm)
#define TL_IOC_STOP _IO(TL_IOC_TYPE, 2)
/* Fails with EINPROGRESS if no handler runs any more, but some probes are still being removed. */
#define TL_IOC_DISARM _IO(TL_IOC_TYPE, 3)
#define TL_IOC_STATUS _IOR(TL_IOC_TYPE, 4, struct tl_status)
/* Sleeps until the CPU in the argument wants draining. Fails with ESHUTDOWN once disarmed. */
#define TL_IOC_WAIT _IO(TL_IOC_TYPE, 5)
#define TL_IOC_TAKE _IOW(TL_IOC_TYPE, 6, struct tl_take)
#define TL_IOC_CUT _IOWR(TL_IOC_TYPE, 7, struct tl_cut)
#define TL_IOC_STAMP _IOR(TL_IOC_TYPE, 8, struct tl_moment)
#define TL_IOC_PULL _IOWR(TL_IOC_TYPE, 9, struct tl_pull)
#define TL_IOC_PUSH _IOWR(TL_IOC_TYPE, 10, struct tl_push)
#define TL_IOC_CALL _IOWR(TL_IOC_TYPE, 11, struct tl_run)
#define TL_IOC_REPORT _IOWR(TL_IOC_TYPE, 12, struct tl_run)
#define TL_IOC_PROCFS_ADD _IOW(TL_IOC_TYPE, 13, struct tl_procfs_file)
#define TL_IOC_PROCFS_TAKE _IOWR(TL_IOC_TYPE, 14, struct tl_procfs_message)
#define TL_IOC_PROCFS_ANSWER _IOW(TL_IOC_TYPE, 15, struct tl_procfs_message)
#define TL_IOC_TIMING _IOWR(TL_IOC_TYPE, 16, struct tl_timing)
#define TL_IOC_FILTER _IOWR(TL_IOC_TYPE, 17, struct tl_filter_request)
#define TL_IOC_STEP _IOWR(TL_IOC_TYPE, 18, struct tl_step_request)
#define TL_IOC_THAW _IOW(TL_IOC_TYPE, 19, struct tl_commit)
#define TL_IOC_COMMIT _IOWR(TL_IOC_TYPE, 20, struct tl_commit)
#define TL_IOC_FETCH _IOWR(TL_IOC_TYPE, 21, struct tl_answer)
#define TL_IOC_INTERPRETER _IOW(TL_IOC_TYPE, 22, struct tl_interpreter)

/* The device polls as POLLPRI when handlers have stopped it, and as POLLIN for a procfs request. */

#endif
