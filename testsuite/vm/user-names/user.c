#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

extern int copied, ignored;
extern __thread long shared_mine, ignored_mine;
int interposed = 20;
__thread char padded[3] __attribute__((aligned(64))) = { 1, 2, 3 };
__thread long mine;
void library_set(long n);
long library_get(void);

__attribute__((noipa)) long user_get(void)
{
	return mine + shared_mine + copied + padded[2];
}

static void *run(void *number)
{
	library_set((long)number);
	mine = (long)number + 2;
	ignored_mine = (long)number + 3;
	errno = (long)number + 4;
	library_get();
	user_get();
	return 0;
}

/* The second time, it has the number that the first had, whose block the thread still holds. */
static void plugin_use(const char *path, long n)
{
	void *plugin = dlopen(path, RTLD_NOW);

	((void (*)(long))dlsym(plugin, "plugin_set"))(n);
	((long (*)(void))dlsym(plugin, "plugin_get"))();
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	copied = 10;
	ignored = 40;
	pthread_create(&thread, 0, run, (void *)100);
	pthread_join(thread, 0);
	run((void *)200);
	plugin_use(argv[1], 81);
	plugin_use(argv[1], 82);
	return 0;
}
