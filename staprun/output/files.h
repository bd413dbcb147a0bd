/* The files of -o and -S: their names, their sizes, and how many are kept. */
#ifndef STAPRUN_OUTPUT_FILES_H
#define STAPRUN_OUTPUT_FILES_H

#include "staprun/base/options.h"

struct file_name;

struct files {
	const char *pattern;
	u64 most_bytes, most_files; /* 0 for no limit */
	u64 opened;
	u64 bytes; /* in the current one */
	bool in_line;
	struct file_name *oldest, *newest; /* listed only if there is a limit */
};

void files_init(struct files *files, const struct options *options);
void files_deinit(struct files *files);
/* Returns a descriptor, or says why not and returns -errno. */
int files_open_next(struct files *files);
/* Charges the start of `text` to the current file, and returns its length: 0 if that is full. */
u64 files_admit(struct files *files, struct tl_str text);

#endif
