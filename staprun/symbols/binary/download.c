#include "staprun/symbols/binary/download.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/symbols/binary/debug_file.h"
#include "user/clock.h"

#define SERVERS "DEBUGINFOD_URLS"
#define MOST_RUNNING 4
#define MOST_REMEMBERED 256
#define WAIT_NS NS_PER_SECOND
#define WAIT_STEP_MS 5
/* For this long, the client takes an empty file to mean that no server has it. */
#define MISS_SECONDS 600

enum state {
	STATE_OVER,
	STATE_QUEUED,
	STATE_RUNNING,
};

struct download {
	enum state state;
	u32 ticket;
	pid_t pid;
	char *digits, *owner;
};

static struct {
	struct download slots[MOST_REMEMBERED]; /* by ticket, round and round */
	u32 last_ticket;
	u32 running, pending;
	bool (*is_hurried)(void);
	u64 waited_ns;
	char *hidden_servers;
} downloads;

int download_run(const char *digits)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	Dwfl_Module *module = dwfl_report_module(dwfl_begin(&callbacks), "", 0, 0);
	u8 id[BUILD_ID_MOST_BYTES];
	size_t length = 0;
	char *path = NULL;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (; digits[0] && digits[1] && length < sizeof(id); digits += 2)
		id[length++] = tl_digit_value(digits[0]) << 4 | tl_digit_value(digits[1]);
	_exit(dwfl_module_report_build_id(module, id, length, 0) ||
	      callbacks.find_debuginfo(module, NULL, "", 0, NULL, NULL, 0, &path) < 0);
}

static const char *variable_get(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

void servers_hide(void)
{
	downloads.hidden_servers = getenv(SERVERS);
	if (downloads.hidden_servers)
		downloads.hidden_servers -= strlen(SERVERS "=");
	unsetenv(SERVERS);
}

void servers_show(void)
{
	if (downloads.hidden_servers)
		putenv(downloads.hidden_servers);
}

/* As debuginfod-client-config(7) tells. */
static int cache_open(const char *digits)
{
	const char *folder = variable_get("DEBUGINFOD_CACHE_PATH"), *below = "";
	const char *home = getenv("HOME") ?: "";
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/.debuginfod_client_cache", home);
	if (!folder && !access(path, F_OK)) {
		folder = home;
		below = "/.debuginfod_client_cache";
	} else if (!folder) {
		folder = variable_get("XDG_CACHE_HOME");
		below = folder ? "/debuginfod_client" : "/.cache/debuginfod_client";
	}
	snprintf(path, sizeof(path), "%s%s/%s/debuginfo", folder ?: home, below, digits);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static void download_end(struct download *d)
{
	downloads.running -= d->state == STATE_RUNNING;
	downloads.pending--;
	d->state = STATE_OVER;
}

static void download_start(struct download *d)
{
	char *words[] = { "staprun", DOWNLOAD_OPTION, d->digits, NULL };
	int error = posix_spawn(&d->pid, "/proc/self/exe", NULL, NULL, words, environ);

	if (error) {
		message_warning("cannot download the debug data of %s: %s", d->owner,
				strerror(error));
		download_end(d);
		return;
	}
	d->state = STATE_RUNNING;
	downloads.running++;
	message_note(
		"downloading the debug data of %s from %s; names may be lacking until it comes",
		d->owner, getenv(SERVERS));
}

static void download_reap(struct download *d)
{
	int status = -1;

	if (!waitpid(d->pid, &status, WNOHANG))
		return;
	download_end(d);
	message_note(status ? "could not download the debug data of %s"
			    : "downloaded the debug data of %s",
		     d->owner);
}

void downloads_tend(void)
{
	for (u32 i = 0; downloads.running && i < MOST_REMEMBERED; i++)
		if (downloads.slots[i].state == STATE_RUNNING)
			download_reap(&downloads.slots[i]);
	for (u32 i = 1; downloads.pending && i <= MOST_REMEMBERED; i++) {
		struct download *d =
			&downloads.slots[(downloads.last_ticket + i) % MOST_REMEMBERED];

		if (d->state == STATE_QUEUED && downloads.running < MOST_RUNNING)
			download_start(d);
	}
}

/* One that failed lately is not tried again. NULL if too many are waiting. */
static struct download *download_get(const char *digits, const char *owner)
{
	u32 ticket = downloads.last_ticket + 1 ?: 1;
	struct download *d = &downloads.slots[ticket % MOST_REMEMBERED];

	for (u32 i = 0; i < MOST_REMEMBERED; i++)
		if (downloads.slots[i].digits && !strcmp(downloads.slots[i].digits, digits))
			return &downloads.slots[i];
	if (d->state != STATE_OVER)
		return NULL;
	free(d->digits);
	free(d->owner);
	*d = (struct download){ .ticket = ticket,
				.digits = strdup(digits),
				.owner = strdup(owner) };
	if (!d->digits || !d->owner)
		return NULL;
	d->state = STATE_QUEUED;
	downloads.pending++;
	downloads.last_ticket = ticket;
	downloads_tend();
	return d;
}

int download_open(const char *digits, const char *owner, u32 *ticket)
{
	const struct download *d;
	struct stat status;
	int fd;

	if (!variable_get(SERVERS))
		return -1;
	fd = cache_open(digits);
	if (fd >= 0) {
		bool known = !fstat(fd, &status);

		if (known && status.st_size)
			return fd;
		close(fd);
		if (known && time(NULL) - status.st_mtime <= MISS_SECONDS)
			return -1;
	}
	d = download_get(digits, owner);
	if (!d || d->state == STATE_OVER)
		return -1;
	downloads_wait();
	if (d->state == STATE_OVER)
		return download_open(digits, owner, ticket);
	*ticket = d->ticket;
	return -1;
}

bool download_is_pending(u32 ticket)
{
	const struct download *d = &downloads.slots[ticket % MOST_REMEMBERED];

	return d->ticket == ticket && d->state != STATE_OVER;
}

bool downloads_are_pending(void)
{
	return downloads.pending;
}

void downloads_allow_wait(bool (*is_hurried)(void))
{
	downloads.is_hurried = is_hurried;
}

void downloads_wait(void)
{
	while (downloads.pending && downloads.is_hurried && !downloads.is_hurried() &&
	       downloads.waited_ns < WAIT_NS) {
		u64 start = clock_monotonic_ns();

		poll(NULL, 0, WAIT_STEP_MS);
		downloads_tend();
		downloads.waited_ns += clock_monotonic_ns() - start;
	}
}

void downloads_stop(void)
{
	for (struct download *d = downloads.slots; downloads.pending; d++) {
		if (d->state == STATE_OVER)
			continue;
		if (d->state == STATE_RUNNING) {
			kill(d->pid, SIGKILL);
			waitpid(d->pid, NULL, 0);
		}
		download_end(d);
		message_note("the debug data of %s did not come in time; "
			     "'debuginfod-find debuginfo %s' fetches it for later runs",
			     d->owner, d->digits);
	}
}
