#include "staprun/session/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi/task.h"
#include "core/bytes.h"
#include "staprun/background/daemon.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/container/container.h"
#include "staprun/container/group.h"
#include "staprun/metrics/metrics.h"
#include "staprun/output/display.h"
#include "staprun/output/exports.h"
#include "staprun/output/output.h"
#include "staprun/output/timeline.h"
#include "staprun/run/accounts.h"
#include "staprun/run/events.h"
#include "staprun/run/hold.h"
#include "staprun/run/postpone.h"
#include "staprun/run/report.h"
#include "staprun/run/resident.h"
#include "staprun/run/shell.h"
#include "staprun/run/timing.h"
#include "staprun/script/programs.h"
#include "staprun/script/settings.h"
#include "staprun/session/loop.h"
#include "staprun/session/vacancy.h"
#include "staprun/symbols/advice.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/kernel/kallsyms.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/stack.h"
#include "staprun/symbols/sweep.h"
#include "user/context.h"
#include "user/growth.h"

struct session {
	struct run run;
	struct accounts accounts;
	struct metrics metrics;
	struct command command;
};

static bool group_select(struct run *run)
{
	const struct options *options = run->options;
	struct selection *selection = &run->selection;

	if (!options->cgroup && !options->container)
		return true;
	if (!run->script->calls_in_target)
		return message_error(
			"this script would ignore --%s, since it never calls "
			"in_target(); start its handlers with 'if (!in_target()) next'",
			options->cgroup ? "cgroup" : "container");
	selection->group =
		options->cgroup ? group_open(options->cgroup) : container_open(options->container);
	if (options->container && selection->group >= 0)
		selection->root = group_process(selection->group);
	return selection->group >= 0;
}

static bool script_prepare(struct run *run, pid_t command)
{
	const struct tl_script *script = run->script;
	int err = context_create(&run->context, script);

	if (err)
		return message_error(
			"cannot set up the script's globals: %s; raise -DMAXUSERMEMORY",
			strerror(-err));
	tl_target_pid = run->selection.target = command ?: (pid_t)run->options->target;
	run->selection.root = (pid_t)run->options->target ?: run->selection.root ?: command;
	run->merge = (struct tl_merge){
		.context = &run->context,
		.stores = script->stores,
		.store_count = script->store_count,
		.hold = script->tokens & 1u << TL_TOKEN_USER_SYMBOL ? hold_offer : NULL,
	};
	return settings_apply(&run->context, script, run->options->settings);
}

static void module_stop(void *link)
{
	link_stop(link);
}

static bool module_load(struct run *run, const struct image *image)
{
	static struct tl_script configured;
	const struct options *options = run->options;

	if (!image->info.has_kernel_half)
		return true;
	run->link = link_load(image->bytes, image->size, options->rename ? run->name : NULL);
	if (!run->link)
		return message_error("%s", link_error());
	run->name = link_name(run->link);
	message_progress("loaded module %s", run->name);
	configured = *run->script;
	configured.limits = tl_limits;
	configured.limits.user_bytes = tl_least(tl_limits.user_bytes, growth_prospect());
	if (options->ring_bytes)
		configured.limits.ring_bytes = options->ring_bytes;
	signals_set_stopper(module_stop, run->link);
	return run_check(run, link_start(run->link, &configured, run->selection));
}

static bool filters_set(struct run *run)
{
	for (int i = 0; i < run->options->filter_count; i++)
		if (!run_check(run, link_filter(run->link, run->options->filters[i])))
			return false;
	return true;
}

static struct link *listener;

static void interpreter_announce(const struct tl_interpreter *interpreter)
{
	if (link_add_interpreter(listener, interpreter))
		quota_lose(SHORTAGE_RECORDS);
}

static void processes_follow(const struct run *run)
{
	listener = run->link;
	if (run->script->tokens & (1u << TL_TOKEN_USER_SNAPSHOT | TL_NAMES_PYTHON))
		spaces_announce = interpreter_announce;
	if (run->script->tokens & TL_NAMES_PYTHON)
		advice_watch_all();
	tracker_start();
}

static bool probes_arm(struct run *run)
{
	int skipped;

	if (run_is_over(run) || (run->link && !resident_publish(run)))
		return false;
	run->phase = PHASE_ARMED;
	if (!run->link)
		return true;
	if (run->script->tokens & 1u << TL_TOKEN_USER_SYMBOL)
		processes_follow(run);
	vacancies_follow(run->script);
	/* A flood of lines would fill the queue in the time that this takes. */
	if (run->script->has_plain_printers && run->script->tokens & 1u << TL_TOKEN_KERNEL_SYMBOL)
		kallsyms_refresh();
	/* The command of -c has our own root, and may end first. */
	programs_note(run->script, run->options->command ? 0 : run->selection.root);
	skipped = link_arm(run->link, signals_stopping());
	if (skipped > 0)
		message_warning("%d of the probes could not be armed, and will not fire", skipped);
	return run_check(run, skipped) && !signals_stop_asked();
}

static void probes_disarm(struct run *run)
{
	run_exit(run);
	signals_begin_ending();
	if (run->link)
		link_disarm(run->link);
	downloads_allow_wait(signals_stop_asked);
	downloads_wait();
	sweep_refresh();
	if (run->link && events_finish(run) && run->phase == PHASE_ARMED)
		resident_settle(run);
	output_resume();
	run->phase = PHASE_ENDING;
}

/* The aggregations of a tethered run are printed once for all hosts, from what each has saved. */
static unsigned display_kinds(const struct run *run)
{
	return (run->options->tether ? 0 : DISPLAY_AGGREGATIONS) |
	       (run->failed ? 0 : DISPLAY_GLOBALS);
}

static void script_run(struct session *s)
{
	struct run *run = &s->run;
	bool armed;

	downloads_allow_wait(signals_stop_asked);
	reports_run_all(run, TL_TRIGGER_BEGIN);
	downloads_allow_wait(NULL);
	armed = probes_arm(run);
	postponed_run(run);
	if (armed)
		message_progress("the probes are armed");
	if (!run->failed && !daemon_detach())
		run_exit(run);
	if (armed)
		loop_run(run, &s->accounts, &s->metrics, &s->command);
	probes_disarm(run);
	reports_run_all(run, TL_TRIGGER_END);
	if (run->failed)
		reports_run_all(run, TL_TRIGGER_ERROR);
	display_unread(&run->context, run->script, display_kinds(run));
	report_conclude(run);
	timing_print(run);
	output_flush();
	advice_give_all();
	tracker_stop();
	if (!exports_write(&run->context, run->script))
		run->failed = true;
	downloads_stop();
	accounts_gather(&s->accounts);
	accounts_record(&s->accounts);
	if (armed && !run->failed)
		accounts_report_silence(&s->accounts);
}

static void module_unload(struct run *run)
{
	if (!run->link)
		return;
	signals_set_stopper(NULL, NULL);
	link_close(run->link, signals_stop_asked());
	run->link = NULL;
	message_progress("removed the module");
}

/* A terminal gets a table of functions, and one may be attached to a recorded run later. */
static void frames_prepare(const struct options *options, const struct tl_script *script)
{
	bool is_wanted = options->flamegraph || options->pprof || options->save ||
			 options->format == FORMAT_FOLDED || output_is_terminal() ||
			 output_is_recorded();

	for (u32 id = 0; is_wanted && id < script->store_count; id++)
		if (global_may_have_stacks(script->stores[id]->global))
			catalog_open();
}

static bool session_open(struct session *s, const struct image *image)
{
	struct run *run = &s->run;
	const struct options *options = run->options;

	if (!group_select(run))
		return false;
	if (options->command && !command_prepare(&s->command, options->command, options->as_caller))
		return false;
	return script_prepare(run, s->command.pid) && metrics_open(&s->metrics, run) &&
	       output_open(options) && exports_open(options) && timeline_open(options->timeline) &&
	       save_open(&run->save, options, &run->context, run->script) &&
	       signals_catch(&run->context) && module_load(run, image) && filters_set(run);
}

static bool session_close(struct session *s)
{
	bool ok;

	command_abandon(&s->command);
	module_unload(&s->run);
	if (s->run.selection.group >= 0)
		close(s->run.selection.group);
	metrics_close(&s->metrics);
	ok = save_close(&s->run.save);
	ok = timeline_close() && ok;
	daemon_linger();
	output_close();
	ok = output_check() && ok && !s->run.failed && !s->command.failed;
	accounts_report(&s->accounts);
	shell_finish();
	return ok;
}

int session_run(const struct options *options, const struct image *image, const char *name)
{
	/* A signal's handler may write to the context for as long as the process lasts. */
	static struct session s;

	s.run = (struct run){ .options = options, .script = image->script, .name = name };
	s.accounts.run = &s.run;
	s.run.selection.group = -1;
	if (session_open(&s, image)) {
		frames_prepare(options, image->script);
		script_run(&s);
	} else {
		s.run.failed = true;
	}
	return session_close(&s) ? EXIT_SUCCESS : EXIT_FAILURE;
}
