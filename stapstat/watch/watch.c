/* The library's calls for notifications. */
#include "stapstat/watch/watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "stapstat/lib/error.h"

#define DEFAULT_INTERVAL_MS 100

static bool sample_has_limit(const struct sample *sample)
{
	for (unsigned i = 0; i < sample->readings->len; i++)
		if (g_array_index(sample->readings, struct reading, i).limit != NO_LIMIT)
			return true;
	return sample->limit != NO_LIMIT;
}

static int request_check(struct stapstat_watch *watch, const struct stapstat_watch_request *request)
{
	int err = subject_open(&watch->subject, request->domain, request->name);

	if (err)
		return err;
	watch->gauge = gauge_find(request->item, watch->subject.domain);
	if (!watch->gauge)
		return -EINVAL;
	err = threshold_parse(&watch->threshold, request->threshold, watch->gauge->item);
	if (!err)
		err = sample_take(&watch->first, watch->gauge, &watch->subject);
	if (!err && watch->threshold.percent && !sample_has_limit(&watch->first))
		return error_set(EINVAL, "%s has no limit on %s to take %s of; give an amount",
				 watch->subject.title, watch->gauge->item->name,
				 request->threshold);
	return err;
}

static int hook_try(struct stapstat_watch *watch)
{
	if (hook_start(watch->gauge, &watch->subject, &watch->threshold, &watch->hook))
		return polling_announce(watch);
	watch->is_hooked = true;
	/* The value may have changed while the module was built. If this fails, the thread sees
	 * why. */
	sample_clear(&watch->first);
	sample_take(&watch->first, watch->gauge, &watch->subject);
	return 0;
}

/* The caller's signals are not for our thread. */
static int thread_start(struct stapstat_watch *watch)
{
	sigset_t all, old;
	int err = 0;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, watch->sockets))
		err = errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if (!err)
		err = pthread_create(&watch->thread, NULL, watch_follow, watch);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	watch->has_thread = !err;
	return err ? error_set(err, "cannot start the watch: %s", g_strerror(err)) : 0;
}

static int watch_start(struct stapstat_watch *watch, const struct stapstat_watch_request *request)
{
	int err;

	if (!request->domain || !request->item || !request->threshold)
		return error_set(EINVAL, "a watch needs a domain, an item and a threshold");
	if (request->interval_ms < 0 || request->flags & ~STAPSTAT_WATCH_POLL)
		return error_set(EINVAL, "a watch takes an interval from 0, and the flag %s",
				 "STAPSTAT_WATCH_POLL");
	err = request_check(watch, request);
	if (err)
		return err;
	if (watch->gauge->hooked && !(request->flags & STAPSTAT_WATCH_POLL))
		err = hook_try(watch);
	else if (watch->gauge->item->needs_hook)
		err = error_set(ENOTSUP,
				"%s cannot be polled, since /proc has no count of them; "
				"watch them with a probe, as root",
				watch->gauge->item->name);
	return err ? err : thread_start(watch);
}

struct stapstat_watch *stapstat_watch_open(const struct stapstat_watch_request *request)
{
	struct stapstat_watch *watch = g_new(struct stapstat_watch, 1);
	int err;

	*watch = (struct stapstat_watch){
		.subject = { .home = -1, .folder = -1 },
		.interval_ms = request->interval_ms ? request->interval_ms : DEFAULT_INTERVAL_MS,
		.sockets = { -1, -1 },
		.reached = g_hash_table_new(NULL, NULL),
		.fell = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.caught = g_hash_table_new(NULL, NULL),
	};
	err = watch_start(watch, request);
	if (!err)
		return watch;
	stapstat_watch_close(watch);
	errno = -err;
	return NULL;
}

void stapstat_watch_close(struct stapstat_watch *watch)
{
	if (!watch)
		return;
	if (watch->has_thread) {
		shutdown(watch->sockets[WATCH_CALLER], SHUT_RDWR);
		pthread_join(watch->thread, NULL);
	}
	if (watch->sockets[WATCH_CALLER] >= 0) {
		close(watch->sockets[WATCH_CALLER]);
		close(watch->sockets[WATCH_THREAD]);
	}
	script_stop(watch->hook);
	sample_clear(&watch->first);
	subject_close(&watch->subject);
	g_hash_table_destroy(watch->reached);
	g_hash_table_destroy(watch->fell);
	g_hash_table_destroy(watch->caught);
	g_free(watch->end_message);
	g_free(watch);
}

int stapstat_watch_fd(const struct stapstat_watch *watch)
{
	return watch->sockets[WATCH_CALLER];
}

int stapstat_watch_is_hooked(const struct stapstat_watch *watch)
{
	return g_atomic_int_get(&watch->is_hooked);
}

int stapstat_watch_read(struct stapstat_watch *watch, struct stapstat_crossing *crossing,
			size_t size)
{
	ssize_t count;
	int end;

	if (size != sizeof(*crossing))
		return error_set(EINVAL, "a struct stapstat_crossing has %zu bytes, not %zu",
				 sizeof(*crossing), size);
	count = recv(watch->sockets[WATCH_CALLER], crossing, size, MSG_DONTWAIT);
	if (count > 0)
		return 1;
	if (count < 0)
		return errno == EAGAIN
			       ? 0
			       : error_set(errno, "cannot read the watch: %s", g_strerror(errno));
	end = g_atomic_int_get(&watch->end);
	return error_set(-end, "%s", watch->end_message);
}
