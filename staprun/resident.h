/* Keeping staprun's copies of resident globals in step. A failure is reported, and ends the run. */
#ifndef STAPRUN_RESIDENT_H
#define STAPRUN_RESIDENT_H

#include "abi/device.h"
#include "abi/script.h"

/* Gives the kernel all of them, as the command line and `begin` left them. */
bool resident_publish(void);
/* Copies in those that a report uses. */
bool resident_pull(const struct tl_report *report);
/* Sends back what it changed since, so that the rows that it left alone keep the events' work. */
bool resident_push(const struct tl_report *report);
/*
 * While no probe is armed staprun's copies are the true ones. So a report that runs in the kernel
 * then is lent those that it uses, and gives back those that it writes.
 */
bool resident_lend(const struct tl_report *report);
bool resident_reclaim(const struct tl_report *report);
/* Copies in those that are still needed once the probes are off. */
bool resident_settle(void);

/* The result lasts until the next call. */
struct tl_id_list globals_select(bool (*wanted)(const struct tl_global *g));
/* Shows what those globals hold now, and leaves staprun's copies alone. False stops it. */
typedef bool resident_visit_fn(const struct tl_section *section, void *data);
bool resident_visit(struct tl_id_list ids, resident_visit_fn *visit, void *data);

#endif
