/* The workload's side of `watched`, in bystander.sh. */
#ifndef TESTSUITE_LIB_BYSTANDER_H
#define TESTSUITE_LIB_BYSTANDER_H

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Lets the bystander run to its end, and touches no file to do so. Returns true in the bystander.
 */
static inline bool bystander_run(void)
{
	const char *pid = getenv("BYSTANDER");

	while (pid && !kill((pid_t)strtol(pid, NULL, 10), SIGCONT))
		usleep(10000);
	return !pid;
}

#endif
