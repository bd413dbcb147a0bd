#include "staprun/session/loop.h"

#include <poll.h>
#include <string.h>

#include "core/bytes.h"
#include "staprun/background/daemon.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/link/link.h"
#include "staprun/metrics/metrics.h"
#include "staprun/output/output.h"
#include "staprun/run/events.h"
#include "staprun/run/loss.h"
#include "staprun/run/report.h"
#include "staprun/run/shell.h"
#include "staprun/save/save.h"
#include "staprun/session/heartbeat.h"
#include "staprun/session/input.h"
#include "staprun/session/release.h"
#include "staprun/session/session.h"
#include "staprun/session/timers.h"
#include "staprun/session/vacancy.h"
#include "user/clock.h"

#define ACCOUNTING_NS (5 * NS_PER_SECOND)

enum source {
	SOURCE_SIGNALS,
	SOURCE_LINK,
	SOURCE_INPUT,
	SOURCE_DAEMON,
	SOURCE_METRICS,
	SOURCE_VACANCIES,
	SOURCE_COUNT,
};

struct loop {
	struct timers timers;
	struct input input;
	struct pollfd sources[SOURCE_COUNT];
	u64 end_due, print_due, accounts_due, beat_due, save_due, release_due;
};

static u64 time_earlier(u64 a, u64 b)
{
	return a < b ? a : b;
}

static u64 loop_next_due(struct loop *loop)
{
	const u64 times[] = { loop->end_due,  loop->print_due, loop->accounts_due,
			      loop->beat_due, loop->save_due,  loop->release_due };
	u64 due = timers_next(&loop->timers);

	for (size_t i = 0; i < TL_COUNT_OF(times); i++)
		due = time_earlier(due, times[i]);
	return due;
}

static void loop_wait(struct loop *loop)
{
	const int fds[SOURCE_COUNT] = {
		[SOURCE_SIGNALS] = signals_fd(),
		[SOURCE_LINK] = session.link ? link_fd(session.link) : -1,
		[SOURCE_INPUT] = loop->input.fd,
		[SOURCE_DAEMON] = daemon_fd(),
		[SOURCE_METRICS] = metrics_fd(),
		[SOURCE_VACANCIES] = vacancies_fd(),
	};
	u64 due = loop_next_due(loop);
	u64 left = due - time_earlier(due, clock_monotonic_ns());
	struct timespec timeout = { (time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND) };

	for (int i = 0; i < SOURCE_COUNT; i++)
		loop->sources[i] = (struct pollfd){ .fd = fds[i], .events = POLLIN };
	ppoll(loop->sources, SOURCE_COUNT, &timeout, NULL);
}

static void signals_serve(void)
{
	int status;

	signals_acknowledge();
	if (signals_take_switch())
		output_switch();
	shell_reap();
	if (command_reap(&session.command, &status)) {
		session_exit();
		/* Ctrl-C reaches the command too, which is no failure of its own. */
		if (!signals_stop_asked())
			session.command_failed = !command_judge(&session.command, status);
	}
}

static void request_serve(const struct link_request *request)
{
	const struct tl_script *script = session.script;
	const struct tl_report *first = NULL;
	struct tl_str value = request->value;

	value.length = value.length ? strnlen(value.bytes, value.length) : 0;
	for (u32 i = 0; i < script->report_count && !first; i++)
		if (script->reports[i].probe == request->probe)
			first = &script->reports[i];
	if (first)
		value = reports_run_file(first, value);
	output_flush();
	link_answer(session.link, request->id,
		    first && first->trigger == TL_TRIGGER_PROCFS_READ ? value : TL_STR(""));
}

static void link_serve(struct loop *loop, u64 now)
{
	unsigned news = loop->sources[SOURCE_LINK].revents ? link_poll(session.link) : 0;
	struct link_request request;

	if (news & LINK_STOPPED) {
		session_exit();
		return;
	}
	if (news & LINK_DATA)
		events_merge();
	if (events_have_records() && (news & LINK_DATA || now >= loop->print_due)) {
		events_print();
		loop->print_due = now + session.options->latency_ms * NS_PER_MS;
	}
	while (news & LINK_REQUEST && !session_is_over() && link_request(session.link, &request))
		request_serve(&request);
}

static void accounts_serve(struct loop *loop, u64 now)
{
	loop->accounts_due = now + ACCOUNTING_NS;
	loss_gather();
	loss_record();
	output_flush();
	if (!daemon_is_alone())
		loss_report();
}

static void loop_turn(struct loop *loop)
{
	u64 now;

	loop_wait(loop);
	now = clock_monotonic_ns();
	if (loop->sources[SOURCE_SIGNALS].revents)
		signals_serve();
	if (loop->sources[SOURCE_DAEMON].revents)
		daemon_serve();
	vacancies_serve(loop->sources[SOURCE_VACANCIES].revents);
	if (session.link)
		link_serve(loop, now);
	if (loop->sources[SOURCE_INPUT].revents)
		input_read(&loop->input);
	timers_run(&loop->timers);
	if (loop->sources[SOURCE_METRICS].revents && !session_is_over())
		metrics_serve();
	if (now >= loop->save_due)
		loop->save_due = save_tick();
	if (now >= loop->release_due && !session_is_over())
		loop->release_due = release_tick();
	if (now >= loop->accounts_due)
		accounts_serve(loop, now);
	if (now >= loop->end_due)
		session_exit();
	output_flush();
	if (now >= loop->beat_due)
		loop->beat_due = heartbeat_beat(now);
}

void loop_run(void)
{
	struct loop loop = { .end_due = CLOCK_NEVER, .print_due = CLOCK_NEVER };
	u64 now;

	if (!timers_start(&loop.timers)) {
		report_failure(TL_ERROR_MEMORY, TL_STR("out of memory"), 0);
		return;
	}
	now = clock_monotonic_ns();
	loop.accounts_due = now + ACCOUNTING_NS;
	loop.beat_due = heartbeat_start(now);
	loop.save_due = save_start(now);
	loop.release_due = release_start(now);
	if (session.options->time_limit)
		loop.end_due = now + session.options->time_limit * NS_PER_SECOND;
	if (session.link && events_have_records())
		loop.print_due = now;
	input_open(&loop.input);
	metrics_start();
	command_release(&session.command);
	while (!session_is_over())
		loop_turn(&loop);
	metrics_close();
	message_erase_status();
	input_close(&loop.input);
	timers_stop(&loop.timers);
}
