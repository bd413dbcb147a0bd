/* What the files of the link share. */
#ifndef STAPRUN_LINK_PRIVATE_H
#define STAPRUN_LINK_PRIVATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "staprun/link/link.h"

#define LINK_DEVICES "/dev/" TL_DEVICE_FOLDER
#define LINK_NAME_BYTES 56 /* the kernel's MODULE_NAME_LEN */

/* A copy of a sealed buffer, or of a stretch of a ring. */
struct chunk {
	struct chunk *next;
	unsigned order; /* it has room for 2^order bytes */
	u32 cpu;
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
	TRAFFIC_KINDS,
};

#define CHUNK_ORDERS 32

/* The memory of all queues. */
struct chunk_pool {
	pthread_mutex_t lock;
	struct chunk *free[CHUNK_ORDERS];
	size_t free_bytes;
	char *reserve; /* what the first chunks are cut from */
	atomic_size_t reserve_used;
	size_t budget[TRAFFIC_KINDS];
	atomic_size_t queued[TRAFFIC_KINDS];
};

/* Our side of one context. */
struct stream {
	const struct tl_channel *channel;
	u32 number;
	u64 tail;
	struct chunk_list arrived; /* records, under the drain's lock */
	struct chunk_list waiting; /* records that only the main thread touches */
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

/* How the main thread is getting on with a long queue. */
struct pace {
	atomic_bool hurrying;
	atomic_ullong last_step_ms;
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
	struct stream **heap; /* room for every stream */
	struct chunk_pool pool;
	struct pace pace;
	atomic_bool disarmed;
	u64 epoch;

	u64 *pulled;
	size_t pulled_room;
	char *written; /* to a procfs file */
	char *text;    /* the result of a call */
	size_t text_room;
};

/* link.c. Sets link_error(), and returns -error. */
int link_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns 0 or -errno. A failure is worded as "cannot WHAT: CAUSE" unless `what` is NULL. */
int link_control(struct link *link, unsigned long command, void *argument, const char *what);
/* Opens the device of the module with this name, as open() would. */
int node_open(const char *name, int flags);

/* keeper.c */
int keeper_start(struct link *link, const void *image, size_t size, const char *name);
void keeper_finish(struct link *link);

/* module.c */
struct module_image {
	char *bytes;
	size_t size;
	char *name;	 /* in its struct module, with LINK_NAME_BYTES of room */
	char *info_name; /* in .modinfo, if it has as much */
	const char *vermagic;
	bool is_signed;
};

/* Makes a copy that can be renamed. */
int module_image_open(struct module_image *module, const void *image, size_t size);
void module_image_close(struct module_image *module);
/* Refuses one that was built for another kernel. */
int module_image_check(const struct module_image *module);
int module_image_rename(struct module_image *module, const char *name);
/* Words init_module()'s refusal. */
int module_image_refused(const struct module_image *module, int error);

/* queue.c */
void lock_init(pthread_mutex_t *lock);
bool chunk_pool_init(struct chunk_pool *pool, size_t budget);
void chunk_pool_destroy(struct chunk_pool *pool);
/* NULL if memory is short, or the queue is full and it is not `urgent`. */
struct chunk *chunk_create(struct chunk_pool *pool, enum traffic traffic, size_t length,
			   bool urgent);
void chunk_destroy(struct chunk_pool *pool, enum traffic traffic, struct chunk *chunk);
void chunk_list_append(struct chunk_list *list, struct chunk *chunk);
void chunk_list_move(struct chunk_list *to, struct chunk_list *from);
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

/* pace.c. The main thread calls the first two, and drain threads the last. */
void pace_step(struct link *link, enum traffic traffic);
void pace_relax(struct link *link);
bool pace_hold_back(struct link *link);

/* procfs.c */
int procfs_files_add(struct link *link);

#endif
