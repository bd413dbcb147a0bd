/* A module for each kernel, built in the background while the hosts that have theirs run. */
#include "remote/fleet.h"
#include "translator/front/parser.h"
#include "translator/os/files.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void build_in_child(struct fleet *fleet, const char *release, struct remote_module *module)
{
	struct options *options = &fleet->build_options;

	signals_release();
	/* Or a host would not see its connection close. */
	for (unsigned i = 0; i < fleet->host_count; i++)
		close(fleet->hosts[i].input);
	options->release = options->release ?: release;
	_exit(!fleet->build(options, module));
}

struct build *build_find(struct fleet *fleet, const char *release)
{
	struct build *build = g_hash_table_lookup(fleet->builds, release);
	void *shared;

	if (build)
		return build;
	build = g_new0(struct build, 1);
	g_hash_table_insert(fleet->builds, (char *)release, build);
	diag_verbose(fleet->u, 1, "building for %s", release);
	fflush(NULL);
	shared = mmap(NULL, sizeof(*build->module), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	build->module = shared == MAP_FAILED ? NULL : shared;
	build->pid = build->module ? fork() : -1;
	if (!build->pid)
		build_in_child(fleet, release, build->module);
	if (build->pid < 0) {
		diag_fail(fleet->u, "cannot start a build: %m");
		build->pid = 0;
	}
	return build;
}

static void build_reap(void *release G_GNUC_UNUSED, void *value, void *data)
{
	struct fleet *fleet = data;
	struct build *build = value;
	int status;

	if (!build->pid || waitpid(build->pid, &status, WNOHANG) <= 0)
		return;
	build->pid = 0;
	if (status)
		return;
	build->bytes = file_read(fleet->u, build->module->path);
	fleet->reads_tables |= build->module->reads_tables;
}

void builds_reap(struct fleet *fleet)
{
	g_hash_table_foreach(fleet->builds, build_reap, fleet);
}

static void build_free(void *value)
{
	struct build *build = value;

	if (build->pid) {
		kill(build->pid, SIGTERM);
		waitpid(build->pid, NULL, 0);
	}
	if (build->module)
		munmap(build->module, sizeof(*build->module));
	g_bytes_unref(build->bytes);
	g_free(build);
}

void builds_open(struct fleet *fleet)
{
	struct options *options = &fleet->build_options;
	const char *path = fleet->u->options->script_path;

	fleet->builds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, build_free);
	*options = *fleet->u->options;
	/* A pipe can be read only once, and a file that is missing need not wait for a host. */
	if (path && (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
		const struct source *source = source_read(fleet->u, path);

		options->script_text = source ? source->text : NULL;
	}
}
