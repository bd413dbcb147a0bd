/* The items, and how each is read from /proc and /sys. A gauge is an item in one domain. */
#ifndef STAPSTAT_WATCH_GAUGE_H
#define STAPSTAT_WATCH_GAUGE_H

#include "include/stapstat.h"
#include "stapstat/watch/files.h"
#include "stapstat/watch/subject.h"

#define NS_PER_SECOND INT64_C(1000000000)

enum unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_NANOSECONDS,
};

struct item {
	const char *name;
	enum unit unit;
	const char *rlimit; /* its line in /proc/PID/limits, for a process or a thread */
	const char *part;   /* what `part` numbers, if each of several things has a value */
	bool needs_hook;    /* /proc has no count of it */
};

struct reading {
	int64_t part, value, limit;
	int fd;	       /* of a file, or -1 */
	int64_t doubt; /* the true value may be greater by up to this */
};

struct sample {
	const struct gauge *gauge;
	const struct subject *subject;
	int64_t limit;	  /* the item's rlimit, unless the reader knows better */
	GArray *readings; /* none for what cannot be known just now */
};

/* Adds readings, or returns -errno. */
typedef int reader(struct sample *sample);

struct gauge {
	const struct item *item;
	enum domain domain;
	bool hooked;
	reader *read;
	const char *fields;	/* for status_read() */
	const char *controller; /* a file that a group must have, for the hook to work */
};

/* Returns NULL, with an error that lists what would do. */
const struct gauge *gauge_find(const char *item, enum domain domain);

/* The sample has to be cleared even after a failure. */
int sample_take(struct sample *sample, const struct gauge *gauge, const struct subject *subject);
void sample_clear(struct sample *sample);

/* For readers. A value or a limit that is -errno is returned, and adds nothing. */
int reading_add(struct sample *sample, int64_t value);
int reading_add_part(struct sample *sample, int64_t part, int fd, int64_t value);

/* task.c */
reader status_read, process_time_read, thread_time_read, children_read, calls_read, timers_read,
	signals_read, descriptors_read, file_sizes_read;
/* stack.c and socket.c */
reader stacks_read, send_queues_read;
/* group.c */
reader group_time_read, group_memory_read, group_processes_read, group_threads_read;
/* system.c */
reader system_time_read, system_files_read, system_memory_read, system_processes_read,
	system_threads_read, semaphores_read;

#endif
