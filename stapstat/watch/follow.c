/* The thread of a watch, which decides what is a crossing. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "stapstat/lib/error.h"
#include "stapstat/watch/watch.h"

static void *part_key(int64_t part)
{
	return GSIZE_TO_POINTER(part); /* NOLINT(performance-no-int-to-ptr) */
}

/* Waits while the socket is full. It fails only once the watch is closed. */
static void crossing_send(struct stapstat_watch *watch, const struct stapstat_crossing *crossing)
{
	TEMP_FAILURE_RETRY(
		send(watch->sockets[WATCH_THREAD], crossing, sizeof(*crossing), MSG_NOSIGNAL));
}

/* Fails if it would have to report a value that it does not know. */
static int reading_judge(struct stapstat_watch *watch, const struct reading *reading, bool reports)
{
	struct stapstat_crossing crossing = {
		.time_ns = g_get_real_time() * 1000,
		.value = reading->value,
		.threshold = threshold_value(&watch->threshold, reading->limit),
		.limit = reading->limit == NO_LIMIT ? -1 : reading->limit,
		.part = reading->part,
		.fd = reading->fd,
	};
	void *part = part_key(reading->part);

	if (reading->doubt && crossing.value + reading->doubt >= crossing.threshold) {
		if (reports && !g_hash_table_contains(watch->reached, part))
			return error_set(ENODATA,
					 "%s of %s is from %" PRId64 " to %" PRId64
					 ", and only a probe can tell more",
					 watch->gauge->item->name, watch->subject.title,
					 crossing.value, crossing.value + reading->doubt);
	} else if (crossing.value >= crossing.threshold) {
		if (reports && g_hash_table_add(watch->reached, part))
			crossing_send(watch, &crossing);
	} else if (g_hash_table_remove(watch->reached, part) && watch->hook) {
		g_hash_table_insert(watch->fell, part,
				    g_memdup2(&crossing.time_ns, sizeof(crossing.time_ns)));
	}
	return 0;
}

/* Without `reports`, it only looks for values that have fallen. It clears the sample. */
static int sample_judge(struct stapstat_watch *watch, struct sample *sample, bool reports)
{
	int err = 0;

	for (unsigned i = 0; i < sample->readings->len && !err; i++)
		err = reading_judge(watch, &g_array_index(sample->readings, struct reading, i),
				    reports);
	sample_clear(sample);
	return err;
}

static bool crossing_repeats(struct stapstat_watch *watch, const struct stapstat_crossing *crossing)
{
	void *part = part_key(crossing->part);
	const int64_t *fell = g_hash_table_lookup(watch->fell, part);
	bool before_fall = fell && crossing->time_ns <= *fell;

	g_hash_table_remove(watch->fell, part);
	return g_hash_table_remove(watch->reached, part) || before_fall;
}

int polling_announce(const struct stapstat_watch *watch)
{
	const struct item *item = watch->gauge->item;
	g_autofree char *reason = g_strdup(stapstat_error());

	if (item->needs_hook)
		return error_set(ENOTSUP, "%s cannot be polled, and no probe can be used: %s",
				 item->name, reason);
	warning_give("polling %s every %d ms, which misses brief crossings, since no probe can be "
		     "used: %s",
		     item->name, watch->interval_ms, reason);
	return 0;
}

static int hook_abandon(struct stapstat_watch *watch)
{
	int err = polling_announce(watch);
	GHashTableIter parts;
	void *part;

	if (err)
		return err;
	g_clear_pointer(&watch->hook, script_stop);
	g_atomic_int_set(&watch->is_hooked, false);
	g_hash_table_iter_init(&parts, watch->caught);
	while (g_hash_table_iter_next(&parts, &part, NULL))
		g_hash_table_add(watch->reached, part);
	return 0;
}

static int hook_drain(struct stapstat_watch *watch, bool wait)
{
	struct stapstat_crossing crossing;
	int got;

	while ((got = hook_read(watch->hook, wait, &crossing)) > 0) {
		g_hash_table_add(watch->caught, part_key(crossing.part));
		if (!crossing_repeats(watch, &crossing))
			crossing_send(watch, &crossing);
	}
	return got;
}

static int watch_finish(struct stapstat_watch *watch)
{
	if (watch->hook && (hook_finish(watch->hook) || hook_drain(watch, true)))
		warning_give("the last crossings may be lost: %s", stapstat_error());
	return error_set(ESRCH, "%s has ended", watch->subject.title);
}

/* A poll fails if the thread that it reads from exits, so one failure proves nothing. */
static int watch_step(struct stapstat_watch *watch)
{
	struct sample sample;
	int err = 0;

	if (watch->hook && hook_drain(watch, false))
		err = hook_abandon(watch);
	if (err)
		return err;
	for (int tries = 0; tries < 3; tries++) {
		if (!subject_refresh(&watch->subject))
			return watch_finish(watch);
		if (watch->hook && !g_hash_table_size(watch->reached))
			return 0;
		err = sample_take(&sample, watch->gauge, &watch->subject);
		if (sample_judge(watch, &sample, !watch->hook))
			return -ENODATA;
		if (!err || watch->hook)
			return 0;
	}
	return err;
}

/* Returns false once the watch is closed. */
static bool watch_wait(const struct stapstat_watch *watch)
{
	struct pollfd fds[] = {
		{ .fd = watch->sockets[WATCH_THREAD], .events = POLLIN },
		{ .fd = watch->hook ? script_fd(watch->hook) : -1, .events = POLLIN },
	};

	poll(fds, G_N_ELEMENTS(fds), watch->interval_ms);
	return !fds[0].revents;
}

void *watch_follow(void *data)
{
	struct stapstat_watch *watch = data;
	int err = sample_judge(watch, &watch->first, true);

	if (err && watch->hook) {
		warning_give("%s, which it will when that next rises", stapstat_error());
		err = 0;
	}
	while (!err && !(err = watch_step(watch)) && watch_wait(watch))
		;
	watch->end_message = g_strdup(stapstat_error());
	g_atomic_int_set(&watch->end, err);
	shutdown(watch->sockets[WATCH_THREAD], SHUT_WR);
	return NULL;
}
