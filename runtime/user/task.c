/* The task functions and clocks of staprun's half. They describe staprun, and need no module. */
#include "user/task.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "abi/primitives.h"
#include "abi/task.h"
#include "user/clock.h"

s64 tl_target_pid;

static pid_t own_pid, local_target;

void tl_task_renumber(pid_t own, pid_t target)
{
	own_pid = own;
	local_target = (pid_t)tl_target_pid;
	tl_target_pid = target;
}

pid_t tl_local_target(void)
{
	return own_pid ? local_target : (pid_t)tl_target_pid;
}

s64 tl_wall_clock(TL_UNUSED_CONTEXT)
{
	return (s64)clock_read_ns(CLOCK_REALTIME);
}

s64 tl_monotonic_clock(TL_UNUSED_CONTEXT)
{
	return (s64)clock_read_ns(CLOCK_MONOTONIC);
}

/* A coarse clock moves once a tick. */
s64 tl_tick_rate(TL_UNUSED_CONTEXT)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return ((s64)NS_PER_SECOND + tick.tv_nsec / 2) / tick.tv_nsec;
}

s64 tl_pid(TL_UNUSED_CONTEXT)
{
	return own_pid ?: getpid();
}

/* Reports run on the main thread. */
s64 tl_tid(TL_UNUSED_CONTEXT)
{
	return own_pid ?: gettid();
}

struct tl_name tl_execname(TL_UNUSED_CONTEXT)
{
	struct tl_name name = { 0 };

	prctl(PR_GET_NAME, &name);
	return name;
}

s64 tl_cpu(TL_UNUSED_CONTEXT)
{
	return sched_getcpu();
}

s64 tl_ppid(TL_UNUSED_CONTEXT)
{
	return getppid();
}

struct tl_name tl_pexecname(TL_UNUSED_CONTEXT)
{
	struct tl_name name = { 0 };
	char path[32];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/comm", getppid());
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return name;
	length = read(fd, &name, sizeof(name));
	if (length > 0)
		((char *)&name)[length - 1] = '\0'; /* the newline */
	close(fd);
	return name;
}

s64 tl_pgrp(TL_UNUSED_CONTEXT)
{
	return getpgrp();
}

s64 tl_sid(TL_UNUSED_CONTEXT)
{
	return getsid(0);
}

s64 tl_uid(TL_UNUSED_CONTEXT)
{
	return getuid();
}

s64 tl_euid(TL_UNUSED_CONTEXT)
{
	return geteuid();
}

s64 tl_gid(TL_UNUSED_CONTEXT)
{
	return getgid();
}

s64 tl_egid(TL_UNUSED_CONTEXT)
{
	return getegid();
}

/* A report handler interrupts nothing, so it has no registers. */
s64 tl_user_mode(TL_UNUSED_CONTEXT)
{
	return 0;
}

s64 tl_registers_valid(TL_UNUSED_CONTEXT)
{
	return 0;
}
