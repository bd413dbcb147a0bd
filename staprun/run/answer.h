/* What the reader of a procfs file gets: the parts that its handlers put, and then $value. */
#ifndef STAPRUN_RUN_ANSWER_H
#define STAPRUN_RUN_ANSWER_H

#include "staprun/run/run.h"

/* Takes what an earlier handler of the file left, and gives this one's first $value. */
struct tl_str answer_begin(struct run *run, struct tl_str earlier);
/* Cut to the size that the file allows. It lasts until the next call. */
struct tl_str answer_finish(struct run *run, const struct tl_report *report);

#endif
