/* What the files of the link share. */
#ifndef STAPRUN_LINK_PRIVATE_H
#define STAPRUN_LINK_PRIVATE_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "staprun/link/link.h"

#define LINK_DEVICES "/dev/" TL_DEVICE_FOLDER
#define LINK_NAME_BYTES 56 /* the kernel's MODULE_NAME_LEN */

/* A copy of a sealed buffer or of a stretch of a ring, or what a drain thread made of that. */
struct chunk {
	struct chunk *next;
	unsigned order; /* of its room */
	u32 cpu;
	atomic_uint sharers; /* how many more than one have a use for it */
	u64 epoch;
	size_t used, length;
	u64 words[];
};

struct chunk_list {
	struct chunk *first, *last;
};

enum traffic {
	TRAFFIC_PARTIALS,
	TRAFFIC_RECORDS,
	TRAFFIC_TEXT, /* slices that drain threads have taken, and their text */
	TRAFFIC_KINDS,
};

#define CHUNK_ORDERS 32

/* The memory of all queues. */
struct chunk_pool {
	pthread_mutex_t lock; /* to take a free chunk */
	_Atomic(struct chunk *) free[CHUNK_ORDERS];
	atomic_size_t free_bytes;
	char *reserve; /* what the first chunks are cut from */
	size_t reserve_bytes;
	atomic_size_t reserve_used;
	size_t budget[TRAFFIC_KINDS];
	atomic_size_t queued[TRAFFIC_KINDS];
};

/* Our side of one context. */
struct stream {
	const struct tl_channel *channel;
	u32 number;
	u64 tail;
	u64 epoch;		   /* of the records at the tail */
	struct chunk_list arrived; /* records, under the drain's lock */
	struct chunk_list waiting; /* records that the press has gathered */
};

/* Our side of one CPU. */
struct drain {
	struct link *link;
	u32 cpu;
	pthread_t thread;
	bool running;
	atomic_bool real_time;
	pthread_mutex_t lock; /* over the rest */
	struct chunk_list partials;
	struct stream streams[TL_DEPTHS];
};

/* What a slice has of one stream, which is all in one chunk. */
struct span {
	const char *at, *end;
	u64 limit; /* the slice's, as far as it was known when this span was begun */
	struct chunk *chunk;
};

struct slice {
	struct chunk_pool *pool;
	/* These three are for one that a drain thread has claimed. */
	u64 round;
	sem_t formatted;	/* as far as that thread could */
	struct chunk_list text; /* which comes before the spans */
	size_t count;
	struct span spans[]; /* a heap, with the oldest record on top */
};

/* Those that have records waiting. */
struct streams {
	struct stream **all;
	size_t count;
};

/* Where records become text. */
struct press {
	pthread_mutex_t lock;
	u64 epoch; /* records of a later one are left where they are */
	u64 round;
	u64 closing_round; /* the last before a cut that has yet to be passed, or 0 */
	u64 until;	   /* the round's newest stamp */
	struct streams streams;
	struct chunk_list claims; /* a slice in each, oldest first */
	atomic_uint unfinished;	  /* those of them that have been left to the main thread */
	struct slice *own;	  /* the main thread's */
};

/* Partials that the main thread has taken, and that drain threads may help it with. */
struct offer {
	pthread_rwlock_t lock; /* which they hold for reading meanwhile */
	const struct link_merger *merger;
	_Atomic(struct chunk *) next; /* the first that nobody has begun */
	atomic_size_t tried_bytes, left_bytes;
};

/* How the main thread is getting on with a long queue. */
struct pace {
	atomic_bool hurrying;
	atomic_int producer; /* the CPU that last woke its real-time drain thread, or -1 */
	long last_tick;
	bool refused;
	int usual_policy;
	struct sched_param usual_priority;
};

struct link {
	char name[LINK_NAME_BYTES];
	int keeper; /* the socket to the process that removes the module */
	int device;
	int poller, bell;
	const struct tl_script *script;

	const struct tl_channel *channels;
	struct drain *drains;
	u32 cpu_count;
	struct chunk_pool pool;
	struct offer offer;
	struct press press;
	struct pace pace;
	atomic_bool disarmed;
	bool lingers; /* the module was still removing probes then */
	u64 epoch;
	struct tl_moment first_moment, last_moment;

	size_t slice_words;
	struct link_words note;
	char *written; /* to a procfs file */
};

/* link.c. Sets link_error(), and returns -error. */
int link_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns 0 or -errno. A failure is worded as "cannot WHAT: CAUSE" unless `what` is NULL. */
int link_control(struct link *link, unsigned long command, void *argument, const char *what);
/* Opens the device of the module with this name, as open() would. */
int node_open(const char *name, int flags);

/* keeper.c */
int keeper_start(struct link *link, const void *image, size_t size, const char *name);
void keeper_finish(struct link *link, bool leaving);

/* module.c */
struct module_image {
	char *bytes;
	size_t size;
	char *name;	 /* in its struct module, with LINK_NAME_BYTES of room */
	char *info_name; /* in .modinfo, if it has as much */
	const char *vermagic;
	bool is_signed;
};

/* Makes a copy that can be renamed. Its bytes are the caller's to free, even after a failure. */
int module_image_open(struct module_image *module, const void *image, size_t size);
/* Refuses one that was built for another kernel. */
int module_image_check(const struct module_image *module);
int module_image_rename(struct module_image *module, const char *name);
/* Words init_module()'s refusal. */
int module_image_refused(const struct module_image *module, int error);

/* queue.c */
void lock_init(pthread_mutex_t *lock);
bool chunk_pool_init(struct chunk_pool *pool, size_t budget, bool has_records);
void chunk_pool_destroy(struct chunk_pool *pool);
bool chunk_pool_is_full(const struct chunk_pool *pool, enum traffic traffic, size_t wanted);
/* NULL if memory is short, or the queue is full and it is not `urgent`. */
struct chunk *chunk_create(struct chunk_pool *pool, enum traffic traffic, size_t length,
			   bool urgent);
void chunk_destroy(struct chunk_pool *pool, enum traffic traffic, struct chunk *chunk);
void chunk_list_destroy(struct chunk_pool *pool, enum traffic traffic, struct chunk_list *list);
void chunk_list_append(struct chunk_list *list, struct chunk *chunk);
struct chunk *chunk_list_pop(struct chunk_list *list);

/* drain.c */
int drains_create(struct link *link, bool threads);
void drains_destroy(struct link *link);
/*
 * These two need the drain's lock, and return false if they had to leave something behind. What is
 * urgent is taken whatever the budget says, and if anything is, nothing else counts as left behind.
 * Of urgent partials, which may far exceed the budget, that goes for one buffer in each call.
 */
bool drain_partials(struct drain *drain, u64 urgent_epochs);
bool drain_records(struct drain *drain, bool urgent);

/* pace.c. The main thread calls the first two. */
void pace_step(struct link *link, enum traffic traffic);
void pace_relax(struct link *link);
bool pace_queue_is_long(const struct link *link, enum traffic traffic);
/* This fails while the CPU is offline, and going offline undoes it. */
void thread_pin(pthread_t thread, u32 cpu);

/* partials.c. Thins one chunk of the offer, if there is one. Returns whether to try another. */
bool offer_help(struct link *link);

/* slice.c */
size_t slice_bytes(size_t streams);
bool streams_have_records(const struct streams *streams, u64 limit);
/* Takes the oldest records up to the stamp `limit`, and of no stream much over `quota` bytes. */
void slice_cut(struct slice *slice, struct chunk_pool *pool, struct streams *streams, size_t quota,
	       u64 limit);
/* The records that are next in order reach from spans[0].at to here. */
const char *slice_run_end(const struct slice *slice);
/* Drops those before `to`. */
void slice_advance(struct slice *slice, const char *to);

/* print.c */
bool press_init(struct link *link);
void press_destroy(struct link *link);
/* Every context has been cut. */
void press_close_epoch(struct link *link);
/* A drain thread formats one slice, if it is wanted. Returns whether to try another. */
bool press_help(struct link *link);

/* procfs.c */
int procfs_files_add(struct link *link);

#endif
