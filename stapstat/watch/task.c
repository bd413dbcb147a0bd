/* The readers for a process or a thread. A thread or a descriptor may go while it is read. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "stapstat/watch/gauge.h"

static int64_t fields_sum(int folder, const char *file, const char *fields)
{
	g_auto(GStrv) keys = g_strsplit(fields, " ", -1);
	g_autoptr(GString) text = g_string_new(NULL);
	int64_t sum = procfs_read(text, folder, "%s", file);

	for (char **key = keys; *key && sum >= 0; key++) {
		int64_t number = text_number(procfs_find(text, *key));

		sum = number < 0 ? number : sum + number;
	}
	return sum;
}

int status_read(struct sample *sample)
{
	return reading_add(sample,
			   fields_sum(sample->subject->folder, "status", sample->gauge->fields));
}

/* They are counted from the start of the watch. */
int calls_read(struct sample *sample)
{
	return reading_add(sample, 0);
}

int process_time_read(struct sample *sample)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(sample->subject->pid, &clock) || clock_gettime(clock, &time))
		return -ESRCH;
	return reading_add(sample, time.tv_sec * NS_PER_SECOND + time.tv_nsec);
}

int thread_time_read(struct sample *sample)
{
	return reading_add(sample, file_number(sample->subject->folder, "schedstat", NULL));
}

int timers_read(struct sample *sample)
{
	return reading_add(sample, file_lines(sample->subject->folder, "timers", "ID:"));
}

/* Calls `each` with the file of that name of each thread. It fails only if none could be read. */
static int threads_read(const struct subject *subject, const char *name,
			void (*each)(const GString *text, void *data), void *data)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GArray) threads = procfs_list(subject->folder, "task");
	int result = threads ? -ESRCH : -errno;

	for (unsigned i = 0; threads && i < threads->len; i++) {
		int err = procfs_read(text, subject->folder, "task/%d/%s",
				      g_array_index(threads, int, i), name);

		if (!err)
			each(text, data);
		if (result)
			result = err;
	}
	return result;
}

static void children_add(const GString *list, void *count)
{
	for (const char *at = list->str; *at; at++)
		*(int64_t *)count += *at == ' ';
}

int children_read(struct sample *sample)
{
	int64_t count = 0;
	int err = threads_read(sample->subject, "children", children_add, &count);

	return err ? err : reading_add(sample, count);
}

struct pending {
	uint64_t shared, of_any_thread; /* masks */
	int64_t of_threads, of_user;	/* counts */
};

static uint64_t mask_find(const GString *status, const char *key)
{
	const char *found = procfs_find(status, key);

	return found ? strtoull(found, NULL, 16) : 0;
}

static void pending_add(const GString *status, void *data)
{
	uint64_t own = mask_find(status, "SigPnd");
	struct pending *pending = data;

	pending->shared |= mask_find(status, "ShdPnd");
	pending->of_any_thread |= own;
	pending->of_threads += __builtin_popcountll(own);
	pending->of_user = text_number(procfs_find(status, "SigQ"));
}

/*
 * /proc shows which signals are pending, and how many the user has queued in all. Only a real-time
 * signal can be pending more than once.
 */
int signals_read(struct sample *sample)
{
	struct pending pending = { 0 };
	int err = threads_read(sample->subject, "status", pending_add, &pending);
	int64_t count = pending.of_threads + __builtin_popcountll(pending.shared);

	err = err ? err : reading_add(sample, count);
	if (!err && (pending.shared | pending.of_any_thread) >> (__SIGRTMIN - 1))
		g_array_index(sample->readings, struct reading, 0).doubt =
			MAX(pending.of_user - count, 0);
	return err;
}

int descriptors_read(struct sample *sample)
{
	g_autoptr(GArray) fds = procfs_list(sample->subject->folder, "fd");

	return fds ? reading_add(sample, fds->len) : -errno;
}

int file_sizes_read(struct sample *sample)
{
	g_autoptr(GArray) fds = procfs_list(sample->subject->folder, "fd");
	int folder = sample->subject->folder, err = fds ? 0 : -errno;

	for (unsigned i = 0; fds && i < fds->len && !err; i++) {
		int fd = g_array_index(fds, int, i);
		g_autofree char *path = g_strdup_printf("fd/%d", fd);
		struct stat link, file;

		/* The link's permissions are the descriptor's mode. */
		if (!fstatat(folder, path, &link, AT_SYMLINK_NOFOLLOW) && link.st_mode & S_IWUSR &&
		    !fstatat(folder, path, &file, 0) && S_ISREG(file.st_mode))
			err = reading_add_part(sample, file.st_ino, fd, file.st_size);
	}
	return err;
}
