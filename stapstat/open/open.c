/* A handle, and the scripts that it runs for the other parts of the library. */
#include <errno.h>

#include "stapstat/bulk/bulk.h"
#include "stapstat/lib/error.h"

/* That some probe never fired is of no interest. Losses are still told. */
static const char *const quiet[] = { "-w", NULL };

/* Makes a warning of the failure of a part, if that is optional. */
static int start_judge(int err, unsigned flags, const char *without)
{
	if (!err || !(flags & STAPSTAT_OPEN_OPTIONAL))
		return err;
	warning_give("%s: %s", without, stapstat_error());
	return 0;
}

struct stapstat *stapstat_open(unsigned flags)
{
	struct stapstat *handle = g_new0(struct stapstat, 1);
	unsigned unknown = flags & ~(STAPSTAT_OPEN_BULK | STAPSTAT_OPEN_OBJECTS |
				     STAPSTAT_OPEN_CACHES | STAPSTAT_OPEN_OPTIONAL);
	int err;

	handle->definitions = g_ptr_array_new_with_free_func(g_free);
	err = flags & STAPSTAT_OPEN_BULK ? bulk_module_start(handle) : 0;
	/* That an ordinary user's snapshot comes from /proc is no news, and loses nothing. */
	if (err == -EPERM && flags & STAPSTAT_OPEN_OPTIONAL)
		err = 0;
	err = start_judge(err, flags, "snapshots will come from /proc");
	if (!err && flags & STAPSTAT_OPEN_OBJECTS)
		err = start_judge(script_start("stats/objects", quiet, &handle->objects), flags,
				  "I/O on open files is not counted");
	if (!err && flags & STAPSTAT_OPEN_CACHES)
		err = start_judge(script_start("stats/caches", quiet, &handle->caches), flags,
				  "hits and misses are not counted");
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
