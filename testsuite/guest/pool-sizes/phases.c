/* usage: phases WIDTH... */
#include "workload.h"

#define PHASE_BYTES 3000000
#define BURST_BYTES 100000

int main(int argc, char **argv)
{
	for (int phase = 1; phase < argc; phase++) {
		long width = strtol(argv[phase], NULL, 0), row = width + 64;

		/* The module's worker is on the same CPU, and gets its turn in the pauses. */
		cpu_pin(phase % GUEST_CPUS);
		for (long i = 0; i < PHASE_BYTES / row; i++) {
			event_make(width, i);
			if (i % (BURST_BYTES / row) == 0)
				usleep(1000);
		}
		for (long i = 0; i < PHASE_BYTES / row; i += 7)
			event_make(-width, i);
		event_make(0, 0);
	}
	return 0;
}
