#include "stapstat/watch/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "stapstat/lib/error.h"
#include "stapstat/watch/files.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define PF_EXITING 0x4

const char *const domain_names[DOMAINS] = { "system", "cgroup", "process", "thread" };

static int thread_refuse(const char *name)
{
	g_autofree char *valid = procfs_describe("/proc");

	return error_set(ESRCH,
			 "there is no thread %s; /proc/PID/task lists those of the processes %s",
			 name, valid);
}

static int task_open(struct subject *subject, const char *name)
{
	bool is_process = subject->domain == DOMAIN_PROCESS;
	g_autofree char *path = NULL;
	int number, err;

	if (!g_ascii_string_to_signed(name, 10, 0, INT_MAX, &subject->id, NULL))
		return error_set(EINVAL, "a %s goes by its number, not by '%s'",
				 domain_names[subject->domain], name);
	number = subject->id;
	err = is_process ? procfs_check_process(number) : 0;
	if (err)
		return err;
	path = is_process ? g_strdup_printf("/proc/%d", number)
			  : g_strdup_printf("/proc/%d/task/%d", number, number);
	subject->home = open(path, FOLDER_FLAGS);
	subject->pid = file_number(subject->home, "status", "Tgid");
	return subject->pid < 0 && !is_process ? thread_refuse(name) : 0;
}

static char *hierarchy_find(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *folder = NULL, strings[4096];
	struct mntent mount;

	while (mounts && !folder && getmntent_r(mounts, &mount, strings, sizeof(strings)))
		if (!strcmp(mount.mnt_type, "cgroup2"))
			folder = g_strdup(mount.mnt_dir);
	if (mounts)
		endmntent(mounts);
	return folder;
}

static int group_try(const char *path)
{
	int folder = open(path, FOLDER_FLAGS);
	struct statfs system;

	if (folder < 0 || (!fstatfs(folder, &system) && system.f_type == CGROUP2_SUPER_MAGIC))
		return folder;
	close(folder);
	return -1;
}

/* Lists the groups in the nearest folder above `path` that exists. */
static int group_refuse(const char *name, const char *path)
{
	g_autofree char *parent = g_canonicalize_filename(path, NULL);
	g_autoptr(GString) list = g_string_new(NULL);
	g_autoptr(DIR) listing = NULL;

	while (*parent && !(listing = folder_open(AT_FDCWD, parent)))
		*strrchr(parent, '/') = '\0';
	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (entry->d_type == DT_DIR && *entry->d_name != '.')
			g_string_append_printf(list, "%s%s", list->len ? ", " : "", entry->d_name);
	return error_set(ENOENT, "there is no cgroup '%s'; %s has %s", name, parent,
			 list->len ? list->str : "none");
}

/* The name is as /proc/PID/cgroup shows it, or else the path of the group's folder. */
static int group_open(struct subject *subject, const char *name)
{
	g_autofree char *top = hierarchy_find(), *path = NULL;
	struct stat status;

	if (!top)
		return error_set(ENOENT, "cgroup v2 is not mounted; `mount -t cgroup2 none DIR` "
					 "mounts it");
	path = g_build_filename(top, name, NULL);
	subject->home = group_try(path);
	if (subject->home < 0 && *name == '/')
		subject->home = group_try(name);
	if (subject->home < 0 || fstat(subject->home, &status))
		return group_refuse(name, g_str_has_prefix(name, top) ? name : path);
	subject->id = status.st_ino;
	return 0;
}

int subject_open(struct subject *subject, const char *domain, const char *name)
{
	int err = 0;

	*subject = (struct subject){ .home = -1, .folder = -1 };
	while (subject->domain < DOMAINS && strcmp(domain, domain_names[subject->domain]) != 0)
		subject->domain++;
	if (subject->domain == DOMAINS)
		return error_set(
			EINVAL,
			"there is no domain '%s'; the domains are system, cgroup, process, "
			"thread",
			domain);
	if (!name != (subject->domain == DOMAIN_SYSTEM))
		return error_set(EINVAL, name ? "the %s has no name" : "say which %s", domain);
	subject->title = g_strjoin(" ", domain, name, NULL);
	if (subject->domain == DOMAIN_SYSTEM)
		subject->home = open("/proc", FOLDER_FLAGS);
	else if (subject->domain == DOMAIN_CGROUP)
		err = group_open(subject, name);
	else
		err = task_open(subject, name);
	subject->folder = subject->home;
	if (!err && !subject_refresh(subject))
		return error_set(ESRCH, "%s has ended", subject->title);
	return err;
}

static void folder_replace(struct subject *subject, int folder)
{
	if (subject->folder != subject->home)
		close(subject->folder);
	subject->folder = folder;
}

void subject_close(struct subject *subject)
{
	folder_replace(subject, subject->home);
	if (subject->home >= 0)
		close(subject->home);
	g_free(subject->title);
}

/* A thread that has begun to exit shows no memory and no files. */
static bool thread_lives(int folder)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int err = procfs_read(text, folder, "stat");
	const char *fields = strrchr(text->str, ')');

	if (!fields)
		return err != -ESRCH && err != -ENOENT && err != -EBADF;
	return !(text_number(words_skip(fields, 7)) & PF_EXITING);
}

/* /proc/TID, though it is not listed, shows the whole process as /proc/PID does. */
static bool survivor_find(struct subject *subject)
{
	g_autoptr(GArray) threads = procfs_list(subject->home, "task");

	for (unsigned i = 0; threads && i < threads->len; i++) {
		g_autofree char *path = g_strdup_printf("/proc/%d", g_array_index(threads, int, i));

		folder_replace(subject, open(path, FOLDER_FLAGS));
		if (thread_lives(subject->folder))
			return true;
	}
	/* A thread that calls exec takes the main thread's place. */
	folder_replace(subject, subject->home);
	return thread_lives(subject->home);
}

bool subject_refresh(struct subject *subject)
{
	if (subject->domain == DOMAIN_SYSTEM)
		return true;
	if (subject->domain == DOMAIN_CGROUP)
		return !faccessat(subject->home, "cgroup.procs", F_OK, 0);
	return thread_lives(subject->folder) ||
	       (subject->domain == DOMAIN_PROCESS && survivor_find(subject));
}
