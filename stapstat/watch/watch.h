/*
 * A watch has a thread, which polls or listens to the hook, and sends crossings down a socket. So
 * the caller's descriptor is readable only when there is news, and a busy caller misses nothing.
 */
#ifndef STAPSTAT_WATCH_WATCH_H
#define STAPSTAT_WATCH_WATCH_H

#include <pthread.h>

#include "stapstat/watch/hook.h"

enum {
	WATCH_CALLER,
	WATCH_THREAD
};

struct stapstat_watch {
	struct subject subject;
	const struct gauge *gauge;
	struct threshold threshold;
	int interval_ms;
	int sockets[2];
	pthread_t thread;
	bool has_thread;

	/* The rest is the thread's while it runs. */
	struct script *hook; /* NULL while polling */
	int is_hooked;	     /* the same, atomically, for the caller */
	struct sample first; /* taken before the caller goes on */
	GHashTable *reached; /* the parts that a poll has reported, and not seen fall */
	/*
	 * A hook finds for itself what the first poll has reported, unless that falls first. So
	 * polls go on for those parts, and note here when each fell.
	 */
	GHashTable *fell;
	GHashTable *caught; /* the parts that the hook has reported, should polling take over */
	int end;	    /* why the thread ended; set before it shuts its socket */
	char *end_message;
};

/* The thread's function. */
void *watch_follow(void *data);
/* Warns that the last error has ruled out the hook, or fails if polls will not do. */
int polling_announce(const struct stapstat_watch *watch);

#endif
