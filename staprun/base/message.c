#include "staprun/base/message.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define READER_IDLE_MS 400

static struct {
	int verbosity;
	bool warnings;
	bool colour;
} settings;

static bool status_shown, was_ready = true;
static volatile sig_atomic_t waiting_is_limited;

void message_limit_waiting(void)
{
	waiting_is_limited = true;
}

void message_note_stalled(int fd)
{
	struct stat other, own;

	if (waiting_is_limited && !fstat(fd, &other) && !fstat(STDERR_FILENO, &own) &&
	    other.st_dev == own.st_dev && other.st_ino == own.st_ino)
		was_ready = false;
}

/* A reader that has let one message wait too long is not waited for again, until it reads. */
static bool reader_is_ready(void)
{
	struct pollfd reader = { .fd = STDERR_FILENO, .events = POLLOUT };

	if (waiting_is_limited)
		was_ready = TEMP_FAILURE_RETRY(poll(&reader, 1, was_ready ? READER_IDLE_MS : 0));
	return was_ready;
}

void message_erase_status(void)
{
	if (status_shown && reader_is_ready())
		fputs("\r\033[K", stderr);
	status_shown = false;
}

void message_status(const char *format, ...)
{
	va_list arguments;

	message_erase_status();
	status_shown = true;
	fputs("stap: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
}

void message_configure(int verbosity, bool warnings, bool colour)
{
	settings.verbosity = verbosity;
	settings.warnings = warnings;
	settings.colour = colour;
}

__attribute__((__format__(printf, 2, 0))) static void
message_write(const char *label, const char *format, va_list arguments)
{
	char *text;

	if (!reader_is_ready())
		return;
	message_erase_status();
	if (vasprintf(&text, format, arguments) < 0) {
		fprintf(stderr, "%s %s\n", label, format);
		return;
	}
	fprintf(stderr, "%s %s\n", label, text);
	free(text);
}

bool message_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	message_write(settings.colour ? "\033[1;31mERROR:\033[m" : "ERROR:", format, arguments);
	va_end(arguments);
	return false;
}

void message_warning(const char *format, ...)
{
	va_list arguments;

	if (!settings.warnings)
		return;
	va_start(arguments, format);
	message_write(settings.colour ? "\033[33mWARNING:\033[m" : "WARNING:", format, arguments);
	va_end(arguments);
}

void message_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	message_write("stap:", format, arguments);
	va_end(arguments);
}

void message_progress(const char *format, ...)
{
	va_list arguments;

	if (!settings.verbosity)
		return;
	va_start(arguments, format);
	message_write("stap:", format, arguments);
	va_end(arguments);
}
