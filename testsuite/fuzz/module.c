/* The input is a .ko file. It goes as far as staprun takes one before it runs or loads anything. */
#include "staprun/script/image.h"
#include "staprun/link/private.h"
#include "testsuite/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int link_fail(int error, const char *format __attribute__((unused)), ...)
{
	return -error;
}

static void user_half_open(const uint8_t *data, size_t size)
{
	int fd = memfd_create("module", 0);
	struct image image;
	char path[32];

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	image_open(&image, path);
	image_close(&image);
	free(image.script);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct module_image module;

	user_half_open(data, size);
	if (!module_image_open(&module, data, size)) {
		module_image_check(&module);
		module_image_rename(&module, "another_name");
	}
	free(module.bytes);
	return 0;
}
