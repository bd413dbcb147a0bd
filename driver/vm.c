#include "driver/vm.h"

#include <stdlib.h>

#include "launch/launch.h"
#include "translator/os/files.h"
#include "vm/guest.h"

/* Anywhere else, writing would fail or, under /tmp, be forgotten with the guest. */
static bool output_is_kept(struct unit *u, const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	g_autofree char *folder = realpath(parent, NULL);
	g_autofree char *current = realpath(".", NULL);

	/* A folder that is missing is for staprun to report. */
	if (!folder || !current || g_str_has_prefix(path, "/dev/") ||
	    g_str_has_prefix(path_join(u, folder, "/"), path_join(u, current, "/")))
		return true;
	diag_error(
		u, (struct range){ 0 },
		"a guest can write only in the current directory, and %s is outside it; choose another file, or redirect the output with '>'",
		path);
	return false;
}

int vm_run(struct unit *u, const char *module)
{
	const struct options *options = u->options;
	const char *outputs[] = { options->output_path, options->flamegraph, options->pprof,
				  options->timeline, options->save };
	/* A guest starts with no control groups. The command of -c can join this one. */
	const char *group_maker[] = { "/bin/sh", "-c",
				      "top=/sys/fs/cgroup; mount -t cgroup2 none $top && "
				      "mkdir -p \"$top/${0#$top}\" && exec \"$@\"",
				      options->cgroup };
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	struct guest guest = {
		.cpus = options->vm_cpus,
		.megabytes = options->vm_megabytes,
		.announce = true,
	};
	int status;

	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
		if (outputs[i] && !output_is_kept(u, outputs[i]))
			return 1;
	for (size_t i = 0; options->cgroup && i < G_N_ELEMENTS(group_maker); i++)
		g_ptr_array_add(argv, (char *)group_maker[i]);
	g_ptr_array_add(argv, (char *)staprun_path(u));
	g_ptr_array_extend(argv, options->staprun_args, NULL, NULL);
	g_ptr_array_add(argv, (char *)module);
	g_ptr_array_extend(argv, options->assignments, NULL, NULL);
	g_ptr_array_add(argv, NULL);
	guest.command = (char **)argv->pdata;
	status = guest_run(u, &guest);
	return status < 0 ? 1 : status;
}
