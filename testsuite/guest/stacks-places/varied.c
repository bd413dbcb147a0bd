/* Makes events in the places that one process can get into. It runs in a namespace of pids. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mark.h"

WHOLE static void leaf(const char *label)
{
	mark(label);
}

WHOLE static void plugin_run(const char *path, const char *label)
{
	void *plugin = dlopen(path, RTLD_NOW);

	if (!plugin)
		errx(1, "%s", dlerror());
	((void (*)(const char *))dlsym(plugin, "enter"))(label);
	dlclose(plugin);
}

static void *in_thread(void *label)
{
	leaf(label);
	return NULL;
}

static void in_handler(int signal)
{
	leaf("signal");
	sink += signal;
}

WHOLE static void descend(const char *label, int pages)
{
	volatile char untouched[4 * 4096];

	untouched[0] = 0;
	if (pages > 4)
		descend(label, pages - 4);
	else
		leaf(label);
	sink += untouched[0];
}

WHOLE static void compile_and_run(void)
{
	/* push %rbp; mov %rsp, %rbp; call *%rsi; pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\xff\xd6\x5d\xc3";
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (page == MAP_FAILED || !map)
		err(1, "cannot compile");
	fprintf(map, "%lx %zx JS:compiled\n", (unsigned long)page, sizeof(code));
	fclose(map);
	((void (*)(const char *, void (*)(const char *)))memcpy(page, code, sizeof(code)))("jit",
											   leaf);
	sink++;
}

int main(void)
{
	pthread_t thread;

	plugin_run("./plugin", "opened");
	plugin_run("./successor", "reopened");
	pthread_create(&thread, NULL, in_thread, "thread");
	pthread_join(thread, NULL);
	signal(SIGUSR1, in_handler);
	raise(SIGUSR1);
	descend("deep", 12);
	descend("too-deep", 24);
	compile_and_run();
	if (fork())
		return wait(NULL) < 0;
	leaf("forked");
	return 0;
}
