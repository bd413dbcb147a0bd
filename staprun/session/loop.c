#include "staprun/session/loop.h"

#include <poll.h>

#include "core/bytes.h"
#include "staprun/background/daemon.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/metrics/server.h"
#include "staprun/output/output.h"
#include "staprun/run/accounts.h"
#include "staprun/run/events.h"
#include "staprun/run/report.h"
#include "staprun/run/shell.h"
#include "staprun/session/heartbeat.h"
#include "staprun/session/input.h"
#include "staprun/session/release.h"
#include "staprun/session/timers.h"
#include "staprun/session/vacancy.h"
#include "staprun/symbols/kernel/tenancy.h"
#include "user/clock.h"

#define ACCOUNTING_NS (5 * NS_PER_SECOND)
#define SAVING_NS NS_PER_SECOND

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
	struct run *run;
	struct accounts *accounts;
	struct metrics *metrics;
	struct command *command;
	struct timers timers;
	struct input input;
	struct pollfd sources[SOURCE_COUNT];
	u64 started;
	u64 end_due, print_due, accounts_due, beat_due, save_due, release_due;
};

static u64 loop_next_due(struct loop *loop)
{
	const u64 times[] = { loop->end_due,  loop->print_due, loop->accounts_due,
			      loop->beat_due, loop->save_due,  loop->release_due };
	u64 due = timers_next(&loop->timers);

	for (size_t i = 0; i < TL_COUNT_OF(times); i++)
		due = tl_least(due, times[i]);
	return due;
}

static void loop_wait(struct loop *loop)
{
	const int fds[SOURCE_COUNT] = {
		[SOURCE_SIGNALS] = signals_fd(),
		[SOURCE_LINK] = loop->run->link ? link_fd(loop->run->link) : -1,
		[SOURCE_INPUT] = loop->input.fd,
		[SOURCE_DAEMON] = daemon_fd(),
		[SOURCE_METRICS] = server_fd(),
		[SOURCE_VACANCIES] = tenancy_fd(),
	};
	u64 due = loop_next_due(loop);
	u64 left = due - tl_least(due, clock_monotonic_ns());
	struct timespec timeout = { (time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND) };

	for (int i = 0; i < SOURCE_COUNT; i++)
		loop->sources[i] = (struct pollfd){ .fd = fds[i], .events = POLLIN };
	ppoll(loop->sources, SOURCE_COUNT, &timeout, NULL);
}

static void signals_serve(struct loop *loop)
{
	int status;

	signals_acknowledge();
	if (signals_take_switch())
		output_switch();
	shell_reap();
	if (command_reap(loop->command, &status)) {
		run_exit(loop->run);
		/* Ctrl-C reaches the command too, which is no failure of its own. */
		if (!signals_stop_asked())
			command_judge(loop->command, status);
	}
}

static void request_serve(struct run *run, const struct link_request *request)
{
	const struct tl_script *script = run->script;
	const struct tl_report *first = NULL;
	struct tl_str value = request->value;

	for (u32 i = 0; i < script->report_count && !first; i++)
		if (script->reports[i].probe == request->probe)
			first = &script->reports[i];
	if (first)
		value = reports_run_file(run, first, value);
	output_flush();
	link_answer(run->link, request->id,
		    first && first->trigger == TL_TRIGGER_PROCFS_READ ? value : TL_STR(""));
}

static void link_serve(struct loop *loop, u64 now)
{
	struct run *run = loop->run;
	unsigned news = loop->sources[SOURCE_LINK].revents ? link_poll(run->link) : 0;
	struct link_request request;

	if (news & LINK_STOPPED) {
		run_exit(run);
		return;
	}
	if (news & LINK_DATA)
		events_merge(run);
	if (events_have_records(run->script) && (news & LINK_DATA || now >= loop->print_due)) {
		events_print(run);
		loop->print_due = now + run->options->latency_ms * NS_PER_MS;
	}
	while (news & LINK_REQUEST && !run_is_over(run) && link_request(run->link, &request))
		request_serve(run, &request);
}

static void accounts_serve(struct loop *loop, u64 now)
{
	loop->accounts_due = now + ACCOUNTING_NS;
	accounts_gather(loop->accounts);
	accounts_record(loop->accounts);
	output_flush();
	if (!daemon_is_alone())
		accounts_report(loop->accounts);
}

static u64 save_next_due(const struct save *save)
{
	return save->stores ? clock_monotonic_ns() + SAVING_NS : CLOCK_NEVER;
}

static void save_serve(struct loop *loop)
{
	struct run *run = loop->run;

	if (run->link)
		events_cut(run);
	if (!save_flush(&run->save))
		run_fail(run);
	loop->save_due = save_next_due(&run->save);
}

static void loop_turn(struct loop *loop)
{
	struct run *run = loop->run;
	u64 now;

	loop_wait(loop);
	now = clock_monotonic_ns();
	if (loop->sources[SOURCE_SIGNALS].revents)
		signals_serve(loop);
	if (loop->sources[SOURCE_DAEMON].revents)
		daemon_serve();
	vacancies_serve(run, loop->sources[SOURCE_VACANCIES].revents);
	if (run->link)
		link_serve(loop, now);
	if (loop->sources[SOURCE_INPUT].revents)
		input_read(run, &loop->input);
	loop->accounts->combined_ticks += timers_run(run, &loop->timers);
	if (loop->sources[SOURCE_METRICS].revents && !run_is_over(run))
		metrics_serve(loop->metrics, loop->accounts);
	if (now >= loop->save_due)
		save_serve(loop);
	if (now >= loop->release_due && !run_is_over(run))
		loop->release_due = release_tick(run);
	if (!run_is_over(run))
		release_frames(run);
	if (now >= loop->accounts_due)
		accounts_serve(loop, now);
	if (now >= loop->end_due)
		run_exit(run);
	output_flush();
	if (now >= loop->beat_due)
		loop->beat_due = heartbeat_beat(run->options, loop->started, now);
}

void loop_run(struct run *run, struct accounts *accounts, struct metrics *metrics,
	      struct command *command)
{
	struct loop loop = { .run = run,
			     .accounts = accounts,
			     .metrics = metrics,
			     .command = command,
			     .end_due = CLOCK_NEVER,
			     .print_due = CLOCK_NEVER };
	u64 now;

	if (!timers_start(run->script, &loop.timers)) {
		report_failure(run, TL_ERROR_MEMORY, TL_STR("out of memory"), 0);
		return;
	}
	loop.started = now = clock_monotonic_ns();
	loop.accounts_due = now + ACCOUNTING_NS;
	loop.beat_due = heartbeat_start(run->options, run->script, now);
	loop.save_due = save_next_due(&run->save);
	loop.release_due = release_start(run->script, now);
	if (run->options->time_limit)
		loop.end_due = now + run->options->time_limit * NS_PER_SECOND;
	if (run->link && events_have_records(run->script))
		loop.print_due = now;
	input_open(run->script, &loop.input);
	metrics_start(metrics);
	command_release(command);
	while (!run_is_over(run))
		loop_turn(&loop);
	metrics_close(metrics);
	message_erase_status();
	input_close(&loop.input);
	timers_stop(&loop.timers);
}
