/* The course of a run: load, begin, arm, loop, disarm, end, unload. */
#include "staprun/session/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "abi/task.h"
#include "core/bytes.h"
#include "staprun/background/daemon.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/link/link.h"
#include "staprun/metrics/metrics.h"
#include "staprun/output/display.h"
#include "staprun/output/exports.h"
#include "staprun/output/output.h"
#include "staprun/run/events.h"
#include "staprun/run/loss.h"
#include "staprun/run/postpone.h"
#include "staprun/run/report.h"
#include "staprun/run/resident.h"
#include "staprun/run/shell.h"
#include "staprun/run/timing.h"
#include "staprun/save/save.h"
#include "staprun/script/programs.h"
#include "staprun/script/settings.h"
#include "staprun/session/loop.h"
#include "staprun/session/vacancy.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/kernel/kallsyms.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/sweep.h"
#include "user/context.h"
#include "user/growth.h"

struct session session;

void session_exit(void)
{
	if (!session.exiting && session.link)
		link_stop(session.link);
	session.exiting = true;
}

void session_fail(void)
{
	session.failed = true;
	session_exit();
}

bool session_check(int result)
{
	if (result >= 0)
		return true;
	postponed_run();
	message_error("%s", link_error());
	session_fail();
	return false;
}

bool session_is_over(void)
{
	return session.exiting || signals_stop_asked() || output_error();
}

static bool script_prepare(void)
{
	const struct tl_script *script = session.script;
	int err = context_create(&session.context, script);

	if (err)
		return message_error(
			"cannot set up the script's globals: %s; raise -DMAXUSERMEMORY",
			strerror(-err));
	tl_target_pid = session.command.pid ?: (s64)session.options->target;
	session.merge = (struct tl_merge){
		.context = &session.context,
		.stores = script->stores,
		.store_count = script->store_count,
	};
	return settings_apply(&session.context, script, session.options->settings);
}

static bool module_load(const struct image *image)
{
	static struct tl_script configured;
	const struct options *options = session.options;

	if (!image->info.has_kernel_half)
		return true;
	session.link = link_load(image->bytes, image->size, options->rename ? session.name : NULL);
	if (!session.link)
		return message_error("%s", link_error());
	session.name = link_name(session.link);
	message_progress("loaded module %s", session.name);
	configured = *session.script;
	configured.limits = tl_limits;
	configured.limits.user_bytes = tl_least(tl_limits.user_bytes, growth_prospect());
	if (options->ring_bytes)
		configured.limits.ring_bytes = options->ring_bytes;
	signals_set_link(session.link);
	return session_check(link_start(session.link, &configured, session.plain_printers,
					(pid_t)tl_target_pid));
}

static bool filters_set(void)
{
	for (int i = 0; i < session.options->filter_count; i++)
		if (!session_check(link_filter(session.link, session.options->filters[i])))
			return false;
	return true;
}

static bool probes_arm(void)
{
	int skipped;

	if (session_is_over() || (session.link && !resident_publish()))
		return false;
	session.phase = PHASE_ARMED;
	if (!session.link)
		return true;
	if (session.script->tokens & 1u << TL_TOKEN_USER_SYMBOL)
		tracker_start();
	vacancies_follow();
	/* A flood of lines would fill the queue in the time that this takes. */
	if (session.plain_printers && session.script->tokens & 1u << TL_TOKEN_KERNEL_SYMBOL)
		kallsyms_refresh();
	programs_note(session.script, session.options->target);
	skipped = link_arm(session.link, signals_stopping());
	if (skipped > 0)
		message_warning("%d of the probes could not be armed, and will not fire", skipped);
	return session_check(skipped) && !signals_stop_asked();
}

static void probes_disarm(void)
{
	session_exit();
	signals_begin_ending();
	if (session.link)
		link_disarm(session.link);
	downloads_allow_wait(signals_stop_asked);
	downloads_wait();
	sweep_refresh();
	if (session.link && events_finish() && session.phase == PHASE_ARMED)
		resident_settle();
	output_resume();
	session.phase = PHASE_ENDING;
}

/* The aggregations of a tethered run are printed once for all hosts, from what each has saved. */
static unsigned display_kinds(void)
{
	return (session.options->tether ? 0 : DISPLAY_AGGREGATIONS) |
	       (session.failed ? 0 : DISPLAY_GLOBALS);
}

static void script_run(void)
{
	bool armed;

	downloads_allow_wait(signals_stop_asked);
	reports_run_all(TL_TRIGGER_BEGIN);
	downloads_allow_wait(NULL);
	armed = probes_arm();
	postponed_run();
	if (armed)
		message_progress("the probes are armed");
	if (!session.failed)
		daemon_detach();
	if (armed)
		loop_run();
	probes_disarm();
	reports_run_all(TL_TRIGGER_END);
	if (session.failed)
		reports_run_all(TL_TRIGGER_ERROR);
	display_unread(&session.context, session.script, display_kinds());
	report_conclude();
	timing_print();
	output_flush();
	tracker_stop();
	if (!exports_write(&session.context, session.script))
		session.failed = true;
	downloads_stop();
	loss_gather();
	loss_record();
	if (armed && !session.failed)
		silence_report();
}

static void module_unload(void)
{
	if (!session.link)
		return;
	signals_set_link(NULL);
	link_close(session.link, signals_stop_asked());
	session.link = NULL;
	message_progress("removed the module");
}

static bool outputs_open(const struct options *options)
{
	return metrics_open() && output_open(options) && exports_open(options) && save_open();
}

int session_run(const struct options *options, const struct image *image, const char *name)
{
	bool ok;

	session = (struct session){ .options = options, .script = image->script, .name = name };
	session.plain_printers = image->plain_printers;
	if ((!options->command ||
	     command_prepare(&session.command, options->command, options->as_caller)) &&
	    script_prepare() && outputs_open(options) && signals_catch(&session.context) &&
	    module_load(image) && filters_set())
		script_run();
	else
		session.failed = true;
	command_abandon(&session.command);
	module_unload();
	metrics_close();
	save_close();
	daemon_linger();
	output_close();
	ok = output_check() && !session.failed && !session.command_failed;
	loss_report();
	shell_finish();
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
