/* The life of one connection. */
#include "remote/fleet.h"
#include "translator/arch/arch.h"

#include <errno.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SLOW_SECONDS = 10,
	/* A command that the script left running holds the connection open. */
	LEAVING_SECONDS = 3,
	READ_BYTES = 64 * 1024,
};

/* It keeps the terminal, to ask for passwords, but Ctrl-C is ours to pass on. */
static void ssh_prepare(void *unused G_GNUC_UNUSED)
{
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void host_advance(struct host *host, enum host_state state, GBytes *unsent)
{
	g_bytes_unref(host->unsent);
	host->unsent = unsent;
	host->heard = g_get_monotonic_time();
	host->state = state;
}

void host_connect(struct fleet *fleet, struct host *host)
{
	const char *argv[] = { "ssh", "-T", "--", host->name, "sh", NULL };
	g_autoptr(GError) error = NULL;

	host->input = host->output = host->errors = -1;
	host->received = g_string_new(NULL);
	host->text = g_string_new(NULL);
	host->messages = g_string_new(NULL);
	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, ssh_prepare,
				      NULL, &host->ssh, &host->input, &host->output, &host->errors,
				      &error)) {
		host_drop(fleet, host,
			  arena_printf(fleet->u->arena, "cannot run OpenSSH's client: %s",
				       error->message));
		return;
	}
	g_unix_set_fd_nonblocking(host->input, true, NULL);
	g_unix_set_fd_nonblocking(host->output, true, NULL);
	g_unix_set_fd_nonblocking(host->errors, true, NULL);
	host_advance(host, HOST_CONNECTING, shell_ask_kernel());
}

void host_drop(struct fleet *fleet, struct host *host, const char *reason)
{
	host_advance(host, HOST_GONE, NULL);
	atomic_signal_fence(memory_order_seq_cst); /* hosts_pulse() leaves it alone from here on */
	if (host->ssh) {
		kill(host->ssh, SIGKILL);
		waitpid(host->ssh, NULL, 0);
	}
	relay_finish(fleet, host);
	close(host->input);
	close(host->output);
	close(host->errors);
	host->input = host->output = host->errors = -1;
	g_string_free(host->received, true);
	g_string_free(host->text, true);
	g_string_free(host->messages, true);
	if (reason) {
		fprintf(stderr, "stap: error: %s: %s\n", host->name, reason);
		host->failed = true;
	}
}

void host_send(struct host *host)
{
	size_t size;
	const char *bytes = g_bytes_get_data(host->unsent, &size);
	ssize_t count = write(host->input, bytes, size);

	/* If ssh has gone, its status will say why. */
	if (count >= 0 || errno != EAGAIN)
		host_advance(host, host->state,
			     (size_t)count < size
				     ? g_bytes_new_from_bytes(host->unsent, count, size - count)
				     : NULL);
}

static const char *kernel_take(struct fleet *fleet, struct host *host, const char *answer)
{
	const char *machine = fleet->u->arch->machine;
	/* The release goes into paths. */
	g_autofree char *pattern = g_strdup_printf("^%s [0-9][\\w.+~-]*$", machine);

	if (!g_regex_match_simple(pattern, answer, G_REGEX_RAW, 0)) {
		g_autofree char *shown = g_strescape(answer, NULL);

		return arena_printf(fleet->u->arena, "it runs '%.80s', and not Linux on %s", shown,
				    machine);
	}
	host->release = arena_strdup(fleet->u->arena, strchr(answer, ' ') + 1);
	host_advance(host, HOST_WAITING, NULL);
	return NULL;
}

/* Other lines are those of the login's start-up files. */
static const char *lines_take(struct fleet *fleet, struct host *host)
{
	char *line = host->received->str, *end;
	const char *problem = NULL;

	while (host->state < HOST_LOADING && (end = memchr(line, '\n', host->received->len))) {
		*end = '\0';
		if (host->state == HOST_CONNECTING && g_str_has_prefix(line, SHELL_KERNEL_LINE))
			problem = kernel_take(fleet, host, line + strlen(SHELL_KERNEL_LINE));
		else if (host->state == HOST_PREPARING && !strcmp(line, SHELL_READY_LINE))
			host_advance(host, HOST_LOADING,
				     g_bytes_ref(build_find(fleet, host->release)->bytes));
		g_string_erase(host->received, 0, end + 1 - line);
	}
	if (host->state < HOST_LOADING && host->received->len > READ_BYTES)
		return "its login writes something other than lines of text";
	return problem;
}

bool host_receive(struct fleet *fleet, struct host *host)
{
	char bytes[READ_BYTES];
	ssize_t count = read(host->output, bytes, sizeof(bytes));
	const char *problem;

	if (!count) {
		close(host->output);
		host->output = -1;
	}
	if (count <= 0)
		return false;
	g_string_append_len(host->received, bytes, count);
	problem = lines_take(fleet, host);
	if (!problem && host->state >= HOST_LOADING) {
		problem = frames_relay(fleet, host);
		host->heard = g_get_monotonic_time();
		host->called_slow = false;
	}
	if (problem)
		host_drop(fleet, host, problem);
	return !problem;
}

static void host_reap(struct fleet *fleet, struct host *host)
{
	const char *reason = NULL;

	if (waitpid(host->ssh, NULL, WNOHANG) <= 0)
		return;
	host->ssh = 0;
	while (host_receive(fleet, host))
		continue;
	if (host->state == HOST_CONNECTING)
		reason = "cannot connect; see that 'ssh' can log in there";
	else if (host->state < HOST_RUNNING)
		reason = "the script could not be started there";
	else if (host->state == HOST_RUNNING)
		reason = "the connection was lost; its results so far are counted";
	if (host->state != HOST_GONE)
		host_drop(fleet, host, reason);
}

static void module_await(struct fleet *fleet, struct host *host)
{
	const struct build *build = build_find(fleet, host->release);

	if (build->bytes)
		host_advance(host, HOST_PREPARING, shell_run_module(fleet, host, build));
	else if (!build->pid)
		host_drop(fleet, host,
			  arena_printf(fleet->u->arena,
				       "the script did not build for its kernel, %s",
				       host->release));
}

static void silence_judge(struct fleet *fleet, struct host *host, int64_t seconds)
{
	int patience = fleet->u->options->remote_timeout;

	if (host->state == HOST_LEAVING) {
		if (seconds >= LEAVING_SECONDS)
			host_drop(fleet, host, NULL);
	} else if (seconds >= patience) {
		host_drop(
			fleet, host,
			arena_printf(
				fleet->u->arena,
				"no answer in %d seconds; %s; --remote-timeout can wait longer",
				patience,
				host->saved ? "its results so far are counted" : "it is left out"));
	} else if (seconds >= MIN(SLOW_SECONDS, (patience + 1) / 2) && !host->called_slow) {
		fprintf(stderr, "stap: warning: %s: it is slow to answer; the others go on\n",
			host->name);
		host->called_slow = true;
	}
}

void host_tend(struct fleet *fleet, struct host *host, int64_t now)
{
	if (host->state != HOST_GONE)
		host_reap(fleet, host);
	if (host->state == HOST_GONE)
		return;
	if (fleet->stopping && host->state < HOST_LOADING)
		host_drop(fleet, host, "it had not started when the run ended");
	else if (host->state == HOST_WAITING)
		module_await(fleet, host);
	else
		silence_judge(fleet, host, (now - host->heard) / G_TIME_SPAN_SECOND);
}
