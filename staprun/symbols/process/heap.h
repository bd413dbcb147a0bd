/* Keeping glibc's malloc from holding on to what processes that have gone took. */
#ifndef STAPRUN_SYMBOLS_PROCESS_HEAP_H
#define STAPRUN_SYMBOLS_PROCESS_HEAP_H

/* Before the first record of a process is made. */
void heap_prepare(void);
/* Has this thread's cache give up its blocks, so that malloc_trim() can return their pages. */
void heap_empty_cache(void);

#endif
