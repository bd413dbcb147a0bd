/* Files under /proc/systemtap/MODULE whose reads and writes run a handler. */
#include "translator/provider/provider.h"

#include <string.h>

static bool path_is_plain(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);

	for (char **part = parts; *part; part++)
		if (!**part || !strcmp(*part, ".") || !strcmp(*part, ".."))
			return false;
	return *path != '\0';
}

static void procfs_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const struct expr *name = point->components.items[0]->parameter;
	const char *path = name ? name->text : "command";
	int64_t umask = point_number(point, "umask", 0);

	if (!path_is_plain(path)) {
		out->failure = "a procfs path is relative, and has no empty, '.' or '..' part";
	} else if (umask < 0 || umask > 0777) {
		out->failure = "a umask is from 0 to 0777";
	} else if (point_number(point, "maxsize", 1) <= 0) {
		out->failure = "maxsize must be at least 1";
	} else {
		struct site *site = site_add(u, out, SITE_PROCFS, point_text(u, point));

		site->trigger = point_find(point, "write") ? TL_TRIGGER_PROCFS_WRITE
							   : TL_TRIGGER_PROCFS_READ;
		site->value_name = "$value";
		site->procfs = (struct procfs_site){ path, (int)point_number(point, "umask", -1),
						     point_number(point, "maxsize", 0) };
	}
}

const struct provider procfs_providers[] = {
	{ "procfs[.umask(NUM)].read[.maxsize(NUM)]", procfs_resolve },
	{ "procfs[.umask(NUM)].write", procfs_resolve },
	{ "procfs(STR)[.umask(NUM)].read[.maxsize(NUM)]", procfs_resolve },
	{ "procfs(STR)[.umask(NUM)].write", procfs_resolve },
	{ 0 },
};
