#include "stapstat/lib/error.h"

#include <errno.h>
#include <stdio.h>

#include "include/stapstat.h"

static GPrivate last_error = G_PRIVATE_INIT(g_free);
static void (*warning_handler)(const char *message);

const char *stapstat_error(void)
{
	const char *text = g_private_get(&last_error);

	return text ? text : "no error";
}

int error_set(int number, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_private_replace(&last_error, g_strdup_vprintf(format, arguments));
	va_end(arguments);
	errno = number;
	return -number;
}

void stapstat_set_warning_handler(void (*handler)(const char *message))
{
	warning_handler = handler;
}

void warning_give(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (warning_handler)
		warning_handler(text);
	else
		fprintf(stderr, "stapstat: %s\n", text);
}

int size_check(const char *name, size_t given, size_t wanted)
{
	if (given == wanted)
		return 0;
	return error_set(EINVAL, "struct stapstat_%s has %zu bytes, not %zu", name, wanted, given);
}
