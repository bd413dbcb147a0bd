/*
 * usage: crowd hold|read
 * hold: one CPU sits in a handler while another makes an event, and for a moment after its second.
 * read: three CPUs make events all the time, while a fourth makes 20.
 */
#include "workload.h"

#include <string.h>
#include <sys/mman.h>

static volatile long *stage;

static void hold(int cpu)
{
	if (cpu == 1) {
		stage[1] = 0; /* so that the page is there for the handler */
		event_make(1, (long)stage);
	} else if (cpu == 2) {
		while (!*stage)
			;
		event_make(2, 0);
		*stage = 2;
		event_make(3, 0);
	}
}

static void crowd(int cpu)
{
	if (cpu) {
		for (stage[cpu] = 1; !*stage;)
			event_make(1, 0);
		return;
	}
	while (!stage[1] || !stage[2] || !stage[3])
		;
	for (int i = 0; i < 20; i++)
		event_make(2, 0);
	*stage = 1;
}

int main(int argc, char **argv)
{
	stage = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (argc != 2 || stage == MAP_FAILED)
		errx(2, "usage: crowd hold|read");
	return cpus_run(strcmp(argv[1], "hold") ? crowd : hold);
}
