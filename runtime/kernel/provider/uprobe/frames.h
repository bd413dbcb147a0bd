/*
 * The calls in user programs whose returns are awaited. They are found by their slot, the word that
 * holds the return address, so it does not matter which thread or stack they are on.
 */
#ifndef TL_KERNEL_PROVIDER_UPROBE_FRAMES_H
#define TL_KERNEL_PROVIDER_UPROBE_FRAMES_H

#include "kernel/probe/provider.h"

#include <linux/refcount.h>
#include <linux/spinlock.h>

/* A handler keeps strings under its data's address, so blocks are used again rather than freed. */
struct tl_spares {
	raw_spinlock_t lock;
	void *first;
	u32 count;
	size_t bytes;
};

struct tl_return_probe {
	const struct tl_probe *probe; /* or NULL, if its calls are only marks: see ancestry.c */
	const struct tl_probe *entry; /* or NULL, if calls have no data */
	struct tl_spares calls;
	atomic64_t unseen;
};

/* It never changes once it is in a frame, so a child of fork() shares its parent's. */
struct tl_user_call {
	struct tl_user_call *next;
	struct tl_return_probe *owner;
	refcount_t users;
	u64 function;
	u64 data[];
};

struct tl_user_slot {
	u64 program_run; /* tells apart whatever has had the process's number */
	u64 goroutine;	 /* or 0 */
	u64 place;	 /* an address, or in a goroutine the distance from the top of its stack */
	pid_t process;
};

/* How a frame's return is going to be seen. */
enum tl_sight {
	TL_SIGHT_FOLLOWED,  /* by a breakpoint, since it has stayed in code that was decoded */
	TL_SIGHT_WIRED,	    /* by the thread's tripwire */
	TL_SIGHT_SUSPENDED, /* by that, once a later call has done with it */
	TL_SIGHT_BLIND,	    /* only if it comes back to decoded code */
};

/* All that end at one return: a function and those that it tail-called, for each of their probes.
 */
struct tl_user_frame {
	struct tl_user_frame *next;
	struct tl_user_slot slot;
	u64 caller;		    /* what the slot holds */
	u64 outer;		    /* the slot that the tripwire was taken from, or 0 */
	struct tl_user_call *calls; /* the latest first */
	u32 count;
	pid_t thread; /* 0 in a goroutine */
	u32 digest;   /* of the registers at its jump */
	u8 sight;
	u8 jump; /* the waypoint by which it is on its way to a head, or 0 */
};

/* Each start, even a failed one, needs its stop, once nothing can use the frames any more. */
int tl_user_frames_start(void);
void tl_user_frames_stop(void);
/* Counts the returns that can no longer be seen, as the run ends. */
void tl_user_frames_settle(void);

void tl_return_probe_init(struct tl_return_probe *returns, const struct tl_probe *probe,
			  const struct tl_probe *entry);
void tl_return_probe_destroy(struct tl_return_probe *returns);

static inline struct tl_user_slot tl_user_slot_of(const struct task_struct *task, u64 place)
{
	return (struct tl_user_slot){ .program_run =
					      task->group_leader->start_time + task->self_exec_id,
				      .place = place,
				      .process = task->tgid };
}

/* These two may sleep, and return NULL if memory is short. */
struct tl_user_call *tl_user_call_create(struct tl_return_probe *owner, u64 function);
struct tl_user_frame *tl_user_frame_create(const struct tl_user_slot *slot);

/* The rest are for any context that has not interrupted the kernel. */
void tl_user_call_release(struct tl_user_call *call);
/* Counts this call and those after it. */
void tl_user_calls_lose(const struct tl_user_call *call);
/* Whoever takes a frame out of the table has it to itself, and must put it back or destroy it. */
struct tl_user_frame *tl_user_frame_take(const struct tl_user_slot *slot);
void tl_user_frame_put(struct tl_user_frame *frame);
void tl_user_frame_destroy(struct tl_user_frame *frame);
/* Destroys one whose call is over. If it may have returned unseen, that is counted. */
void tl_user_frame_abandon(struct tl_user_frame *frame);

#endif
