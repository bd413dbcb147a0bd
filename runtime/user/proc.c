#include "user/proc.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_BYTES 32
/* /proc/PID/task has a link for each thread, and two of its own. */
#define LINKS_OF_ONE_THREAD 3

static bool thread_lacks_memory(int tid)
{
	char path[PATH_BYTES], byte;

	snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	return readlink(path, &byte, 1) < 0 && (errno == ENOENT || errno == ESRCH);
}

/* The oldest comes first, and is the likeliest to stay. */
int proc_living_thread(int pid)
{
	char path[PATH_BYTES];
	int living = 0;
	DIR *threads;

	if (!thread_lacks_memory(pid))
		return pid;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return pid;
	for (const struct dirent *entry; !living && (entry = readdir(threads));) {
		int tid = (int)strtol(entry->d_name, NULL, 10);

		if (tid && !thread_lacks_memory(tid))
			living = tid;
	}
	closedir(threads);
	return living ?: pid;
}

/* A listing could miss threads that come and go, and needs a descriptor. */
bool proc_is_gone(int pid)
{
	char path[PATH_BYTES];
	struct stat threads;

	if (!thread_lacks_memory(pid))
		return false;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return stat(path, &threads) ? errno == ENOENT || errno == ESRCH
				    : threads.st_nlink <= LINKS_OF_ONE_THREAD;
}
