/* The page and buffer caches: their sizes from /proc, and the rest from caches.stp. */
#include <fcntl.h>

#include "stapstat/lib/error.h"
#include "stapstat/lib/procfs.h"
#include "stapstat/stats/stats.h"

static int counts_read(struct script *script, struct stapstat_bcache *bcache)
{
	uint64_t *const fields[] = {
		&bcache->page_hits,   &bcache->page_misses,   &bcache->pages_read_ahead,
		&bcache->buffer_hits, &bcache->buffer_misses, &bcache->buffer_writebacks,
	};
	uint64_t counts[G_N_ELEMENTS(fields)];
	char *line = "";
	int got =
		script ? script_send(script, "counts") ?: script_read_line(script, true, &line) : 0;

	if (got < 0)
		return got;
	got = numbers_scan(line, counts, G_N_ELEMENTS(counts));
	for (int i = 0; i < (int)G_N_ELEMENTS(fields); i++)
		*fields[i] = i < got ? counts[i] : STAPSTAT_NONE;
	return 0;
}

int stapstat_bcache(struct stapstat *handle, struct stapstat_bcache *bcache, size_t size)
{
	g_autoptr(GString) sizes = g_string_new(NULL), events = g_string_new(NULL);
	int err =
		size_check("bcache", size, sizeof(*bcache)) ?: counts_read(handle->caches, bcache);

	if (err)
		return err;
	/* CPUs add their own counts to the totals once a second, or when root reads this file. */
	if (handle->caches)
		(void)procfs_read(events, AT_FDCWD, "/proc/sys/vm/stat_refresh");
	err = procfs_read(sizes, AT_FDCWD, "/proc/meminfo")
		      ?: procfs_read(events, AT_FDCWD, "/proc/vmstat");
	if (err)
		return error_set(-err, "cannot read /proc/meminfo and /proc/vmstat: %s",
				 g_strerror(-err));
	bcache->page_writebacks = procfs_number(events, "nr_written");
	bcache->cached_bytes = procfs_number(sizes, "Cached");
	bcache->buffer_bytes = procfs_number(sizes, "Buffers");
	bcache->dirty_bytes = procfs_number(sizes, "Dirty");
	return 0;
}
