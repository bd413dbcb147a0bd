#include "staprun/container/group.h"

#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/container.h"
#include "staprun/base/message.h"

/* Where a runtime uses only the first version of control groups, it has the pids controller. */
enum {
	HIERARCHY_UNIFIED,
	HIERARCHY_PIDS,
	HIERARCHIES
};

/* Lists where those two are mounted, and ends the list with NULL. */
static char *const *hierarchies_find(void)
{
	static char places[HIERARCHIES][PATH_MAX], *list[HIERARCHIES + 1];
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	int count = 0;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		bool is_unified = !strcmp(mount->mnt_type, "cgroup2");
		char *place = places[is_unified ? HIERARCHY_UNIFIED : HIERARCHY_PIDS];

		if (!*place && (is_unified ||
				(!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "pids"))))
			snprintf(place, PATH_MAX, "%s", mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	for (int i = 0; i < HIERARCHIES; i++)
		if (*places[i])
			list[count++] = places[i];
	return list;
}

static int group_try(const char *hierarchy, const char *name)
{
	char path[PATH_MAX];
	struct statfs system;
	int group;

	if (snprintf(path, sizeof(path), "%s%s%s", hierarchy, *hierarchy ? "/" : "", name) >=
	    (int)sizeof(path))
		return -1;
	group = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (group < 0 || (!fstatfs(group, &system) && (system.f_type == CGROUP2_SUPER_MAGIC ||
						       system.f_type == CGROUP_SUPER_MAGIC)))
		return group;
	close(group);
	return -1;
}

int group_open(const char *name)
{
	char *const *hierarchies = hierarchies_find();
	int group = -1;

	for (int i = 0; group < 0 && hierarchies[i]; i++)
		group = group_try(hierarchies[i], name);
	if (group < 0)
		group = group_try("", name);
	if (group < 0 && *hierarchies)
		message_error("there is no cgroup '%s' in %s; /proc/PID/cgroup gives a process's",
			      name, *hierarchies);
	else if (group < 0)
		message_error("there is no cgroup '%s', since none are mounted; run "
			      "'mount -t cgroup2 none /sys/fs/cgroup'",
			      name);
	return group;
}

pid_t group_process(int group)
{
	char top[PATH_MAX], number[sizeof("2147483647\n")];
	FTS *tree;
	pid_t pid = 0;

	snprintf(top, sizeof(top), "/proc/self/fd/%d/.", group);
	tree = fts_open((char *[]){ top, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!tree)
		return 0;
	for (const FTSENT *entry; !pid && (entry = fts_read(tree));) {
		FILE *list = strcmp(entry->fts_name, "cgroup.procs") ? NULL
								     : fopen(entry->fts_path, "re");

		if (list && fgets(number, sizeof(number), list))
			pid = (pid_t)strtol(number, NULL, 10);
		if (list)
			fclose(list);
	}
	fts_close(tree);
	return pid;
}

void groups_of_containers(group_visit_fn *visit, void *data)
{
	char *const *hierarchies = hierarchies_find();
	FTS *tree = *hierarchies
			    ? fts_open(hierarchies, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL)
			    : NULL;

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		const char *id =
			entry->fts_info == FTS_D ? tl_container_digits(entry->fts_name) : NULL;

		if (id)
			visit(id, entry->fts_path, data);
	}
	fts_close(tree);
}
