/* A snapshot from /proc. It reads only the files that the selected tags need. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stapstat/bulk/bulk.h"
#include "stapstat/lib/error.h"
#include "stapstat/lib/procfs.h"

/* Where the numbers start in each line of "limits". */
#define LIMITS_COLUMN 26
/* What follows the path of a zombie's group, once that has been removed. */
#define DELETED " (deleted)"

struct reader {
	GByteArray *stream;
	unsigned tags;
	int pid, folder; /* of the process being read */
	GString *text;
	int64_t clock_offsets[CLOCK_CPUS];
};

static bool task_is_gone(int err)
{
	return err == -ENOENT || err == -ESRCH;
}

static int process_add(struct reader *r, const GString *status)
{
	const char *uid_text = procfs_find(status, "Uid"), *gid_text = procfs_find(status, "Gid");
	int err = procfs_read(r->text, r->folder, "stat");
	struct stapstat_process_record record;
	uint64_t uids[2], gids[2];
	struct procfs_stat stat;

	if (err || (err = procfs_stat_parse(r->text, &stat)))
		return err;
	if (!uid_text || !gid_text || numbers_scan(uid_text, uids, 2) != 2 ||
	    numbers_scan(gid_text, gids, 2) != 2)
		return -EBADMSG;
	record = (struct stapstat_process_record){
		.parent = stat.parent,
		.group = stat.group,
		.session = stat.session,
		.threads = stat.threads,
		.uid = uids[0],
		.euid = uids[1],
		.gid = gids[0],
		.egid = gids[1],
		.start_ns = stat.start_ns,
		.usage = stat.usage,
	};
	memcpy(record.name, stat.name, sizeof(record.name));
	stream_add(r->stream, STAPSTAT_TAG_PROCESS, r->pid, 0, &record, sizeof(record));
	return 0;
}

static void memory_add(struct reader *r, const GString *status)
{
	struct stapstat_memory_record record = {
		.size = procfs_number(status, "VmSize"),
		.peak_size = procfs_number(status, "VmPeak"),
		.resident = procfs_number(status, "VmRSS"),
		.peak_resident = procfs_number(status, "VmHWM"),
		.anonymous = procfs_number(status, "RssAnon"),
		.file = procfs_number(status, "RssFile"),
		.shared = procfs_number(status, "RssShmem"),
		.swap = procfs_number(status, "VmSwap"),
		.data = procfs_number(status, "VmData"),
		.stack = procfs_number(status, "VmStk"),
		.locked = procfs_number(status, "VmLck"),
	};

	if (record.size != STAPSTAT_NONE)
		stream_add(r->stream, STAPSTAT_TAG_MEMORY, r->pid, 0, &record, sizeof(record));
}

static uint64_t limit_take(const char **text)
{
	const char *word = *text + strspn(*text, " ");

	*text = word + strcspn(word, " ");
	return g_ascii_isdigit(*word) ? strtoull(word, NULL, 10) : STAPSTAT_NONE;
}

static int limits_add(struct reader *r)
{
	int err = procfs_read(r->text, r->folder, "limits");
	struct stapstat_limits_record record;
	const char *at = r->text->str;

	if (err)
		return err;
	for (int i = 0; i < STAPSTAT_LIMIT_COUNT; i++) {
		/* The file is empty once the process has been reaped. */
		at = strchr(at, '\n');
		if (!at || strnlen(++at, LIMITS_COLUMN) < LIMITS_COLUMN)
			return -ESRCH;
		at += LIMITS_COLUMN;
		record.limits[i].soft = limit_take(&at);
		record.limits[i].hard = limit_take(&at);
	}
	stream_add(r->stream, STAPSTAT_TAG_LIMITS, r->pid, 0, &record, sizeof(record));
	return 0;
}

/* The unified hierarchy has no line until it has been mounted. */
static int partition_add(struct reader *r)
{
	int err = procfs_read(r->text, r->folder, "cgroup");
	const char *path = procfs_find(r->text, "0") ?: "/";
	g_autoptr(GString) record = g_string_new(NULL);

	if (err)
		return err;
	g_string_set_size(record, sizeof(struct stapstat_partition_record));
	g_string_append_len(record, path, strcspn(path, "\n"));
	if (g_str_has_suffix(path, DELETED "\n"))
		g_string_truncate(record, record->len - strlen(DELETED));
	stream_add(r->stream, STAPSTAT_TAG_PARTITION, r->pid, 0, record->str, record->len + 1);
	return 0;
}

static void thread_add(struct reader *r, int tid, const struct procfs_stat *stat)
{
	struct stapstat_thread_record record = {
		.state = { stat->state },
		.cpu = stat->cpu,
		.priority = stat->priority,
		.nice = stat->nice,
		.policy = stat->policy,
		.start_ns = stat->start_ns,
		.usage = stat->usage,
	};

	memcpy(record.name, stat->name, sizeof(record.name));
	stream_add(r->stream, STAPSTAT_TAG_THREAD, r->pid, tid, &record, sizeof(record));
}

/* A kernel without CONFIG_SCHED_DEBUG lacks the file, and then the numbers are unknown. */
static int state_add(struct reader *r, int tid, const struct procfs_stat *stat)
{
	int err = procfs_read(r->text, r->folder, "task/%d/sched", tid);
	int64_t now = g_get_monotonic_time() * 1000 - r->clock_offsets[stat->cpu % CLOCK_CPUS];
	uint64_t last_ran = scheduler_last_ran(r->text);
	struct stapstat_state_record record = {
		.state = { stat->state },
		.since_ns = last_ran == STAPSTAT_NONE ? last_ran
						      : (uint64_t)MAX(now - (int64_t)last_ran, 0),
		.voluntary_switches = procfs_number(r->text, "nr_voluntary_switches"),
		.involuntary_switches = procfs_number(r->text, "nr_involuntary_switches"),
	};

	if (err && !access("/proc/thread-self/sched", F_OK))
		return err;
	if (stat->state == 'R')
		record.since_ns = 0;
	stream_add(r->stream, STAPSTAT_TAG_STATE, r->pid, tid, &record, sizeof(record));
	return 0;
}

static int thread_read(struct reader *r, int tid)
{
	int err = procfs_read(r->text, r->folder, "task/%d/stat", tid);
	struct procfs_stat stat;

	if (err || (err = procfs_stat_parse(r->text, &stat)))
		return err;
	if (r->tags & TAG_BIT(THREAD))
		thread_add(r, tid, &stat);
	return r->tags & TAG_BIT(STATE) ? state_add(r, tid, &stat) : 0;
}

/* As in the module's stream, the first thread comes first even if its number is not the least. */
static int threads_read(struct reader *r)
{
	g_autoptr(GArray) tids = procfs_list(r->folder, "task");
	int err = tids ? thread_read(r, r->pid) : -errno;

	for (guint i = 0; tids && i < tids->len && (!err || task_is_gone(err)); i++)
		if (g_array_index(tids, int, i) != r->pid)
			err = thread_read(r, g_array_index(tids, int, i));
	return err;
}

static int process_read(struct reader *r)
{
	g_autoptr(GString) status = g_string_new(NULL);
	int err = 0;

	if (r->tags & (TAG_BIT(PROCESS) | TAG_BIT(MEMORY)))
		err = procfs_read(status, r->folder, "status");
	if (!err && r->tags & TAG_BIT(PROCESS))
		err = process_add(r, status);
	if (!err && r->tags & TAG_BIT(MEMORY))
		memory_add(r, status);
	if (!err && r->tags & TAG_BIT(LIMITS))
		err = limits_add(r);
	if (!err && r->tags & TAG_BIT(PARTITION))
		err = partition_add(r);
	if (!err && r->tags & (TAG_BIT(THREAD) | TAG_BIT(STATE)))
		err = threads_read(r);
	return err;
}

/* The open folder stays with its process, even if the number is used again. */
static int process_visit(struct reader *r, int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d", pid);
	int err;

	r->pid = pid;
	r->folder = open(path, O_PATH | O_CLOEXEC);
	if (r->folder < 0)
		return -errno;
	err = process_read(r);
	close(r->folder);
	return err;
}

static GArray *pids_select(const struct selection *selection)
{
	if (!selection->pid)
		return procfs_list(AT_FDCWD, "/proc");
	return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(int)), selection->pid);
}

int bulk_proc_read(const struct selection *selection, GByteArray *stream)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GArray) pids = pids_select(selection);
	struct reader r = { .stream = stream, .tags = selection->tags, .text = text };
	unsigned hidden = 0;

	if (!pids)
		return error_set(errno, "cannot read /proc: %s", g_strerror(errno));
	if (r.tags & TAG_BIT(STATE))
		scheduler_clocks_measure(r.clock_offsets);
	for (guint i = 0; i < pids->len; i++) {
		int pid = g_array_index(pids, int, i);
		int err = process_visit(&r, pid);

		if (err == -EACCES || err == -EPERM)
			hidden++;
		else if (err && !task_is_gone(err))
			return error_set(-err, "cannot read /proc/%d: %s", pid, g_strerror(-err));
	}
	if (hidden)
		warning_give("%u processes are left out, since this user may not read them",
			     hidden);
	return 0;
}
