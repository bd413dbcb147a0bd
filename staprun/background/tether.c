#include "staprun/background/tether.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/tether.h"
#include "staprun/base/message.h"
#include "user/clock.h"

#define PULSE_MS 1000

struct tether {
	pid_t run;
	int output, saved; /* the run's pipes, or -1 after their ends */
	u64 patience_ns, heard_ns;
	bool dropped; /* stap has gone, so what the run still writes is thrown away */
	struct {
		struct tl_tether_frame head;
		char bytes[TL_TETHER_MOST_BYTES];
	} frame;
};

static void tether_drop(struct tether *t)
{
	if (!t->dropped && t->run)
		kill(t->run, SIGTERM);
	t->dropped = true;
}

static void orders_read(struct tether *t)
{
	char orders[256];
	ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, orders, sizeof(orders)));

	if (count > 0)
		t->heard_ns = clock_monotonic_ns();
	else if (!count || errno != EAGAIN)
		tether_drop(t);
	if (count > 0 && t->run && memchr(orders, TL_TETHER_STOP, count))
		kill(t->run, SIGTERM);
}

/* Every wait is this one, so that stap is listened to even while it takes no output. */
static void tether_wait(struct tether *t, struct pollfd *first, struct pollfd *second)
{
	struct pollfd fds[] = { { t->dropped ? -1 : STDIN_FILENO, POLLIN, 0 }, *first, *second };

	poll(fds, 3, PULSE_MS);
	*first = fds[1];
	*second = fds[2];
	if (fds[0].revents)
		orders_read(t);
	else if (clock_monotonic_ns() - t->heard_ns > t->patience_ns)
		tether_drop(t);
}

static void frame_send(struct tether *t, enum tl_tether_kind kind, u32 length)
{
	const char *next = (const char *)&t->frame, *end = t->frame.bytes + length;

	t->frame.head = (struct tl_tether_frame){ kind, length };
	while (next < end && !t->dropped) {
		ssize_t count = write(STDOUT_FILENO, next, end - next);

		if (count >= 0)
			next += count;
		else if (errno == EAGAIN || errno == EINTR)
			tether_wait(t, &(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 },
				    &(struct pollfd){ .fd = -1 });
		else
			tether_drop(t);
	}
}

static ssize_t pipe_relay(struct tether *t, int *fd, enum tl_tether_kind kind)
{
	ssize_t count = TEMP_FAILURE_RETRY(read(*fd, t->frame.bytes, sizeof(t->frame.bytes)));

	if (count > 0) {
		frame_send(t, kind, count);
	} else {
		close(*fd);
		*fd = -1;
	}
	return count;
}

/* A command that the run left behind may hold the pipe, so take only what is in it now. */
static void pipe_empty(struct tether *t, int *fd, enum tl_tether_kind kind)
{
	int left = 0;

	ioctl(*fd, FIONREAD, &left);
	while (left > 0 && *fd >= 0)
		left -= (int)pipe_relay(t, fd, kind);
}

static int tether_relay(struct tether *t)
{
	int result = 0, status;

	t->heard_ns = clock_monotonic_ns();
	frame_send(t, TL_TETHER_PULSE, 0);
	while (!waitpid(t->run, &result, WNOHANG)) {
		struct pollfd output = { t->output, POLLIN, 0 }, saved = { t->saved, POLLIN, 0 };

		tether_wait(t, &output, &saved);
		if (output.revents)
			pipe_relay(t, &t->output, TL_TETHER_OUTPUT);
		if (saved.revents)
			pipe_relay(t, &t->saved, TL_TETHER_SAVED);
		if (!output.revents && !saved.revents)
			frame_send(t, TL_TETHER_PULSE, 0);
	}
	t->run = 0;
	pipe_empty(t, &t->output, TL_TETHER_OUTPUT);
	pipe_empty(t, &t->saved, TL_TETHER_SAVED);
	if (WIFSIGNALED(result))
		message_error("the run was ended by a signal: %s", strsignal(WTERMSIG(result)));
	status = WIFEXITED(result) && !t->dropped ? WEXITSTATUS(result) : EXIT_FAILURE;
	t->frame.bytes[0] = (char)status;
	frame_send(t, TL_TETHER_END, 1);
	return status;
}

static bool run_redirect(struct options *options, pid_t parent, int output, int saved)
{
	static char path[32];
	int nothing = open(_PATH_DEVNULL, O_RDONLY);

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		return false;
	if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0)
		return message_error("cannot redirect the run: %m");
	close(nothing);
	close(output);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", saved);
	options->save = path;
	return true;
}

/* Its arrival ends a wait, and that is all. */
static void on_child(int number)
{
	(void)number;
}

bool tether_fork(struct options *options, int *status)
{
	static struct tether t;
	pid_t parent = getpid();
	int output[2], saved[2];

	*status = EXIT_FAILURE;
	if (pipe2(output, O_CLOEXEC) || pipe2(saved, O_CLOEXEC))
		return message_error("cannot make a pipe: %m");
	t.run = fork();
	if (t.run < 0)
		return message_error("cannot start the run: %m");
	close(output[t.run ? 1 : 0]);
	close(saved[t.run ? 1 : 0]);
	if (!t.run)
		return run_redirect(options, parent, output[1], saved[1]);
	t.output = output[0];
	t.saved = saved[0];
	t.patience_ns = options->tether * 1000 * NS_PER_MS;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, on_child);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	*status = tether_relay(&t);
	return false;
}
