/*
 * Finding the processes that are older than the script, so that each begins once. One may also
 * begin by itself meanwhile, as it first runs or execs, so either has to claim it first.
 */
#ifndef TL_KERNEL_PROVIDER_PROCESS_CENSUS_H
#define TL_KERNEL_PROVIDER_PROCESS_CENSUS_H

#include "kernel/probe/subject.h"

#include "kernel/base/visit.h"

extern bool tl_census_is_on; /* from before any probe is armed */

int tl_census_prepare(void);
/* `greet` runs in a worker that has the process's memory, in a greeting. */
void tl_census_take(void (*greet)(struct tl_visit *visit));
void tl_census_destroy(void);
/* Until then nothing is to begin, since the census will find it. */
bool tl_census_has_started(void);

bool tl_process_is_old(const struct task_struct *task);
/* Whether this is the first time that an old process is claimed. */
bool tl_process_claim(const struct task_struct *task);

/* The worker cannot be preempted between these two. */
void tl_greeting_begin(struct tl_visit *visit);
void tl_greeting_end(void);
/* For a process that has failed to claim itself. It waits no longer than its handlers take. */
void tl_greeting_await(void);

#endif
