/* Each CPU's contexts, with their buffers and rings, and how they are entered, cut and stopped. */
#ifndef TL_KERNEL_CONTEXT_LANE_H
#define TL_KERNEL_CONTEXT_LANE_H

#include "kernel/base/memory.h"

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "abi/entry.h"
#include "abi/fold.h"
#include "abi/ring.h"
#include "abi/symbol.h"
#include "protocol/device.h"

extern const struct tl_module tl_module;

/* One of a context's partial buffers. What staprun sees of it is in the channel's slot. */
struct tl_shelf {
	struct tl_buffer *buffer;
	u32 room;     /* for partials, before it counts as full */
	u32 capacity; /* which it may go on to while there is no spare */
	u32 size;     /* of its memory */
	bool filled_quickly;
};

/* What container_id() found for a control group. */
struct tl_container {
	const struct cgroup *group;
	u64 group_id;
	struct tl_name id;
};

#define TL_CONTAINER_BITS 5

/* When a context first saw a process's memory in its present shape. */
struct tl_sighting {
	u64 memory, shape;
	struct tl_space space;
	pid_t tgid;
};

#define TL_SIGHTINGS 16
#define TL_KNOWN_CODE_BYTES 8192

/* A context, with what only the runtime knows about it. */
struct tl_lane {
	struct tl_context context;
	struct tl_channel *channel;

	struct tl_shelf shelves[TL_SLOTS];
	unsigned long claimed_slots; /* a bit for each that has a buffer, or is getting one */
	u32 active;
	bool short_of_spares;
	bool saturated; /* even a buffer of the largest size fills quickly */
	unsigned long active_since;

	void *ring_memory; /* which the context sees twice in a row */
	u64 ring_tail;
	u64 ring_wake_at;
	u64 dropped_stamp; /* of the last handler whose records did not fit */

	struct tl_cache *cache; /* of free blocks */
	struct tl_container containers[1 << TL_CONTAINER_BITS];

	struct tl_sighting sightings[TL_SIGHTINGS];
	u64 snapshots, snapshot_stamp;
	u32 take_backs;	  /* how often records were made that staprun never got */
	void *known_code; /* in a CPU's first context, for all of them: kernel/stack/user/python.c
			   */
	bool has_exited;  /* its handler has called exit(), and goes on to its end */
} ____cacheline_aligned;

enum tl_need {
	TL_NEED_DRAIN,
	TL_NEED_REFILL,
	TL_NEED_NEWS, /* the device's pollers have to be woken */
};

/* What the overload guard knows of a CPU's printing. Places are those of its first ring's head. */
struct tl_backlog {
	u64 last_place, last_lost; /* at the last hit that was timed */
	u64 hits, bytes;	   /* of all timed hits that lost nothing */
	u64 window_place;	   /* at the start of this window */
	u64 start_place;   /* at the start of the last window that was not mostly draining */
	u64 drain_samples; /* since then */
};

/* What the overload guard knows of a CPU. */
struct tl_strain {
	u32 busy_samples, drain_samples;
	u32 hits_left;	    /* of the burst that is being timed */
	u64 quickest_burst; /* of this window; 0 if none has ended */
	u64 burst_start, last_hit, longest_gap;
	const struct tl_probe *last_probe, *suspect;
	struct tl_backlog backlog;
};

struct tl_cpu {
	struct tl_lane lanes[TL_DEPTHS];
	unsigned long needs; /* bits of enum tl_need */
	struct tl_strain strain;
	struct irq_work signal;
	struct work_struct refill;
	wait_queue_head_t drainer;
	struct task_struct *drain_task; /* the first that waited there, held */
	struct mutex take_lock;		/* against replacing a buffer while it is being copied */
};

static inline struct tl_lane *tl_lane_of(struct tl_context *c)
{
	return container_of(c, struct tl_lane, context);
}

static inline void tl_lose(struct tl_context *c, enum tl_loss loss, u64 count)
{
	c->lost[loss] += count;
	if (c->position)
		c->lost_position[loss] = c->position;
}

/* cpu.c */
DECLARE_PER_CPU(struct tl_context *, tl_first_context);
extern struct tl_cpu **tl_cpus;	     /* NULL for a CPU that is not possible */
extern wait_queue_head_t tl_pollers; /* of the device */
/* A worker calls `refill` first, whenever a context has asked for memory. */
int tl_cpus_create(void (*refill)(void));
void tl_cpus_destroy(void);
/* Safe in any context, on the CPU that owns `c`. */
void tl_cpu_signal(struct tl_context *c, enum tl_need need);
int tl_cpu_wait(unsigned long cpu);
void tl_cpus_dismiss(void);
int tl_cpus_map(struct vm_area_struct *vma);
int tl_cpus_take(const struct tl_take *take);

/* handler.c */
extern u32 tl_stop_cause; /* enum tl_stop */
void tl_stop(enum tl_stop cause);
/* For an error that no handler raised. Preemption has to be off. */
void tl_stop_with_error(u32 position, const char *message);
void tl_attend_everywhere(void);
/* A context for a task, even after a stop. Interrupts are off until it leaves. */
struct tl_context *tl_task_enter(unsigned long *interrupts);
void tl_task_leave(struct tl_context *c, unsigned long interrupts);
/* All but what the providers know. */
void tl_status_get(struct tl_status *status);
/* Runs `visit` in each idle context of a CPU: this one with interrupts off, or an offline one. */
void tl_lanes_visit_idle(struct tl_cpu *cpu, void (*visit)(struct tl_lane *lane));

/* buffer.c */
int tl_buffers_create(struct tl_lane *lane, u32 depth);
void tl_buffers_destroy(struct tl_lane *lane);
/* Seals the active buffer unless it is empty. False if there is no spare for it. */
bool tl_buffer_flush(struct tl_lane *lane, bool urgent);
/*
 * Adds a spare if the context has asked for one. It fills only a slot that it has claimed, and must
 * not wait for take_lock: spares are needed most while its holder sleeps in a page fault.
 */
void tl_buffers_reinforce(struct tl_lane *lane);
/* Needs the CPU's take_lock. */
int tl_buffer_take(struct tl_lane *lane, const struct tl_take *take);
/* The reserve is as large as memory allows, so these cannot fail. */
void tl_reserve_create(void);
void tl_reserve_refill(void);
void tl_reserve_destroy(void);

/* cut.c */
/* Makes the cut that is due, if any, on a context that the caller has entered. */
void tl_cut_attend(struct tl_lane *lane);
u64 tl_cut_epoch(void);
/* These two end an epoch. Once the second has begun, any handler that takes a lock can tell. */
void tl_cut_announce(void);
void tl_cut_advance(void);
int tl_cut(struct tl_cut *cut);

/* ring.c */
int tl_ring_create(struct tl_lane *lane, u32 depth);
void tl_ring_destroy(struct tl_lane *lane);
int tl_ring_take(struct tl_lane *lane, const struct tl_take *take);
/* Drops the running handler's records, and returns how many there were. */
u64 tl_ring_take_back(struct tl_context *c);
/* Gives the running handler a new stamp, and so the records that it has made. */
void tl_ring_restamp(struct tl_context *c);

/* How many bytes of records would fit now. */
static __always_inline u64 tl_ring_room(struct tl_context *c)
{
	/* Pairs with tl_ring_take(). */
	return smp_load_acquire(&tl_lane_of(c)->ring_tail) + c->ring_mask + 1 - c->ring_next;
}

/* stamp.c */
void tl_stamps_start(void);
void tl_stamps_stop(void);
/* For staprun, which asks often enough to notice that the counter has become unfit. */
struct tl_moment tl_moment_take(void);

/* overload.c */
void tl_overload_start(void);
void tl_overload_stop(void);
/* Times a hit that has entered the CPU's first context, while a burst has hits left. */
void tl_overload_note(struct tl_cpu *cpu, const struct tl_probe *probe);

/* timing.c */
int tl_timing_create(void);
void tl_timing_destroy(void);
int tl_timing_get(struct tl_timing *timing);

#endif
