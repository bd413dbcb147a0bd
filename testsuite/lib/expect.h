/* For a workload that knows, from libc and /proc, what a script should print about it. */
#ifndef TESTSUITE_LIB_EXPECT_H
#define TESTSUITE_LIB_EXPECT_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "workload.h"

/* Gives the result of a call that must not fail. */
#define MUST(call) must((long)(call), #call)

static inline long must(long result, const char *call)
{
	if (result == -1)
		err(1, "%s", call);
	return result;
}

/* Adds a line for check-expected to look for. The first call opens the list. */
__attribute__((format(printf, 1, 2))) static inline void expect(const char *format, ...)
{
	static int list;
	char line[8192];
	va_list arguments;

	if (!list)
		list = MUST(open("expected", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	MUST(dprintf(list, "%s\n", line));
}

static inline void file_put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "cannot write '%s' to %s", text, path);
	close(fd);
}

static inline void child_reap(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, 0));
	if (status)
		errx(1, "a child ended with status %#x", status);
}

static inline void in_child(void (*body)(void))
{
	pid_t child = MUST(fork());

	if (!child) {
		body();
		_exit(0);
	}
	child_reap(child);
}

#endif
