#include "launch/launch.h"
#include "remote/fleet.h"
#include "translator/os/files.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

enum {
	POLL_INPUT,
	POLL_OUTPUT,
	POLL_ERRORS,
	POLLS_PER_HOST,
};

static bool output_open(struct unit *u)
{
	const char *pattern = u->options->output_path;
	g_autoptr(GDateTime) now = pattern ? g_date_time_new_now_local() : NULL;
	g_autofree char *path = pattern ? g_date_time_format(now, pattern) : NULL;

	if (!pattern || freopen(path ?: pattern, "w", stdout))
		return true;
	return diag_fail(u, "cannot write to %s: %m", path ?: pattern);
}

static bool folder_make(struct fleet *fleet)
{
	g_autoptr(GError) error = NULL;

	fleet->folder = string_adopt(fleet->u, g_dir_make_tmp("stap-XXXXXX", &error));
	if (error)
		diag_fail(fleet->u, "%s; set TMPDIR", error->message);
	return !error;
}

static void hosts_connect(struct fleet *fleet)
{
	struct rlimit files;

	/* Each host takes four. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	for (unsigned i = 0; i < fleet->host_count; i++) {
		fleet->hosts[i].name = fleet->u->options->remotes->pdata[i];
		fleet->hosts[i].index = i;
		host_connect(fleet, &fleet->hosts[i]);
	}
}

/* Returns false when no host is left. */
static bool polls_fill(const struct fleet *fleet, struct pollfd *fds)
{
	bool left = false;

	for (unsigned i = 0; i < fleet->host_count; i++, fds += POLLS_PER_HOST) {
		const struct host *host = &fleet->hosts[i];

		fds[POLL_INPUT] = (struct pollfd){ host->unsent ? host->input : -1, POLLOUT, 0 };
		fds[POLL_OUTPUT] = (struct pollfd){ host->output, POLLIN, 0 };
		fds[POLL_ERRORS] = (struct pollfd){ host->errors, POLLIN, 0 };
		left |= host->state != HOST_GONE;
	}
	return left;
}

static void host_serve(struct fleet *fleet, struct host *host, const struct pollfd *fds,
		       int64_t now)
{
	if (fds[POLL_INPUT].revents)
		host_send(host);
	if (fds[POLL_ERRORS].revents)
		messages_relay(host);
	if (fds[POLL_OUTPUT].revents)
		host_receive(fleet, host);
	host_tend(fleet, host, now);
	if (signals_stop_count() > 1 && host->state < HOST_LEAVING)
		host_drop(fleet, host, "it was not waited for; its results so far are counted");
}

static void hosts_serve(struct fleet *fleet)
{
	unsigned count = POLLS_PER_HOST * fleet->host_count;
	g_autofree struct pollfd *fds = g_new0(struct pollfd, count + 1);
	eventfd_t news;

	fds[count] = (struct pollfd){ signals_catch(fleet), POLLIN, 0 };
	hosts_connect(fleet);
	while (polls_fill(fleet, fds)) {
		TEMP_FAILURE_RETRY(poll(fds, count + 1, -1));

		/* Silence is judged as of now, since our own output may block for any time. */
		int64_t now = g_get_monotonic_time();

		eventfd_read(fds[count].fd, &news);
		fleet->stopping = signals_stop_count() || fleet->output_error;
		builds_reap(fleet);
		for (size_t i = 0; i < fleet->host_count; i++)
			host_serve(fleet, &fleet->hosts[i], &fds[POLLS_PER_HOST * i], now);
	}
	signals_release();
}

static bool results_merge(struct fleet *fleet)
{
	g_autoptr(GPtrArray) argv = staprun_args_for_merge(fleet->u->options);
	g_autoptr(GError) error = NULL;
	unsigned options = argv->len;
	int status;

	for (unsigned i = 0; i < fleet->host_count; i++)
		if (fleet->hosts[i].saved_path)
			g_ptr_array_add(argv, g_strdup(fleet->hosts[i].saved_path));
	if (argv->len == options)
		return true;
	if (fleet->reads_tables)
		fputs("stap: the last tables are the totals of all hosts over the whole run\n",
		      stderr);
	g_ptr_array_insert(argv, 0, g_strdup(staprun_path(fleet->u)));
	g_ptr_array_add(argv, NULL);
	if (g_spawn_sync(NULL, (char **)argv->pdata, NULL, 0, NULL, NULL, NULL, NULL, &status,
			 &error))
		return !status;
	return diag_fail(fleet->u, "cannot merge the results: %s", error->message);
}

static bool fleet_run(struct fleet *fleet)
{
	bool ok = true;

	hosts_serve(fleet);
	for (unsigned i = 0; i < fleet->host_count; i++)
		ok &= !fleet->hosts[i].failed;
	if (!fleet->output_error)
		return results_merge(fleet) && ok;
	clearerr(stdout);
	/* A reader that has seen enough, as head(1) does, is no failure. */
	if (fleet->output_error != EPIPE)
		diag_fail(fleet->u, "cannot write the output: %s", g_strerror(fleet->output_error));
	return ok && !fleet->u->errors;
}

bool remote_run(struct unit *u, remote_build_fn *build)
{
	struct fleet fleet = { .u = u, .build = build, .host_count = u->options->remotes->len };
	bool ok;

	fleet.hosts = arena_array(u->arena, struct host, fleet.host_count);
	builds_open(&fleet);
	ok = !u->errors && output_open(u) && folder_make(&fleet) && fleet_run(&fleet);
	g_hash_table_destroy(fleet.builds);
	if (fleet.folder)
		folder_remove(fleet.folder);
	return ok;
}
