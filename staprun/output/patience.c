#include "staprun/output/patience.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "user/clock.h"

#define STEP_MS 50
#define LINE_END_MS 200 /* more, to finish a line */

static bool reader_is_slow(const struct patience *p, u64 more_ms)
{
	return p->most_waited_ms && p->waited_ns >= (p->most_waited_ms + more_ms) * NS_PER_MS;
}

/* The waiting is done here, since a signal would restart a write that had taken nothing. */
static int reader_await(struct patience *p, int fd)
{
	struct pollfd reader = { .fd = fd, .events = POLLOUT };

	if (poll(&reader, 1, signals_stop_asked() ? 0 : -1) > 0)
		return 0;
	while (signals_stop_asked()) {
		u64 start = clock_monotonic_ns(), waited;
		int ready = poll(&reader, 1, STEP_MS);

		waited = clock_monotonic_ns() - start;
		p->idle_ns += waited;
		p->waited_ns += waited;
		if (ready > 0)
			return 0;
		if (signals_insisted() || p->idle_ns >= p->most_idle_ms * NS_PER_MS) {
			message_note_stalled(fd);
			return ETIMEDOUT;
		}
		if (reader_is_slow(p, LINE_END_MS) && p->idle_ns < p->waited_ns)
			return ETIME;
	}
	return EINTR;
}

/* Of a pipe, poll() promises room for no more than PIPE_BUF. */
static u64 text_share(const struct patience *p, int fd, struct tl_str text)
{
	if (!signals_stop_asked() || lseek(fd, 0, SEEK_CUR) >= 0)
		return text.length;
	text.length = tl_least(text.length, PIPE_BUF);
	return reader_is_slow(p, 0) ? tl_least(tl_str_find(text, '\n') + 1, text.length)
				    : text.length;
}

static int text_write_some(struct patience *p, int fd, struct tl_str *text)
{
	ssize_t written = write(fd, text->bytes, text_share(p, fd, *text));

	if (written <= 0)
		return written ? errno : 0;
	p->idle_ns = 0;
	p->in_line = text->bytes[written - 1] != '\n';
	text->bytes += written;
	text->length -= written;
	return 0;
}

int patience_write(struct patience *patience, int fd, struct tl_str *text)
{
	while (text->length) {
		int err;

		if (reader_is_slow(patience, patience->in_line ? LINE_END_MS : 0))
			return ETIME;
		err = reader_await(patience, fd) ?: text_write_some(patience, fd, text);
		if (err && err != EINTR && err != EAGAIN)
			return err;
	}
	return 0;
}
