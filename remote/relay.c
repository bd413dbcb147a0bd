/* Where the things that a host sends go: text and messages in whole lines, partials to a file. */
#include "protocol/tether.h"
#include "remote/fleet.h"
#include "translator/os/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A longer line is broken. */
#define MOST_LINE_BYTES (64 << 20)

static void lines_write(FILE *out, const char *prefix, GString *text, bool all)
{
	const char *line = text->str, *end;

	if (text->len && text->str[text->len - 1] != '\n' && (all || text->len > MOST_LINE_BYTES))
		line = g_string_append_c(text, '\n')->str;
	while ((end = memchr(line, '\n', text->str + text->len - line))) {
		fputs(prefix, out);
		fwrite(line, 1, end + 1 - line, out);
		line = end + 1;
	}
	g_string_erase(text, 0, line - text->str);
}

static void text_write(struct fleet *fleet, struct host *host, bool all)
{
	char prefix[16] = "";

	if (fleet->u->options->remote_prefix)
		snprintf(prefix, sizeof(prefix), "%u: ", host->index);
	if (*prefix || fleet->host_count > 1) {
		lines_write(stdout, prefix, host->text, all);
	} else {
		fwrite(host->text->str, 1, host->text->len, stdout);
		g_string_truncate(host->text, 0);
	}
	if ((fflush(stdout) || ferror(stdout)) && !fleet->output_error)
		fleet->output_error = errno;
}

static void messages_write(const struct host *host, bool all)
{
	g_autofree char *prefix = g_strconcat(host->name, ": ", NULL);

	lines_write(stderr, prefix, host->messages, all);
}

bool messages_relay(struct host *host)
{
	char bytes[4096];
	ssize_t count = read(host->errors, bytes, sizeof(bytes));

	if (!count) {
		close(host->errors);
		host->errors = -1;
	}
	g_string_append_len(host->messages, bytes, MAX(count, 0));
	messages_write(host, false);
	return count > 0;
}

static const char *partials_keep(struct fleet *fleet, struct host *host, const char *bytes,
				 size_t length)
{
	struct unit *u = fleet->u;

	if (!host->saved) {
		/* The merge names a file that was cut short. */
		char *name = arena_printf(u->arena, "%u-%.100s", host->index, host->name);

		host->saved_path = path_join(u, fleet->folder, g_strdelimit(name, "/", '_'));
		host->saved = fopen(host->saved_path, "we");
	}
	if (host->saved && fwrite(bytes, 1, length, host->saved) == length && !fflush(host->saved))
		return NULL;
	return arena_printf(u->arena, "cannot keep its results in %s: %s; set TMPDIR",
			    fleet->folder, g_strerror(errno));
}

static const char *frame_relay(struct fleet *fleet, struct host *host,
			       const struct tl_tether_frame *frame, const char *bytes)
{
	if (host->state == HOST_LOADING)
		host->state = HOST_RUNNING;
	if (frame->kind == TL_TETHER_SAVED)
		return partials_keep(fleet, host, bytes, frame->length);
	if (frame->kind == TL_TETHER_OUTPUT) {
		g_string_append_len(host->text, bytes, frame->length);
		text_write(fleet, host, false);
	} else if (frame->kind == TL_TETHER_END) {
		host->state = HOST_LEAVING;
		host->failed = frame->length != 1 || *bytes;
	}
	return NULL;
}

const char *frames_relay(struct fleet *fleet, struct host *host)
{
	const char *next = host->received->str, *end = next + host->received->len, *problem = NULL;
	struct tl_tether_frame frame;

	while (!problem && (size_t)(end - next) >= sizeof(frame)) {
		memcpy(&frame, next, sizeof(frame));
		if (frame.kind < TL_TETHER_PULSE || frame.kind > TL_TETHER_END ||
		    frame.length > TL_TETHER_MOST_BYTES)
			return "its staprun does not answer as ours does; install the same version";
		if ((size_t)(end - next) < sizeof(frame) + frame.length)
			break;
		problem = frame_relay(fleet, host, &frame, next + sizeof(frame));
		next += sizeof(frame) + frame.length;
	}
	g_string_erase(host->received, 0, next - host->received->str);
	return problem;
}

void relay_finish(struct fleet *fleet, struct host *host)
{
	text_write(fleet, host, true);
	while (messages_relay(host))
		continue;
	messages_write(host, true);
	if (host->saved)
		fclose(host->saved);
}
