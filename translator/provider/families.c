/* The families of probe points. A new one is a file and a row here. */
#include "translator/provider/provider.h"

#include <string.h>

extern const struct provider session_providers[];
extern const struct provider procfs_providers[];
extern const struct provider timer_providers[];
extern const struct provider trace_providers[];
extern const struct provider syscall_providers[];
extern const struct provider function_providers[];
extern const struct provider kernel_callee_providers[];
extern const struct provider statement_providers[];
extern const struct provider process_function_providers[];
extern const struct provider process_callee_providers[];
extern const struct provider process_statement_providers[];
extern const struct provider process_plt_providers[];
extern const struct provider process_event_providers[];
extern const struct provider mark_providers[];
extern const struct provider netfilter_providers[];
extern const struct provider perf_providers[];
extern const struct provider watchpoint_providers[];

const struct provider *const provider_families[] = {
	session_providers,
	procfs_providers,
	timer_providers,
	trace_providers,
	syscall_providers,
	function_providers,
	kernel_callee_providers,
	statement_providers,
	process_function_providers,
	process_callee_providers,
	process_statement_providers,
	process_plt_providers,
	process_event_providers,
	mark_providers,
	netfilter_providers,
	perf_providers,
	watchpoint_providers,
	NULL,
};

extern const struct alias_source syscall_aliases;

const struct alias_source *const alias_sources[] = { &syscall_aliases, NULL };

const char *point_refusal(const struct point *point)
{
	const char *first = point->components.items[0]->name;

	if (!strcmp(first, "lsm") || (!strcmp(first, "kernel") && point_find(point, "lsm")))
		return "Tapline has no LSM probes; kernel.function(\"security_NAME\") sees the same "
		       "hook";
	if (!strcmp(first, "java"))
		return "Tapline has no Java probes; the virtual machine's markers are in "
		       "process(\"libjvm.so\").mark(\"*\")";
	if (g_str_has_prefix(first, "python"))
		return "Tapline has no Python probes; at any other probe, python_function() and "
		       "ubacktrace() tell what Python is running";
	return NULL;
}
