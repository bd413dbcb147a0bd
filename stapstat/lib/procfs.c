#include "stapstat/lib/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stapstat/lib/error.h"

#define READ_BYTES 4096
#define MOST_DESCRIBED 40
#define PF_WQ_WORKER 0x20

/* The columns of a task's "stat", as proc(5) numbers them. */
enum {
	STAT_PARENT = 4,
	STAT_GROUP = 5,
	STAT_SESSION = 6,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TICKS = 14,
	STAT_SYSTEM_TICKS = 15,
	STAT_PRIORITY = 18,
	STAT_NICE = 19,
	STAT_THREADS = 20,
	STAT_START_TICKS = 22,
	STAT_CPU = 39,
	STAT_POLICY = 41,
};

int procfs_read(GString *text, int folder, const char *format, ...)
{
	char path[PATH_MAX], bytes[READ_BYTES];
	va_list arguments;
	ssize_t count;
	int fd, err;

	va_start(arguments, format);
	g_vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	g_string_truncate(text, 0);
	fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while ((count = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof(bytes)))) > 0)
		g_string_append_len(text, bytes, count);
	err = count < 0 ? -errno : 0;
	close(fd);
	return err;
}

const char *procfs_find(const GString *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = text->str; (at = strstr(at, key)); at += length) {
		size_t gap = strspn(at + length, ": \t");

		if (gap && (at == text->str || at[-1] == '\n'))
			return at + length + gap;
	}
	return NULL;
}

uint64_t procfs_number(const GString *text, const char *key)
{
	const char *value = procfs_find(text, key);
	uint64_t number;
	char *end;

	if (!value)
		return STAPSTAT_NONE;
	number = strtoull(value, &end, 10);
	return strncmp(end, " kB", 3) ? number : number * 1024;
}

int numbers_scan(const char *text, uint64_t *numbers, int count)
{
	for (int i = 0; i < count; i++) {
		char *end;

		numbers[i] = strtoull(text, &end, 10);
		if (end == text)
			return i;
		text = end;
	}
	return count;
}

static int int_compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

GArray *procfs_list(int folder, const char *path)
{
	struct dirent **entries;
	int count = scandirat(folder, path, &entries, NULL, NULL);
	GArray *numbers;

	if (count < 0)
		return NULL;
	numbers = g_array_new(FALSE, FALSE, sizeof(int));
	for (int i = 0; i < count; i++) {
		int number = strtol(entries[i]->d_name, NULL, 10);

		if (g_ascii_isdigit(entries[i]->d_name[0]))
			g_array_append_val(numbers, number);
		free(entries[i]);
	}
	free(entries);
	g_array_sort(numbers, int_compare);
	return numbers;
}

/* To a worker's name, /proc adds what it is working on: "kworker/0:1-events". */
static void worker_name_trim(char *name)
{
	if (strchr(name, ':'))
		name[strcspn(name, "-+")] = '\0';
}

int procfs_stat_parse(const GString *text, struct procfs_stat *stat)
{
	const char *open = strchr(text->str, '('), *close = strrchr(text->str, ')');
	const int wanted = STAT_POLICY - STAT_PARENT + 1;
	uint64_t tick_ns = 1000000000 / sysconf(_SC_CLK_TCK), column[STAT_POLICY + 1];
	char name[sizeof(stat->name)];

	if (!open || !close || strlen(close) < 4 ||
	    numbers_scan(close + 3, column + STAT_PARENT, wanted) != wanted)
		return -EBADMSG;
	*stat = (struct procfs_stat){
		.state = close[2],
		.parent = column[STAT_PARENT],
		.group = column[STAT_GROUP],
		.session = column[STAT_SESSION],
		.threads = column[STAT_THREADS],
		.cpu = column[STAT_CPU],
		.priority = column[STAT_PRIORITY],
		.nice = column[STAT_NICE],
		.policy = column[STAT_POLICY],
		.start_ns = column[STAT_START_TICKS] * tick_ns,
		.usage.user_ns = column[STAT_USER_TICKS] * tick_ns,
		.usage.system_ns = column[STAT_SYSTEM_TICKS] * tick_ns,
		.usage.minor_faults = column[STAT_MINOR_FAULTS],
		.usage.major_faults = column[STAT_MAJOR_FAULTS],
	};
	g_strlcpy(name, open + 1, MIN(sizeof(name), (size_t)(close - open)));
	if (column[STAT_FLAGS] & PF_WQ_WORKER)
		worker_name_trim(name);
	g_strlcpy(stat->name, name, sizeof(stat->name));
	return 0;
}

char *procfs_describe(const char *folder)
{
	g_autoptr(GArray) numbers = procfs_list(AT_FDCWD, folder);
	GString *text = g_string_new(numbers && numbers->len ? "" : "none");
	guint count = numbers ? numbers->len : 0, next = 0;

	for (int runs = 0; next < count && runs < MOST_DESCRIBED; runs++) {
		int first = g_array_index(numbers, int, next++), last = first;

		while (next < count && g_array_index(numbers, int, next) == last + 1)
			last = g_array_index(numbers, int, next++);
		g_string_append_printf(text, "%s%d", runs ? ", " : "", first);
		if (last != first)
			g_string_append_printf(text, "-%d", last);
	}
	if (next < count)
		g_string_append_printf(text, " and %u more", count - next);
	return g_string_free(text, FALSE);
}

int procfs_check_process(int pid)
{
	g_autoptr(GString) status = g_string_new(NULL);
	int err = procfs_read(status, AT_FDCWD, "/proc/%d/status", pid);
	int leader = procfs_number(status, "Tgid");
	g_autofree char *valid = NULL;

	if (!err && leader == pid)
		return 0;
	if (!err)
		return error_set(ESRCH, "%d is a thread; its process is %d", pid, leader);
	if (err != -ENOENT && err != -ESRCH)
		return error_set(-err, "cannot read /proc/%d: %s", pid, g_strerror(-err));
	valid = procfs_describe("/proc");
	return error_set(ESRCH, "there is no process %d; the processes are %s", pid, valid);
}

bool namespace_is_first(const char *kind)
{
	/* The kernel gives its first namespaces these inode numbers. */
	static const struct {
		const char *kind;
		ino_t inode;
	} firsts[] = {
		{ "ipc", 0xefffffff },	  { "user", 0xeffffffd }, { "pid", 0xeffffffc },
		{ "cgroup", 0xeffffffb }, { "time", 0xeffffffa },
	};
	g_autofree char *path = g_strconcat("/proc/self/ns/", kind, NULL);
	struct stat status;

	for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++)
		if (!strcmp(kind, firsts[i].kind) && !stat(path, &status))
			return status.st_ino == firsts[i].inode;
	return true;
}
