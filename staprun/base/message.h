/* What staprun says on standard error. Each message is one line, written whole. */
#ifndef STAPRUN_BASE_MESSAGE_H
#define STAPRUN_BASE_MESSAGE_H

#include <stdbool.h>

#define MESSAGE_FORMAT(n) __attribute__((__format__(printf, n, (n) + 1)))

void message_configure(int verbosity, bool warnings, bool colour);

/* Returns false, for a caller that fails with it. */
MESSAGE_FORMAT(1) bool message_error(const char *format, ...);
MESSAGE_FORMAT(1) void message_warning(const char *format, ...);
MESSAGE_FORMAT(1) void message_note(const char *format, ...);
/* On a terminal: a line that the next message or output replaces. */
MESSAGE_FORMAT(1) void message_status(const char *format, ...);
void message_erase_status(void);
/* Shown with -v. */
MESSAGE_FORMAT(1) void message_progress(const char *format, ...);

/* From now on a message is dropped if nothing reads it soon. A signal handler may call this. */
void message_limit_waiting(void);
/* Its reader has taken too long. If that is the messages' reader too, they wait no more for it. */
void message_note_stalled(int fd);

#endif
