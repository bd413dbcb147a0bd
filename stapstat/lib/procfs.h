/* Reading the files of /proc and /sys. */
#ifndef STAPSTAT_LIB_PROCFS_H
#define STAPSTAT_LIB_PROCFS_H

#include <glib.h>
#include <stdbool.h>

#include "include/stapstat.h"

/* Replaces `text` with a file, whose path starts at `folder` or AT_FDCWD. Sets no error text. */
G_GNUC_PRINTF(3, 4) int procfs_read(GString *text, int folder, const char *format, ...);

/* What follows `key` on the line that starts with it, less blanks and a colon; or NULL. */
const char *procfs_find(const GString *text, const char *key);
/* The number there, with kB made bytes; or STAPSTAT_NONE. */
uint64_t procfs_number(const GString *text, const char *key);
/* Reads up to `count` decimal numbers with blanks between, and returns how many there were. */
int numbers_scan(const char *text, uint64_t *numbers, int count);

/* The names in a folder that are numbers, as rising ints. NULL, with errno, if it cannot be read.
 */
GArray *procfs_list(int folder, const char *path);

/* A task's file "stat". */
struct procfs_stat {
	char name[16];
	char state;
	int32_t parent, group, session, threads, cpu, priority, nice, policy;
	uint64_t start_ns;
	struct stapstat_usage usage;
};

int procfs_stat_parse(const GString *text, struct procfs_stat *stat);

/* Fails, with a list of the valid ones, unless `pid` is a process. */
int procfs_check_process(int pid);
/* The numbers in a folder, as "0-2, 5". A long list is cut short. */
char *procfs_describe(const char *folder);
/* Whether we are in the host's namespace of this kind, such as "pid". True if that is unknown. */
bool namespace_is_first(const char *kind);

#endif
