/* Makes events on each CPU, in short bursts, for as long as its parent lives. */
#include <signal.h>

#include "workload.h"

#define KEYS 12
#define BURST 40

static void events_make(int cpu)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (long i = cpu; getppid() != 1; usleep(500))
		for (int left = BURST; left--; i++)
			event_make(i * (cpu + 1) % KEYS, i % 1000);
}

int main(void)
{
	return cpus_run(events_make);
}
