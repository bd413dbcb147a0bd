/*
 * On the control channel we send the job's length and text, and later signal numbers, one a line.
 * The guest says "started", and at last "exit STATUS STDOUT_BYTES STDERR_BYTES". The counts tell
 * when output is complete, since the channels do not keep step with each other. It answers
 * pulse.c's "ping" with "alive".
 */
#include "vm/machine.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "vm/pulse.h"

/* staprun gives a meaning to two interrupts. After a third, the guest is taken to be stuck. */
#define MAX_SIGNALS 2

/* What has been read from one descriptor and is not yet written to the other. */
struct stream {
	int from, to;
	size_t start, end;
	uint64_t total;
	char bytes[1 << 16];
};

struct relay {
	struct stream streams[CHANNEL_CONTROL];
	uint64_t expected[CHANNEL_CONTROL];
	int control, signals;
	int signal_count;
	bool exited;
	GString *heard;
	struct pulse pulse;
	struct outcome outcome;
};

static void relay_end(struct relay *r, enum ending ending, int status)
{
	r->outcome.ending = ending;
	r->outcome.status = status;
}

/* A failure means that the machine has gone, which reading the channel will show. */
static void control_send(struct relay *r, const char *text)
{
	send(r->control, text, strlen(text), MSG_NOSIGNAL);
}

static void control_obey(struct relay *r, char *line)
{
	if (!strcmp(line, "started")) {
		r->outcome.started = true;
	} else if (g_str_has_prefix(line, "exit ")) {
		r->outcome.status = (int)strtol(line + strlen("exit "), &line, 10);
		r->expected[CHANNEL_STDOUT] = strtoull(line, &line, 10);
		r->expected[CHANNEL_STDERR] = strtoull(line, &line, 10);
		r->exited = true;
	}
}

static void control_read(struct relay *r)
{
	char text[256], *end;
	ssize_t length = read(r->control, text, sizeof(text));

	if (length <= 0) {
		r->control = -1;
		return;
	}
	pulse_reassure(&r->pulse);
	g_string_append_len(r->heard, text, length);
	while ((end = strchr(r->heard->str, '\n'))) {
		*end = '\0';
		control_obey(r, r->heard->str);
		g_string_erase(r->heard, 0, end + 1 - r->heard->str);
	}
}

static void signal_pass(struct relay *r)
{
	struct signalfd_siginfo info;
	char line[16];

	if (read(r->signals, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGPIPE ||
	    info.ssi_signo == SIGTTIN)
		return;
	if (!r->outcome.started || ++r->signal_count > MAX_SIGNALS) {
		relay_end(r, ENDING_ABANDONED, 128 + (int)info.ssi_signo);
		return;
	}
	snprintf(line, sizeof(line), "%u\n", info.ssi_signo);
	control_send(r, line);
}

static struct pollfd stream_interest(const struct stream *s)
{
	if (s->start < s->end)
		return (struct pollfd){ .fd = s->to, .events = POLLOUT };
	return (struct pollfd){ .fd = s->from, .events = POLLIN };
}

/* Takes the step that poll allowed. Returns false if writing failed. */
static bool stream_advance(struct stream *s)
{
	ssize_t length;

	if (s->start < s->end) {
		/* Our own descriptors block, and poll promises room for no more than this. */
		length = write(s->to, s->bytes + s->start, MIN(s->end - s->start, PIPE_BUF));
		if (length < 0)
			return errno == EAGAIN;
		s->start += length;
		s->total += length;
		return true;
	}
	length = read(s->from, s->bytes, sizeof(s->bytes));
	s->start = 0;
	s->end = MAX(length, 0);
	if (length == 0 || (length < 0 && errno != EAGAIN))
		s->from = -1;
	return true;
}

static void relay_advance(struct relay *r, enum channel channel)
{
	struct stream *s = &r->streams[channel];
	bool written = stream_advance(s);

	if (channel != CHANNEL_STDIN) {
		if (!written)
			relay_end(r, ENDING_UNWRITABLE, errno);
	} else if (!written || s->from < 0) {
		shutdown(s->to, SHUT_WR);
		s->from = -1;
		s->start = s->end;
	}
}

static void relay_settle(struct relay *r)
{
	const struct stream *out = &r->streams[CHANNEL_STDOUT], *err = &r->streams[CHANNEL_STDERR];

	if (r->outcome.ending)
		return;
	if (r->exited && out->total >= r->expected[CHANNEL_STDOUT] &&
	    err->total >= r->expected[CHANNEL_STDERR])
		r->outcome.ending = ENDING_EXITED;
	else if (r->control < 0 && out->from < 0 && err->from < 0)
		r->outcome.ending = ENDING_DIED;
}

static void relay_step(struct relay *r)
{
	struct pollfd fds[CHANNEL_COUNT + 1] = {
		[CHANNEL_CONTROL] = { .fd = r->control, .events = POLLIN },
		[CHANNEL_MONITOR] = { .fd = r->pulse.monitor, .events = POLLIN },
		[CHANNEL_COUNT] = { .fd = r->signals, .events = POLLIN },
	};

	for (int i = 0; i < CHANNEL_CONTROL; i++)
		fds[i] = stream_interest(&r->streams[i]);
	if (poll(fds, G_N_ELEMENTS(fds), PULSE_SECONDS * 1000) <= 0)
		return;
	for (int i = 0; i < CHANNEL_CONTROL; i++)
		if (fds[i].revents)
			relay_advance(r, i);
	if (fds[CHANNEL_CONTROL].revents)
		control_read(r);
	if (fds[CHANNEL_MONITOR].revents)
		pulse_read(&r->pulse);
	if (fds[CHANNEL_COUNT].revents)
		signal_pass(r);
	relay_settle(r);
}

static void relay_loop(struct relay *r, int seconds)
{
	gint64 last_beat = g_get_monotonic_time();
	gint64 deadline = last_beat + (gint64)seconds * G_USEC_PER_SEC;

	while (!r->outcome.ending) {
		gint64 now = g_get_monotonic_time();
		bool beats = now - last_beat >= PULSE_SECONDS * G_USEC_PER_SEC;

		if (beats)
			last_beat = now;
		if (seconds && now > deadline)
			r->outcome.ending = ENDING_TIMED_OUT;
		else if (beats && !pulse_beat(&r->pulse))
			r->outcome.ending = ENDING_LOCKED_UP;
		else
			relay_step(r);
	}
}

struct outcome relay_run(const struct machine *machine, const char *job, int seconds)
{
	/* With the last two blocked, a closed pipe or a terminal that is not ours is an errno. */
	static const int caught[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGTTIN };
	g_autofree struct relay *r = g_new0(struct relay, 1);
	g_autofree char *message = g_strdup_printf("%zu\n%s", strlen(job), job);
	g_autoptr(GString) heard = g_string_new(NULL);
	g_autoptr(GString) registers = g_string_new(NULL);
	sigset_t signals, before;

	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
		sigaddset(&signals, caught[i]);
	sigprocmask(SIG_BLOCK, &signals, &before);
	r->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	r->control = machine->sockets[CHANNEL_CONTROL];
	r->heard = heard;
	r->pulse = (struct pulse){ .monitor = machine->sockets[CHANNEL_MONITOR],
				   .control = r->control,
				   .registers = registers };
	for (int i = 0; i < CHANNEL_CONTROL; i++) {
		r->streams[i].from = i == CHANNEL_STDIN ? i : machine->sockets[i];
		r->streams[i].to = i == CHANNEL_STDIN ? machine->sockets[i] : i;
	}

	control_send(r, message);
	relay_loop(r, seconds);

	close(r->signals);
	/* A SIGPIPE that is pending ends us here, as it would any other writer. */
	sigprocmask(SIG_SETMASK, &before, NULL);
	return r->outcome;
}
