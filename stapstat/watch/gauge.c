#include "stapstat/watch/gauge.h"

#include <errno.h>
#include <string.h>

#include "stapstat/lib/error.h"

#define ITEM(variable, ...) static const struct item variable = { __VA_ARGS__ }

ITEM(cpu_time, "cpu-time", UNIT_NANOSECONDS, .rlimit = "Max cpu time");
ITEM(file_size, "file-size", UNIT_BYTES, .rlimit = "Max file size", .part = "inode");
ITEM(data_size, "data-size", UNIT_BYTES, .rlimit = "Max data size");
ITEM(stack_size, "stack-size", UNIT_BYTES, .rlimit = "Max stack size", .part = "thread");
ITEM(core_size, "core-size", UNIT_BYTES, .rlimit = "Max core file size");
ITEM(open_files, "open-files", UNIT_COUNT, .rlimit = "Max open files");
ITEM(address_space, "address-space", UNIT_BYTES, .rlimit = "Max address space");
ITEM(locked_memory, "locked-memory", UNIT_BYTES, .rlimit = "Max locked memory");
ITEM(resident_memory, "resident-memory", UNIT_BYTES, .rlimit = "Max resident set");
ITEM(physical_memory, "physical-memory", .unit = UNIT_BYTES);
ITEM(children, "children", UNIT_COUNT, .rlimit = "Max processes");
ITEM(threads, "threads", UNIT_COUNT, .rlimit = "Max processes");
ITEM(system_calls, "system-calls", UNIT_COUNT, .needs_hook = true);
ITEM(timers, "timers", UNIT_COUNT, .rlimit = "Max pending signals");
ITEM(pending_signals, "pending-signals", UNIT_COUNT, .rlimit = "Max pending signals");
ITEM(send_queue, "send-queue", UNIT_BYTES, .part = "socket");
ITEM(sync_objects, "sync-objects", .unit = UNIT_COUNT);

#define HOOKED(item, domain, ...)                                   \
	{                                                           \
		&(item), DOMAIN_##domain, true, .read = __VA_ARGS__ \
	}
#define POLLED(item, domain, ...)                                    \
	{                                                            \
		&(item), DOMAIN_##domain, false, .read = __VA_ARGS__ \
	}

/* An item's rows are together. tapset/process/resource.stp has a probe for each that is hooked. */
static const struct gauge gauges[] = {
	POLLED(cpu_time, SYSTEM, system_time_read),
	POLLED(cpu_time, CGROUP, group_time_read),
	HOOKED(cpu_time, PROCESS, process_time_read),
	HOOKED(cpu_time, THREAD, thread_time_read),
	HOOKED(file_size, PROCESS, file_sizes_read),
	HOOKED(data_size, PROCESS, status_read, .fields = "VmData"),
	HOOKED(stack_size, PROCESS, stacks_read),
	HOOKED(stack_size, THREAD, stacks_read),
	HOOKED(core_size, PROCESS, status_read, .fields = "RssAnon RssShmem VmSwap"),
	POLLED(open_files, SYSTEM, system_files_read),
	HOOKED(open_files, PROCESS, descriptors_read),
	HOOKED(address_space, PROCESS, status_read, .fields = "VmSize"),
	HOOKED(locked_memory, PROCESS, status_read, .fields = "VmLck"),
	HOOKED(resident_memory, PROCESS, status_read, .fields = "VmRSS"),
	HOOKED(physical_memory, SYSTEM, system_memory_read),
	HOOKED(physical_memory, CGROUP, group_memory_read, .controller = "memory.current"),
	POLLED(children, SYSTEM, system_processes_read),
	POLLED(children, CGROUP, group_processes_read),
	HOOKED(children, PROCESS, children_read),
	HOOKED(threads, SYSTEM, system_threads_read),
	HOOKED(threads, CGROUP, group_threads_read, .controller = "pids.current"),
	HOOKED(threads, PROCESS, status_read, .fields = "Threads"),
	HOOKED(system_calls, PROCESS, calls_read),
	HOOKED(system_calls, THREAD, calls_read),
	HOOKED(timers, PROCESS, timers_read),
	HOOKED(pending_signals, PROCESS, signals_read),
	HOOKED(send_queue, PROCESS, send_queues_read),
	HOOKED(sync_objects, SYSTEM, semaphores_read),
};

const struct gauge *gauge_find(const char *item, enum domain domain)
{
	g_autofree char *name = g_strdelimit(g_strdup(item), "_", '-');
	g_autoptr(GString) items = g_string_new(NULL);
	g_autoptr(GString) domains = g_string_new(NULL);

	for (const struct gauge *gauge = gauges; gauge < gauges + G_N_ELEMENTS(gauges); gauge++) {
		bool is_named = !strcmp(gauge->item->name, name);

		if (is_named && gauge->domain == domain)
			return gauge;
		if (is_named)
			g_string_append_printf(domains, "%s%s", domains->len ? ", " : "",
					       domain_names[gauge->domain]);
		if (gauge->domain == domain)
			g_string_append_printf(items, "%s%s", items->len ? ", " : "",
					       gauge->item->name);
	}
	if (domains->len)
		error_set(EINVAL, "%s belongs to the domain%s %s; the items of %s are %s", name,
			  strchr(domains->str, ',') ? "s" : "", domains->str, domain_names[domain],
			  items->str);
	else
		error_set(EINVAL, "there is no item '%s'; the items of %s are %s", item,
			  domain_names[domain], items->str);
	return NULL;
}

static int64_t rlimit_read(const struct item *item, const struct subject *subject)
{
	int64_t limit;

	if (!item->rlimit || !subject->pid)
		return NO_LIMIT;
	limit = file_number(subject->folder, "limits", item->rlimit);
	if (limit < 0 || item->unit != UNIT_NANOSECONDS)
		return limit;
	return limit > NO_LIMIT / NS_PER_SECOND ? NO_LIMIT : limit * NS_PER_SECOND;
}

int sample_take(struct sample *sample, const struct gauge *gauge, const struct subject *subject)
{
	int err;

	*sample = (struct sample){ gauge, subject, rlimit_read(gauge->item, subject),
				   g_array_new(false, false, sizeof(struct reading)) };
	err = gauge->read(sample);
	if (err && gauge->controller && err == -ENOENT)
		return error_set(ENOENT,
				 "%s has no %s; enable that controller in its parent's "
				 "cgroup.subtree_control, or watch the system",
				 subject->title, gauge->controller);
	if (err == -ENODATA)
		return error_set(ENODATA, "%s has no %s", subject->title, gauge->item->name);
	if (err)
		return error_set(-err, "cannot read %s of %s: %s%s", gauge->item->name,
				 subject->title, g_strerror(-err),
				 err == -EACCES || err == -EPERM
					 ? "; that is for root, or whoever may debug it"
					 : "");
	return 0;
}

void sample_clear(struct sample *sample)
{
	g_clear_pointer(&sample->readings, g_array_unref);
}

int reading_add_part(struct sample *sample, int64_t part, int fd, int64_t value)
{
	struct reading reading = { part, value, sample->limit, fd, 0 };

	if (value < 0 || sample->limit < 0)
		return value < 0 ? value : sample->limit;
	g_array_append_val(sample->readings, reading);
	return 0;
}

int reading_add(struct sample *sample, int64_t value)
{
	return reading_add_part(sample, 0, -1, value);
}
