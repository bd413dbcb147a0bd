/* Running report handlers, and telling of errors in either half. */
#ifndef STAPRUN_RUN_REPORT_H
#define STAPRUN_RUN_REPORT_H

#include "staprun/run/run.h"

const struct tl_probe *report_probe(const struct tl_script *script, const struct tl_report *report);

/* Returns the context's value as a procfs read handler left it, which lasts until the next one. */
struct tl_str report_run(struct run *run, const struct tl_report *report, struct tl_str value);
/* The first handler of this kind on a procfs file, or NULL. */
const struct tl_report *report_of_file(const struct tl_script *script, enum tl_trigger trigger,
				       const char *file);
/* Runs that one and the rest of them in turn, and returns the value that the last one left. */
struct tl_str reports_run_file(struct run *run, const struct tl_report *first, struct tl_str value);
/* Runs the begin, end or error handlers in their order, for as long as they are called for. */
void reports_run_all(struct run *run, enum tl_trigger trigger);

/* Deals with the error in the run's context, if it has one, and returns false if so. */
bool report_conclude(struct run *run);
/* Tells of an uncaught error, and ends the run. */
void report_failure(struct run *run, enum tl_error error, struct tl_str message, u32 position);
/* "file:line:column", or NULL. */
const char *report_position(const struct tl_script *script, u32 position);

#endif
