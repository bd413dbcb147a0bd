/* The primitives under tapset/output/timeline.stp. Each event is written as it comes. */
#include "staprun/output/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "abi/primitives.h"
#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/base/message.h"
#include "staprun/output/json.h"

enum {
	/* No task has this number or a greater. Counters and CPUs go under such a process. */
	SYSTEM_PID = 1 << 22,
	REMEMBERED_THREADS = 1 << 12,
	BATCH_BYTES = 1 << 16,
};

struct track {
	u32 pid, tid;
};

static struct {
	const char *path;
	int fd, error;
	bool has_events;
	struct tl_text batch;
	u8 named_processes[SYSTEM_PID / 8 + 1];
	/* A thread that another has displaced is only named again. */
	struct named_thread {
		struct track track;
		char name[32];
	} named_threads[REMEMBERED_THREADS];
} timeline;

static bool timeline_fail(int error)
{
	timeline.error = error;
	return message_error("cannot write the timeline %s: %s", timeline.path, strerror(error));
}

static void batch_write(void)
{
	struct tl_text *batch = &timeline.batch;

	if (batch->cut && !timeline.error)
		timeline_fail(ENOMEM);
	for (const char *at = batch->start; at < batch->next && !timeline.error;) {
		ssize_t written = write(timeline.fd, at, batch->next - at);

		if (written >= 0)
			at += written;
		else if (errno != EINTR)
			timeline_fail(errno);
	}
	batch->next = batch->start;
}

bool timeline_open(const char *path)
{
	if (!path)
		return true;
	timeline.path = path;
	timeline.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (timeline.fd < 0)
		return timeline_fail(errno);
	timeline.batch = buffer_new();
	tl_put_char(&timeline.batch, '[');
	batch_write();
	return !timeline.error;
}

bool timeline_close(void)
{
	if (!timeline.path || timeline.fd < 0)
		return !timeline.error;
	tl_put_c_string(&timeline.batch, "\n]\n");
	batch_write();
	buffer_free(&timeline.batch);
	if (close(timeline.fd) && !timeline.error)
		timeline_fail(errno);
	if (!timeline.has_events && !timeline.error)
		message_warning("the timeline is empty: the script drew nothing, as with "
				"timeline_span() or timeline_instant()");
	return !timeline.error;
}

static void event_begin(char phase, struct track track, struct tl_str name)
{
	buffer_printf(&timeline.batch, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":",
		      timeline.has_events ? "," : "", phase, track.pid, track.tid);
	json_put_string(&timeline.batch, name);
	timeline.has_events = true;
}

static void time_put(const char *member, s64 ns)
{
	ns = ns < 0 ? 0 : ns;
	buffer_printf(&timeline.batch, ",\"%s\":%lld.%03lld", member, ns / 1000, ns % 1000);
}

static void label_put(struct track track, struct tl_str kind, struct tl_str name)
{
	event_begin('M', track, kind);
	tl_put_c_string(&timeline.batch, ",\"args\":{\"name\":");
	json_put_string(&timeline.batch, name);
	tl_put_c_string(&timeline.batch, "}}");
}

/* A process is named after its main thread, or until that is seen after the first. */
static void track_label(struct track track, struct tl_str name)
{
	struct named_thread *known = &timeline.named_threads[track.tid % REMEMBERED_THREADS];
	struct named_thread now = { .track = track };
	u8 *named = &timeline.named_processes[track.pid / 8], bit = 1 << track.pid % 8;

	memcpy(now.name, name.bytes,
	       name.length < sizeof(now.name) ? name.length : sizeof(now.name));
	if (!memcmp(known, &now, sizeof(now)))
		return;
	*known = now;
	if (track.pid == track.tid || !(*named & bit))
		label_put(track, TL_STR("process_name"),
			  track.pid == SYSTEM_PID ? TL_STR("System") : name);
	*named |= bit;
	label_put(track, TL_STR("thread_name"), name);
}

s64 tl_timeline_is_open(struct tl_context *c)
{
	(void)c;
	return !!timeline.path;
}

/* `thread` is a PID above a TID. With no PID, the TID is 0 for the system, or 1 more than a CPU. */
void tl_timeline_put(struct tl_context *c, s64 phase, struct tl_str name, s64 time, s64 amount,
		     s64 thread, struct tl_str thread_name)
{
	struct track track = { (u64)thread >> 32 & (SYSTEM_PID - 1), thread & (SYSTEM_PID - 1) };

	(void)c;
	if (!timeline.path || timeline.error)
		return;
	if (!track.pid)
		track = (struct track){ SYSTEM_PID, SYSTEM_PID + track.tid };
	track_label(track, thread_name);
	event_begin((char)phase, track, name);
	time_put("ts", time);
	if (phase == 'X')
		time_put("dur", amount);
	else if (phase == 'C')
		buffer_printf(&timeline.batch, ",\"args\":{\"value\":%lld}", amount);
	else
		tl_put_c_string(&timeline.batch, ",\"s\":\"t\"");
	tl_put_char(&timeline.batch, '}');
	if (timeline.batch.next - timeline.batch.start >= BATCH_BYTES)
		batch_write();
}
