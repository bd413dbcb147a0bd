/* A handle, and the scripts that it runs for the other parts of the library. */
#include <errno.h>

#include "stapstat/bulk/bulk.h"
#include "stapstat/lib/error.h"

/* That some probe never fired is of no interest. Losses are still told. */
static const char *const quiet[] = { "-w", NULL };

static int objects_start(struct stapstat *handle)
{
	return script_start("stats/objects", quiet, &handle->objects);
}

static int caches_start(struct stapstat *handle)
{
	return script_start("stats/caches", quiet, &handle->caches);
}

static const struct part {
	unsigned flag;
	int (*start)(struct stapstat *handle);
	const char *without;
} parts[] = {
	{ STAPSTAT_OPEN_BULK, bulk_module_start, "snapshots will come from /proc" },
	{ STAPSTAT_OPEN_OBJECTS, objects_start, "I/O on open files is not counted" },
	{ STAPSTAT_OPEN_CACHES, caches_start, "hits and misses are not counted" },
};

static int part_start(const struct part *part, struct stapstat *handle, bool optional)
{
	int err = part->start(handle);

	if (!err || !optional)
		return err;
	/* That an ordinary user's snapshot comes from /proc is no news, and loses nothing. */
	if (part->flag != STAPSTAT_OPEN_BULK || err != -EPERM)
		warning_give("%s: %s", part->without, stapstat_error());
	return 0;
}

struct stapstat *stapstat_open(unsigned flags)
{
	struct stapstat *handle = g_new0(struct stapstat, 1);
	unsigned unknown = flags & ~STAPSTAT_OPEN_OPTIONAL;
	int err = 0;

	handle->definitions = g_ptr_array_new_with_free_func(g_free);
	for (size_t i = 0; i < G_N_ELEMENTS(parts) && !err; i++) {
		if (flags & parts[i].flag)
			err = part_start(&parts[i], handle, flags & STAPSTAT_OPEN_OPTIONAL);
		unknown &= ~parts[i].flag;
	}
	if (!err && unknown)
		err = error_set(EINVAL, "stapstat_open() has no flag %#x", unknown);
	if (!err)
		return handle;
	stapstat_close(handle);
	errno = -err;
	return NULL;
}

void stapstat_close(struct stapstat *handle)
{
	if (!handle)
		return;
	script_stop(handle->bulk);
	script_stop(handle->objects);
	script_stop(handle->caches);
	g_ptr_array_unref(handle->definitions);
	g_free(handle);
}
