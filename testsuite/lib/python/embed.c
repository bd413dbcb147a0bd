/* A program that loads the libpython in $LIBPYTHON, and is then Python. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	void *library = dlopen(getenv("LIBPYTHON"), RTLD_NOW | RTLD_GLOBAL);
	int (*run)(int, char **) = library ? dlsym(library, "Py_BytesMain") : NULL;

	if (!run)
		errx(1, "%s", dlerror());
	return run(argc, argv);
}
