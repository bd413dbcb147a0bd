/* One CPU's event takes long, and another CPU's comes and goes meanwhile. */
#include "workload.h"

static void events_make(int cpu)
{
	if (cpu == 1) {
		usleep(100000);
		event_make(1, 1000);
	} else if (cpu == 2) {
		usleep(400000);
		event_make(2, 0);
	}
}

int main(void)
{
	return cpus_run(events_make);
}
