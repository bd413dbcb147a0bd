#include "stapstat/watch/hook.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stapstat/lib/error.h"

static const char last_line[] = "finished";

/* A probe has to be about the same thing as /proc is. */
static int hook_check(const struct gauge *gauge, const struct subject *subject)
{
	if (subject->pid && !namespace_is_first("pid"))
		return error_set(ENOTSUP, "probes know the host's process numbers, not these");
	if (gauge->read == semaphores_read && !namespace_is_first("ipc"))
		return error_set(ENOTSUP, "probes know the host's semaphores, not these");
	if (gauge->controller && faccessat(subject->folder, gauge->controller, F_OK, 0))
		return error_set(ENOTSUP, "the group has no %s", gauge->controller);
	return 0;
}

int hook_start(const struct gauge *gauge, const struct subject *subject,
	       const struct threshold *threshold, struct script **script)
{
	g_autofree char *name = g_strconcat("watch/watch-", gauge->item->name, NULL);
	g_autofree char *line =
		g_strdup_printf("__watch_domain=%s __watch_id=%" PRId64 " __watch_item=%s "
				"__watch_threshold=%" PRId64 " __watch_percent=%d",
				domain_names[subject->domain], subject->id, gauge->item->name,
				threshold->amount, threshold->percent);
	g_auto(GStrv) globals = g_strsplit(line, " ", -1);
	int err = hook_check(gauge, subject);

	return err ? err : script_start(name, (const char *const *)globals, script);
}

/* Of a line from __watch_report(), in tapset/stapstat/resource_stapstat.stp. */
static void line_parse(char *line, struct stapstat_crossing *crossing)
{
	g_autofree char *name = NULL;

	*crossing = (struct stapstat_crossing){ 0 };
	crossing->time_ns = strtoll(line, &line, 10);
	crossing->value = strtoll(line, &line, 10);
	crossing->threshold = strtoll(line, &line, 10);
	crossing->limit = strtoll(line, &line, 10);
	crossing->part = strtoll(line, &line, 10);
	crossing->fd = strtol(line, &line, 10);
	crossing->pid = strtol(line, &line, 10);
	crossing->tid = strtol(line, &line, 10);
	name = g_strcompress(line + (*line == ' '));
	g_strlcpy(crossing->name, name, sizeof(crossing->name));
	if (crossing->limit < 0 || crossing->limit == NO_LIMIT)
		crossing->limit = -1;
}

int hook_read(struct script *script, bool wait, struct stapstat_crossing *crossing)
{
	char *line;
	int got = script_read_line(script, wait, &line);

	if (got <= 0 || !strcmp(line, last_line))
		return MIN(got, 0);
	line_parse(line, crossing);
	return 1;
}

int hook_finish(struct script *script)
{
	return script_send(script, "%s", last_line);
}
