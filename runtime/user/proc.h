/* Where /proc tells of a process's memory, program and root. */
#ifndef TL_USER_PROC_H
#define TL_USER_PROC_H

#include <stdbool.h>

/* How /proc marks the path of a file that has lost it. */
#define PROC_DELETED " (deleted)"

/*
 * The N for /proc/N. A main thread that has exited shows none of those, but every other thread has
 * a folder that does, though it is not listed. If no thread has memory this is `pid`.
 */
int proc_living_thread(int pid);
/* It has exited, with all of its threads, or it is the kernel's. */
bool proc_is_gone(int pid);

#endif
