#include "staprun/output/backlog.h"

#include <stdlib.h>
#include <string.h>

u64 text_count_lines(struct tl_str text)
{
	u64 lines = 0;

	for (const char *at = text.bytes, *end = at + text.length;
	     at < end && (at = memchr(at, '\n', end - at)); at++)
		lines++;
	return lines;
}

bool backlog_init(struct backlog *backlog, u64 kept)
{
	*backlog = (struct backlog){ .bytes = malloc(2 * kept), .kept = kept };
	return backlog->bytes;
}

/* Drops the older half of a full backlog, up to the end of a line if there is one. */
static u64 backlog_halve(struct backlog *backlog)
{
	const char *newline = memrchr(backlog->bytes, '\n', backlog->kept);
	u64 dropped = newline ? (u64)(newline + 1 - backlog->bytes) : backlog->kept;
	u64 lines = text_count_lines((struct tl_str){ backlog->bytes, dropped });

	backlog->length -= dropped;
	memmove(backlog->bytes, backlog->bytes + dropped, backlog->length);
	return lines;
}

u64 backlog_add(struct backlog *backlog, struct tl_str text)
{
	u64 lines = 0;

	while (text.length) {
		u64 room = 2 * backlog->kept - backlog->length;
		u64 length = text.length < room ? text.length : room;

		memmove(backlog->bytes + backlog->length, text.bytes, length);
		backlog->length += length;
		text.bytes += length;
		text.length -= length;
		if (text.length)
			lines += backlog_halve(backlog);
	}
	return lines;
}

struct tl_str backlog_take(struct backlog *backlog)
{
	struct tl_str text = { backlog->bytes, backlog->length };

	backlog->length = 0;
	return text;
}
