/*
 * staprun's side of a script's kernel half. One thread calls all of these, and callbacks run on
 * that thread, inside the call that they were passed to. The link's own threads move data from the
 * kernel into queues, and in a flood they run plain printers and a merger's `thin`. They block
 * every signal.
 *
 * A run goes: load, start, (begin handlers), arm, (events), stop, disarm, cut, print, (end
 * handlers), status, close. Whatever returns an int gives -errno on failure, and link_error() then
 * has a sentence for the user.
 */
#ifndef STAPRUN_LINK_LINK_H
#define STAPRUN_LINK_LINK_H

#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

#include "abi/bytecode.h"
#include "abi/script.h"
#include "protocol/device.h"

struct link;

const char *link_error(void);

/*
 * Loads a .ko image, or returns NULL. A NULL name means the image's own, with a suffix if that is
 * taken. It forks the process that removes the module, so call it before making any thread.
 */
struct link *link_load(const void *image, size_t size, const char *name);
/* Disarms, and waits until the module is gone, unless that is slow and we are `hurried`. */
void link_close(struct link *link, bool hurried);
const char *link_name(const struct link *link);

/* Whom a run is about. */
struct selection {
	pid_t target; /* or 0 */
	int group;    /* a descriptor of a control group's directory, or -1 */
	pid_t root;   /* the process in whose root the probed files are, or 0 */
};

/* Allocates the module's memory, and makes the script's procfs files. */
int link_start(struct link *link, const struct tl_script *script, struct selection selection);
/* Returns the number of optional probes that could not be armed. The signals cut it short. */
int link_arm(struct link *link, const sigset_t *stop_signals);
/* No event handler starts after this. A signal handler may call it. */
void link_stop(struct link *link);
/* Stops, detaches the probes, and waits for the handlers that are running. */
void link_disarm(struct link *link);

/* Any thread may call this. */
int link_add_interpreter(struct link *link, const struct tl_interpreter *interpreter);
/* When a record that has arrived was made, on CLOCK_MONOTONIC. */
u64 link_time_of(struct link *link, u64 stamp);

/* Sets a filter, given as "EVENT.FIELD EXPR", once the link has started. NULL is no module. */
int link_filter(struct link *link, const char *setting);
/* Likewise, in the module of a script that another staprun is running. */
int link_filter_running(const char *name, const char *setting);

/* Readable when link_poll() has news. */
int link_fd(const struct link *link);

enum link_news {
	LINK_DATA = 1 << 0,    /* call link_merge() and link_print() */
	LINK_STOPPED = 1 << 1, /* exit() or an error in the kernel: see link_status(); told once */
	LINK_REQUEST = 1 << 2, /* call link_request() */
};

/* Never blocks. */
unsigned link_poll(struct link *link);

/* Both take a run of whole partials, some of which may have a count of 0. */
struct link_merger {
	void (*merge)(void *arg, u32 cpu, const struct tl_partial *first, size_t bytes);
	/*
	 * Merges some, and returns the bytes of those that it has left at the front for `merge`.
	 * Many threads may be in this at once, but none while `merge` runs. It may be NULL.
	 */
	size_t (*thin)(void *arg, u32 cpu, struct tl_partial *first, size_t bytes);
	void *arg;
};

/* Hands over what is queued. Call it between reports. */
void link_merge(struct link *link, const struct link_merger *merger);
/*
 * Ends the epoch, and hands over all that was folded before its end and nothing from after. Later
 * records are held back too, until link_pass_cut().
 */
int link_cut(struct link *link, const struct link_merger *merger);
void link_pass_cut(struct link *link);
/* The current one, which is the number of cuts so far. */
u64 link_epoch(const struct link *link);

/* Records come either as they are, or as the text that their plain printers have made. */
struct link_printer {
	void (*print)(void *arg, u32 cpu, const struct tl_record *first, size_t bytes);
	void (*write)(struct tl_str text);
	void *arg;
};

static inline bool record_is_plain(const struct tl_script *script, const struct tl_record *record)
{
	return record->tag < script->printer_count && record->bytes >= sizeof(*record) &&
	       script->printers[record->tag].is_plain;
}

/*
 * Hands over all that events had printed when it was called, oldest first. A trickle of records is
 * no news, so call it from time to time too.
 */
void link_print(struct link *link, const struct link_printer *printer);

/* What the kernel has answered. It starts zeroed, and keeps its room for the next time. */
struct link_words {
	u64 *words;
	size_t count, room;
};

/* These five are protocol/device.h's requests. link_cut() has to follow a step, to complete its
 * cut. */
int link_step(struct link *link, struct tl_step_request *step, struct link_words *answer);
int link_pull(struct link *link, u16 id, struct link_words *entries);
int link_thaw(struct link *link, struct tl_uses uses);
int link_push(struct link *link, struct tl_context *c, struct tl_store *s);
int link_commit(struct link *link, struct tl_uses uses);

/* These two run script code in the kernel. The note lasts until the next, and NULL is a failure. */
const struct tl_note *link_call(struct link *link, u32 call, const u64 *words, size_t count);
const struct tl_note *link_run_moved(struct link *link, u32 probe, struct tl_str value);

/* Somebody reads or writes a procfs file, and waits for link_answer(). */
struct link_request {
	u64 id;
	u32 probe;	     /* a read or a write probe: the first of that kind on that file */
	struct tl_str value; /* what was written; lasts until the next request */
};

/* False if there are no more. */
bool link_request(struct link *link, struct link_request *request);
void link_answer(struct link *link, u64 id, struct tl_str value);

int link_status(struct link *link, struct tl_status *status);
/* Needs TL_TIMING in the limits. */
int link_timing(struct link *link, u32 probe, struct tl_timing *timing);

#endif
