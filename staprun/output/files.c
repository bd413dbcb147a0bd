#include "staprun/output/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "staprun/base/message.h"

#define SUFFIX_BYTES 24
/* Output is written in pieces that may end in the middle of a line. This is left for its rest. */
#define LINE_ALLOWANCE 8192

struct file_name {
	struct file_name *newer;
	char path[];
};

void files_init(struct files *files, const struct options *options)
{
	*files = (struct files){
		.pattern = options->output_pattern,
		.most_bytes = options->file_bytes,
		.most_files = options->file_count,
	};
}

static void oldest_forget(struct files *files)
{
	struct file_name *name = files->oldest;

	files->oldest = name->newer;
	free(name);
}

void files_deinit(struct files *files)
{
	while (files->oldest)
		oldest_forget(files);
}

static void name_remember(struct files *files, const char *path)
{
	size_t size = strlen(path) + 1;
	struct file_name *name = calloc(1, sizeof(*name) + size);

	if (!name)
		return;
	memcpy(name->path, path, size);
	*(files->newest ? &files->newest->newer : &files->oldest) = name;
	files->newest = name;
	if (files->opened > files->most_files && files->oldest != name) {
		unlink(files->oldest->path);
		oldest_forget(files);
	}
}

int files_open_next(struct files *files)
{
	char path[PATH_MAX + SUFFIX_BYTES];
	time_t now = time(NULL);
	size_t length = strftime(path, PATH_MAX, files->pattern, localtime(&now));
	int fd, err;

	if (!length) {
		message_error("-o '%s' gives a file name that is empty or too long",
			      files->pattern);
		return -EINVAL;
	}
	if (files->most_bytes || files->opened)
		snprintf(path + length, SUFFIX_BYTES, ".%llu", files->opened);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
	if (fd < 0) {
		err = errno;
		message_error("cannot write to %s: %m", path);
		return -err;
	}
	files->opened++;
	files->bytes = 0;
	files->in_line = false;
	if (files->most_files)
		name_remember(files, path);
	return fd;
}

/* A file ends with a whole line, unless that line is too long for any file's allowance. */
static u64 text_fit(const struct files *files, struct tl_str text, u64 room)
{
	const char *newline;

	if (text.length + LINE_ALLOWANCE <= room)
		return text.length;
	if (text.length < room)
		room = text.length;
	newline = memrchr(text.bytes, '\n', room);
	if (newline)
		return newline + 1 - text.bytes;
	return files->in_line || !files->bytes ? room : 0;
}

u64 files_admit(struct files *files, struct tl_str text)
{
	u64 length = text.length;

	if (files->most_bytes)
		length = text_fit(files, text, files->most_bytes - files->bytes);
	if (length)
		files->in_line = text.bytes[length - 1] != '\n';
	files->bytes += length;
	return length;
}
