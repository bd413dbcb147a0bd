/*
 * Looks like Python 3.10 to staprun, and makes events with frames that are in a ring, at the
 * kernel's addresses, in absent pages, and full of random words. Only event 0 has a sound one.
 */
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#include "workload.h"

#define ROUNDS 2000

__asm__(".pushsection .text; .fill 1 << 20; .popsection");

static struct heap {
	uint64_t interpreter[2], state[36], cframe[2], frames[2][13], codes[2][22], type[5],
		name[10], lines[6];
} heap;

__attribute__((__used__,
	       __section__(".PyRuntime"))) static const void *runtime[84] = { [4] = &heap };

#define AT(part) ((uintptr_t)heap.part)

static void heap_make(void)
{
	heap = (struct heap){
		.interpreter = { [1] = AT(state) },
		.state = { [3] = AT(frames[0]), [6] = AT(cframe), [22] = pthread_self() },
		.frames = { { [3] = AT(frames[1]), [4] = AT(codes[0]) }, { [4] = AT(codes[1]) } },
		.type = { [4] = sizeof(heap.codes[0]) },
		.name = { [2] = strlen("forged"), [3] = -1, [4] = 0x64 },
	};
	strcpy((char *)&heap.name[6], "forged");
	for (int i = 0; i < 2; i++) {
		heap.codes[i][1] = AT(type);
		heap.codes[i][5] = i + 1;
		heap.codes[i][13] = heap.codes[i][14] = AT(name);
		heap.codes[i][15] = AT(lines);
	}
}

static uint64_t word_choose(void)
{
	static const uint64_t odd[] = { 0,
					1,
					0x1000,
					0x7ffffffffff8,
					0x7fffffffeff8,
					0x800000000000,
					0xffff888000001000,
					0xffffffff81000000,
					0xffffffffff600000,
					-1 };
	const long pick = random();

	if (pick % 3 == 0)
		return (uintptr_t)&heap + pick / 3 % sizeof(heap);
	return pick % 3 == 1 ? odd[pick / 3 % (sizeof(odd) / sizeof(*odd))]
			     : (uint64_t)random() << pick % 34;
}

int main(void)
{
	uint64_t *words = (uint64_t *)&heap;

	/* Python takes longer than this to start. */
	usleep(300000);
	heap_make();
	event_make(0, 0);
	heap.frames[1][3] = AT(frames[0]);
	event_make(1, 0);
	for (int round = 0; round < ROUNDS; round++) {
		heap_make();
		heap.frames[1][3] = round % 50 ? 0 : AT(frames[0]);
		for (int i = 0; i < 12; i++)
			words[random() % (sizeof(heap) / sizeof(*words))] = word_choose();
		event_make(2, 0);
	}
	return 0;
}
