#include "staprun/output/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "staprun/base/buffer.h"
#include "staprun/base/message.h"
#include "staprun/output/backlog.h"
#include "staprun/output/files.h"
#include "staprun/output/json.h"
#include "staprun/output/lines.h"
#include "staprun/output/patience.h"

#define BUFFER_BYTES (1 << 16)
#define BACKLOG_BYTES (1 << 20)
/* Once the run is told to stop, so that it ends within two seconds. */
#define READER_IDLE_MS 800
#define READER_SLOW_MS 250

struct tl_text tl_output_text;

static struct {
	int fd; /* -1 while output goes to the backlog */
	int error;
	enum format format;
	bool line_is_open;
	bool skipping; /* what a slow reader has yet to take, up to the last reports */
	bool has_skipped;
	struct patience patience;
	u64 lost_lines;
	struct files files;
	struct backlog backlog;
	struct tl_text structured;
} output;

static int text_write(struct tl_str *text)
{
	int err = patience_write(&output.patience, output.fd, text);

	output.skipping = err == ETIME;
	return output.skipping ? 0 : err;
}

static int file_advance(void)
{
	int fd = files_open_next(&output.files);

	if (fd < 0)
		return -fd;
	close(output.fd);
	output.fd = fd;
	return 0;
}

static int files_write(struct tl_str *text)
{
	int err = 0;

	while (text->length && !err && !output.skipping) {
		struct tl_str part = { text->bytes, files_admit(&output.files, *text) };

		err = part.length ? text_write(&part) : file_advance();
		text->length -= part.bytes - text->bytes;
		text->bytes = part.bytes;
	}
	return err;
}

static void reader_detach(void)
{
	if (output.fd >= 0)
		close(output.fd);
	output.fd = -1;
}

static void text_deliver(struct tl_str text)
{
	if (output_is_recorded()) {
		if (output.fd >= 0 && text_write(&text))
			reader_detach();
		if (output.fd < 0) {
			output.lost_lines += backlog_add(&output.backlog, text);
			return;
		}
	} else if (!output.error && !output.skipping) {
		output.error = output.files.pattern ? files_write(&text) : text_write(&text);
	}
	output.lost_lines += text_count_lines(text);
	output.has_skipped |= output.skipping;
}

static void text_send(const struct tl_text *from, struct tl_str text)
{
	if (from == &tl_output_text && output_is_structured()) {
		lines_wrap(&output.structured, output.format, text);
		return;
	}
	output.line_is_open = text.bytes[text.length - 1] != '\n';
	message_erase_status();
	text_deliver(text);
}

static void text_flush(struct tl_text *t)
{
	struct tl_str text = buffer_string(t);

	t->next = t->start;
	if (text.length)
		text_send(t, text);
}

void output_put(struct tl_str text)
{
	if (text.length < BUFFER_BYTES / 2) {
		tl_put_bytes(&tl_output_text, text.bytes, text.length);
		return;
	}
	text_flush(&tl_output_text);
	text_send(&tl_output_text, text);
}

void output_flush(void)
{
	text_flush(&tl_output_text);
	text_flush(&output.structured);
	if (output.structured.cut && !output.error)
		output.error = ENOMEM;
}

void output_resume(void)
{
	output_flush();
	output.skipping = false;
	output.patience.most_waited_ms = 0;
}

bool output_is_skipping(void)
{
	return output.skipping || output.error == ETIMEDOUT;
}

bool output_has_skipped(void)
{
	return output.has_skipped;
}

bool output_is_structured(void)
{
	return output.format == FORMAT_JSON || output.format == FORMAT_CSV;
}

struct tl_text *output_structured(void)
{
	text_flush(&tl_output_text);
	lines_end(&output.structured, output.format);
	return &output.structured;
}

/* Writing out what it holds is the usual way to make room. */
static bool text_make_room(struct tl_text *t, u64 bytes)
{
	char *larger;

	text_flush(t);
	if (bytes <= (u64)(t->end - t->start))
		return true;
	larger = malloc(bytes);
	if (!larger) {
		output.error = ENOMEM;
		return false;
	}
	free(t->start);
	t->start = t->next = larger;
	t->end = larger + bytes;
	return true;
}

bool output_open(const struct options *options)
{
	output.fd = STDOUT_FILENO;
	output.format = options->format;
	output.patience.most_idle_ms = READER_IDLE_MS;
	output.patience.most_waited_ms = READER_SLOW_MS;
	json_set_host(options->remote_uri);
	tl_output_text.grow = output.structured.grow = text_make_room;
	if (!text_make_room(&tl_output_text, BUFFER_BYTES) ||
	    (output_is_structured() && !text_make_room(&output.structured, BUFFER_BYTES)))
		return message_error("out of memory");
	if (options->output_pattern) {
		files_init(&output.files, options);
		output.fd = files_open_next(&output.files);
		return output.fd >= 0;
	}
	if (options->mode == MODE_RECORD) {
		output.fd = -1;
		if (!backlog_init(&output.backlog, options->ring_bytes ?: BACKLOG_BYTES))
			return message_error("out of memory");
	}
	return true;
}

void output_close(void)
{
	output_structured();
	output_flush();
	if (output_is_recorded()) {
		output.lost_lines += text_count_lines(backlog_take(&output.backlog));
	} else if (output.files.pattern) {
		/* A network file system may report a full disk only now. */
		if (close(output.fd) && !output.error)
			output.error = errno;
		files_deinit(&output.files);
	}
}

bool output_check(void)
{
	return !output.error || output.error == EPIPE || output.error == ETIMEDOUT ||
	       message_error("cannot write the output: %s", strerror(output.error));
}

void output_switch(void)
{
	output_flush();
	if (output.files.pattern && !output.error)
		output.error = file_advance();
}

bool output_is_recorded(void)
{
	return output.backlog.bytes;
}

/* The backlog is what a recorded run is for, so a slow reader gets all of it. */
void output_attach(int fd)
{
	struct patience fresh = { .most_idle_ms = READER_IDLE_MS,
				  .most_waited_ms = output.patience.most_waited_ms };

	output_flush();
	reader_detach();
	output.fd = fd;
	output.skipping = false;
	output.patience = (struct patience){ .most_idle_ms = READER_IDLE_MS };
	if (fd >= 0)
		text_deliver(backlog_take(&output.backlog));
	output.patience = fresh;
}

enum format output_format(void)
{
	return output.format;
}

bool output_is_terminal(void)
{
	return isatty(output.fd);
}

bool output_line_is_open(void)
{
	return output.line_is_open;
}

int output_error(void)
{
	return output.error;
}

u64 output_lost_lines(void)
{
	return output.lost_lines;
}
