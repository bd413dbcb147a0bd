/* --metrics: what a scrape shows. In a run without it, all of these do nothing. */
#ifndef STAPRUN_METRICS_METRICS_H
#define STAPRUN_METRICS_METRICS_H

#include "staprun/run/accounts.h"

struct metrics {
	struct run *run;
	struct family *families; /* staprun's own, and then the aggregations */
	u32 count;
	bool warned;
};

/* Takes the address, and says why if it fails. */
bool metrics_open(struct metrics *m, struct run *run);
/* Starts a thread, so it comes after the module has been loaded. */
void metrics_start(struct metrics *m);
void metrics_close(struct metrics *m);

/* Answers a scrape, when server_fd() is readable. */
void metrics_serve(struct metrics *m, struct accounts *accounts);

#endif
