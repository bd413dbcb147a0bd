#include "staprun/run/shell.h"

#include <errno.h>
#include <paths.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "user/clock.h"

/* Past this many, a new one waits its turn: a busy probe must not fill the process table. */
#define MOST_JOBS 256
#define GRACE_MS 1000

static pid_t jobs[MOST_JOBS];
static u32 job_count;

void shell_reap(void)
{
	for (u32 i = job_count; i-- > 0;)
		if (waitpid(jobs[i], NULL, WNOHANG))
			jobs[i] = jobs[--job_count];
}

static int job_spawn(char *line)
{
	char *words[] = { _PATH_BSHELL, "-c", line, NULL };
	int err;

	for (shell_reap(); job_count == MOST_JOBS; shell_reap()) {
		if (signals_stop_asked())
			return EAGAIN;
		poll(NULL, 0, GRACE_MS);
	}
	err = posix_spawn(&jobs[job_count], _PATH_BSHELL, NULL, NULL, words, environ);
	job_count += !err;
	return err;
}

void shell_start(struct tl_str line)
{
	char *copy = strndup(line.bytes, line.length);
	int err = copy ? job_spawn(copy) : ENOMEM;

	if (err)
		message_note("lost 1 command (%s): call system() less often", strerror(err));
	free(copy);
}

void shell_finish(void)
{
	u64 end = clock_monotonic_ns() + GRACE_MS * NS_PER_MS;

	for (shell_reap(); job_count && clock_monotonic_ns() < end; shell_reap())
		poll(NULL, 0, GRACE_MS / 100);
}
