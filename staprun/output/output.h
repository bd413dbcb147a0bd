/* Where printed text goes: from tl_output_text to standard output, files or the backlog. */
#ifndef STAPRUN_OUTPUT_OUTPUT_H
#define STAPRUN_OUTPUT_OUTPUT_H

#include "abi/session.h"
#include "staprun/base/options.h"

/* Says why if it fails. */
bool output_open(const struct options *options);
/* Prints text that is ready, with no copy if it is long. */
void output_put(struct tl_str text);
void output_flush(void);
void output_close(void);
/* Says so and returns false if writing failed. A reader that has seen enough is no failure. */
bool output_check(void);

/* Whether the format wraps printed text, line by line. */
bool output_is_structured(void);
/* In such a format, where to put what has its form already. It comes after all printed text. */
struct tl_text *output_structured(void);

/*
 * A run that was told to stop does not wait long for a slow reader, but skips what is printed, and
 * counts it. This ends that, since the last reports are written for as long as the reader reads.
 */
void output_resume(void);
bool output_is_skipping(void);
bool output_has_skipped(void);

/* Moves on to the next file of -o, if there is one. */
void output_switch(void);

/* Whether output goes to the backlog unless a reader is attached. */
bool output_is_recorded(void);
/* Writes the backlog and then live output to `fd`, which it takes over. -1 detaches. */
void output_attach(int fd);

enum format output_format(void);
bool output_is_terminal(void);
/* The errno that ended all writing, or 0. Later output is counted and dropped. */
int output_error(void);
/* Whether the last that was written lacks its newline. */
bool output_line_is_open(void);
u64 output_lost_lines(void);

#endif
