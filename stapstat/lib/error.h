/* How the library fails and warns. */
#ifndef STAPSTAT_LIB_ERROR_H
#define STAPSTAT_LIB_ERROR_H

#include <glib.h>

/* Sets errno and the text of stapstat_error(), which the arguments may use. Returns -`number`. */
G_GNUC_PRINTF(2, 3) int error_set(int number, const char *format, ...);

G_GNUC_PRINTF(1, 2) void warning_give(const char *format, ...);

/* Fails unless a caller's struct has the right size. */
int size_check(const char *name, size_t given, size_t wanted);

#endif
