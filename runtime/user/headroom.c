#include "user/headroom.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"

#define UNLIMITED (~0ULL)
#define KIB 1024

/* A number in a file: that on the line which starts with `key`, or with no key the only one. */
struct figure {
	const char *file, *key;
};

/* What one version of cgroups calls things. */
struct hierarchy {
	const char *type;	/* of its filesystem */
	const char *controller; /* in the mount's options and in /proc/self/cgroup */
	struct figure limits[2];
	const char *usage;
	/* Part of the usage is cached files, which the kernel drops unless they are unwritten. */
	const char *cached[2], *unwritten[2];
};

static const struct hierarchy hierarchies[] = {
	{ .type = "cgroup2",
	  .controller = "",
	  .limits = { { "memory.max", "" }, { "memory.high", "" } },
	  .usage = "memory.current",
	  .cached = { "active_file ", "inactive_file " },
	  .unwritten = { "file_dirty ", "file_writeback " } },
	{ .type = "cgroup",
	  .controller = "memory",
	  .limits = { { "memory.limit_in_bytes", "" },
		      { "memory.stat", "hierarchical_memory_limit " } },
	  .usage = "memory.usage_in_bytes",
	  .cached = { "total_active_file ", "total_inactive_file " },
	  .unwritten = { "total_dirty ", "total_writeback " } },
};

/* Offers each line of a file to `take`, until that accepts one. */
static bool lines_search(const char *folder, const char *name, bool (*take)(char *line, void *data),
			 void *data)
{
	char path[PATH_MAX], *line = NULL;
	bool found = false;
	size_t room = 0;
	FILE *file;

	if (snprintf(path, sizeof(path), "%s/%s", folder, name) >= (int)sizeof(path))
		return false;
	file = fopen(path, "re");
	if (!file)
		return false;
	while (!found && getline(&line, &room, file) > 0) {
		*strchrnul(line, '\n') = '\0';
		found = take(line, data);
	}
	free(line);
	fclose(file);
	return found;
}

struct reading {
	const char *key;
	u64 value;
};

static bool number_take(char *line, void *data)
{
	struct reading *reading = data;
	size_t length = strlen(reading->key);
	char *end;

	if (strncmp(line, reading->key, length) != 0)
		return false;
	reading->value = strtoull(line + length, &end, 10);
	return end != line + length;
}

static u64 figure_read(const char *folder, struct figure figure, u64 otherwise)
{
	struct reading reading = { .key = figure.key };

	return lines_search(folder, figure.file, number_take, &reading) ? reading.value : otherwise;
}

static u64 statistics_sum(const char *folder, const char *const keys[2])
{
	return figure_read(folder, (struct figure){ "memory.stat", keys[0] }, 0) +
	       figure_read(folder, (struct figure){ "memory.stat", keys[1] }, 0);
}

static u64 excess(u64 a, u64 b)
{
	return a > b ? a - b : 0;
}

static u64 group_headroom(const struct hierarchy *h, const char *folder)
{
	u64 limit = tl_least(figure_read(folder, h->limits[0], UNLIMITED),
			     figure_read(folder, h->limits[1], UNLIMITED));
	u64 usage, spare;

	/* Version 1 writes "no limit" as nearly 2^63. */
	if (limit > UNLIMITED / 4)
		return UNLIMITED;
	usage = figure_read(folder, (struct figure){ h->usage, "" }, 0);
	spare = excess(statistics_sum(folder, h->cached), statistics_sum(folder, h->unwritten));
	return excess(limit, excess(usage, spare));
}

/* Where our cgroup of one hierarchy is. */
struct place {
	const struct hierarchy *hierarchy;
	char group[PATH_MAX];
	char folder[PATH_MAX];
	size_t mount_length; /* of the folder's start */
};

static bool list_has(char *list, const char *word)
{
	while (list)
		if (!strcmp(strsep(&list, ","), word))
			return true;
	return false;
}

/* A line is "NUMBER:CONTROLLERS:GROUP". */
static bool group_take(char *line, void *data)
{
	struct place *place = data;
	char *controllers;

	strsep(&line, ":");
	controllers = strsep(&line, ":");
	if (!line || !list_has(controllers, place->hierarchy->controller))
		return false;
	snprintf(place->group, sizeof(place->group), "%s", line);
	return true;
}

static char *field_after(char **line, int skipped)
{
	while (skipped--)
		strsep(line, " ");
	return strsep(line, " ");
}

/* A line is "ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS". */
static bool mount_take(char *line, void *data)
{
	struct place *place = data;
	const struct hierarchy *h = place->hierarchy;
	char *tail = strstr(line, " - ");
	const char *root = field_after(&line, 3), *folder = field_after(&line, 0);
	const char *type = tail ? field_after(&tail, 2) : NULL;
	char *options = field_after(&tail, 1);
	size_t hidden;

	if (!folder || !options || strcmp(type, h->type) != 0 ||
	    (*h->controller && !list_has(options, h->controller)))
		return false;
	/* A container may be shown only its own part of the tree. */
	hidden = strcmp(root, "/") ? strlen(root) : 0;
	if (strncmp(place->group, root, hidden) != 0)
		return false;
	place->mount_length = strlen(folder);
	return snprintf(place->folder, sizeof(place->folder), "%s%s", folder,
			place->group + hidden) < (int)sizeof(place->folder);
}

static u64 hierarchy_headroom(const struct hierarchy *h, const char *proc)
{
	struct place place = { .hierarchy = h };
	u64 least = UNLIMITED;
	char *slash;

	if (!lines_search(proc, "self/cgroup", group_take, &place) ||
	    !lines_search(proc, "self/mountinfo", mount_take, &place))
		return UNLIMITED;
	do {
		least = tl_least(least, group_headroom(h, place.folder));
		slash = strrchr(place.folder + place.mount_length, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	return least;
}

u64 headroom_read(const char *proc)
{
	const struct figure available = { "meminfo", "MemAvailable:" };
	u64 least = figure_read(proc, available, UNLIMITED / KIB) * KIB;

	for (size_t i = 0; i < TL_COUNT_OF(hierarchies); i++)
		least = tl_least(least, hierarchy_headroom(&hierarchies[i], proc));
	return least;
}
