#include "staprun/run/run.h"

#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/output/output.h"
#include "staprun/run/postpone.h"

void run_exit(struct run *run)
{
	if (!run->exiting && run->link)
		link_stop(run->link);
	run->exiting = true;
}

void run_fail(struct run *run)
{
	run->failed = true;
	run_exit(run);
}

bool run_check(struct run *run, int result)
{
	if (result >= 0)
		return true;
	postponed_run(run);
	message_error("%s", link_error());
	run_fail(run);
	return false;
}

bool run_is_over(const struct run *run)
{
	return run->exiting || signals_stop_asked() || output_error();
}
