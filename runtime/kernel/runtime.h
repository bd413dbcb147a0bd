/* What the files of the kernel runtime share. */
#ifndef TL_KERNEL_RUNTIME_H
#define TL_KERNEL_RUNTIME_H

#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "kernel/provider.h"

#include "abi/device.h"
#include "abi/fold.h"
#include "abi/lock.h"
#include "abi/ring.h"
#include "abi/symbol.h"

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
	bool has_exited; /* its handler has called exit(), and goes on to its end */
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
	if (c->site)
		c->lost_site[loss] = c->site;
}

/* module.c */
extern wait_queue_head_t tl_pollers;

/* access.c */
/* Raises the error that fits if it fails. */
bool tl_user_fetch(struct tl_context *c, void *to, u64 address, u64 size);

/* memory.c */
void tl_memory_set_budget(u64 bytes);
u64 tl_memory_budget(void);
u64 tl_memory_used(void);
/* The end of the budget, which nothing may keep, so that reports can run when the rest is full. */
u64 tl_memory_float(void);
/* Zeroed memory that may come from there, if `leaving` bytes of it are left. */
void *tl_memory_borrow(size_t bytes, size_t leaving);
/* Likewise, filled from user space. It gives an ERR_PTR() on failure. */
void *tl_memory_borrow_copy(const void __user *from, size_t bytes, size_t leaving);
/* Whole zeroed pages that can be mapped. tl_memory_free() takes them back. */
void *tl_memory_alloc_pages(size_t bytes, int node);

/* cpu.c */
DECLARE_PER_CPU(struct tl_context *, tl_first_context);
extern struct tl_cpu **tl_cpus; /* NULL for a CPU that is not possible */
int tl_cpus_create(void);
void tl_cpus_destroy(void);
/* Safe in any context, on the CPU that owns `c`. */
void tl_cpu_signal(struct tl_context *c, enum tl_need need);
int tl_cpu_wait(unsigned long cpu);
void tl_cpus_dismiss(void);
int tl_cpus_map(struct vm_area_struct *vma);
int tl_cpus_take(const struct tl_take *take);

/* frame_x86_64.c */
#define TL_NO_FRAME (~0UL)
/* The number of the page frame that a kernel address is mapped to. */
unsigned long tl_kernel_frame(unsigned long address);

/* handler.c */
extern u32 tl_stop_cause; /* enum tl_stop */
void tl_stop(enum tl_stop cause);
/* For an error that no handler raised. Preemption has to be off. */
void tl_stop_with_error(u32 site, const char *message);
void tl_attend_everywhere(void);
/* A context for a task, even after a stop. Interrupts are off until it leaves. */
struct tl_context *tl_task_enter(unsigned long *interrupts);
void tl_task_leave(struct tl_context *c, unsigned long interrupts);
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

/* stamp.c */
void tl_stamps_start(void);
void tl_stamps_stop(void);
/* For staprun, which asks often enough to notice that the counter has become unfit. */
u64 tl_stamp_checked(void);

/* lock.c */
/* How long a handler waits for a lock. */
u64 tl_lock_patience_ns(void);
/*
 * Takes all or none. Fails with -EBUSY at the limits, or -EDEADLK if this CPU is in the way. If
 * they are `sorted`, by address, none may repeat.
 */
int tl_locks_take(struct tl_context *c, const struct tl_hold *holds, u32 count, bool sorted);

/* pool.c */
int tl_pool_create(void);
void tl_pool_destroy(void);

/* pool_refill.c */
/* Tops the reserve up, with `extra` bytes to spare, as far as the budget goes. May sleep. */
void tl_pool_refill(size_t extra);

/* stores.c */
int tl_stores_create(void);
void tl_stores_destroy(void);
/* NULL if the kernel has no such global. */
struct tl_store *tl_store_find(u64 id);
int tl_store_pull(struct tl_pull *pull);
/* Ends any freeze, and frees the rows that were kept. */
int tl_store_thaw(struct tl_store *s);

/* commit.c */
int tl_store_push(struct tl_push *push);
int tl_stores_commit(struct tl_commit *commit);
void tl_standbys_destroy(void);

/* step.c */
int tl_step(struct tl_step_request *step);
int tl_step_thaw(const struct tl_commit *thaw);

/* call.c */
int tl_run_call(struct tl_run *run);
int tl_run_report(struct tl_run *run);
/* NULL unless the kernel half has a report's handler, or its step, under that number. */
const struct tl_probe *tl_report_find(u64 index);
/* Runs it on the bytes of its value, such as a procfs file's. */
void tl_report_run(struct tl_context *c, const struct tl_probe *probe, struct tl_str value);

/* probes.c */
int tl_probes_arm(struct tl_arm *arm);
bool tl_probes_were_tried(void);
bool tl_probes_armed(void);
/* No handler runs after this, but some probes may linger, and then nothing can be freed yet. */
void tl_probes_disarm(void);
bool tl_probes_linger(void);
void tl_probes_await(void);
void tl_probes_destroy(void);
void tl_probes_add_missed(struct tl_status *status);

/* lineage.c */
void tl_lineage_destroy(void);

/* orphan.c. Loading must not fail after the first has succeeded. */
int tl_orphan_init(void);
void tl_orphan_exit(void);

/* overload.c */
void tl_overload_start(void);
void tl_overload_stop(void);
/* Times a hit that has entered the CPU's first context, while a burst has hits left. */
void tl_overload_note(struct tl_cpu *cpu, const struct tl_probe *probe);

/* snapshot_x86_64.c */
extern struct pid_namespace *tl_pid_namespace; /* staprun's */
struct tl_space tl_space_current(struct tl_context *c);

/* timing.c */
int tl_timing_create(void);
void tl_timing_destroy(void);
int tl_timing_get(struct tl_timing *timing);

/* procfs.c */
int tl_procfs_add(struct tl_procfs_file *file);
bool tl_procfs_pending(void);
int tl_procfs_take(struct tl_procfs_message *message);
int tl_procfs_answer(const struct tl_procfs_message *message);
void tl_procfs_destroy(void);

#endif
