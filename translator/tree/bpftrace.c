#include "translator/tree/bpftrace.h"

struct habit {
	const char *pattern; /* for the whole word */
	const char *ours;    /* may refer to the pattern's groups */
};

static const struct habit variables[] = {
	{ "comm", "execname()" },
	{ "pid|tid|uid|gid|cpu|jiffies", "\\0()" },
	{ "nsecs", "local_clock_ns()" },
	{ "kstack", "backtrace()" },
	{ "ustack", "ubacktrace()" },
	{ "curtask", "task_current()" },
	{ "cgroup", "cgroup_id()" },
	{ "func", "ppfunc()" },
	{ "retval", "$return" },
	{ "args", "$NAME for an argument; stap -L lists a probe's" },
	{ "arg[0-9]", "$NAME for an argument, or ulong_arg(1) for the first" },
	{ 0 },
};

static const struct habit functions[] = {
	{ "count", "@name[keys] = @count()" },
	{ "sum|min|max", "@name[keys] = @\\0(value)" },
	{ "avg|stats", "@name[keys] = @stat(value)" },
	{ "hist", "@name[keys] = @hist_log(value)" },
	{ "lhist", "@name[keys] = @hist_linear(value, low, high, step)" },
	{ "clear|zero", "'delete @name'" },
	{ "str", "user_string() or kernel_string()" },
	{ "ksym", "symname()" },
	{ "usym", "usymname()" },
	{ "kstack", "backtrace()" },
	{ "ustack", "ubacktrace()" },
	{ "nsecs", "local_clock_ns()" },
	{ "ntop", "format_ipaddr()" },
	{ "reg", "register()" },
	{ "strerror", "errno_str()" },
	{ "strcontains", "isinstr()" },
	{ 0 },
};

static const struct habit probes[] = {
	{ "BEGIN|begin", "probe begin" },
	{ "END|end", "probe end" },
	{ "(?:t|tracepoint):syscalls:sys_enter_(.+)", "probe syscall.\\1" },
	{ "(?:t|tracepoint):syscalls:sys_exit_(.+)", "probe syscall.\\1.return" },
	{ "(?:t|tracepoint|rt|rawtracepoint):(.+)", "probe kernel.trace(\"\\1\")" },
	{ "(?:k|kprobe|f|fentry|kfunc):(?:vmlinux:)?([^:]+)", "probe kernel.function(\"\\1\")" },
	{ "(?:k|kprobe|f|fentry|kfunc):(.+):(.+)", "probe module(\"\\1\").function(\"\\2\")" },
	{ "(?:kr|kretprobe|fr|fexit|kretfunc):(?:vmlinux:)?([^:]+)",
	  "probe kernel.function(\"\\1\").return" },
	{ "(?:kr|kretprobe|fr|fexit|kretfunc):(.+):(.+)",
	  "probe module(\"\\1\").function(\"\\2\").return" },
	{ "(?:u|uprobe):(.+?):(.+)", "probe process(\"\\1\").function(\"\\2\")" },
	{ "(?:ur|uretprobe):(.+?):(.+)", "probe process(\"\\1\").function(\"\\2\").return" },
	{ "(?:U|usdt):(.+?):(?:.+:)?(.+)", "probe process(\"\\1\").mark(\"\\2\")" },
	{ "(?:p|profile):hz:(.+)", "probe timer.profile.freq.hz(\\1)" },
	{ "(?:i|interval):(s|ms|us|hz):(.+)", "probe timer.\\1(\\2)" },
	{ 0 },
};

const char *bpftrace_hint(struct unit *u, enum bpftrace_word kind, const char *word)
{
	static const struct habit *const tables[] = { variables, functions, probes };

	for (const struct habit *habit = tables[kind]; habit->pattern; habit++) {
		g_autofree char *whole = g_strdup_printf("^(?:%s)$", habit->pattern);
		g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(regex, word, 0, &match)) {
			g_autofree char *ours =
				g_match_info_expand_references(match, habit->ours, NULL);

			return arena_printf(u->arena, "; write %s", ours);
		}
	}
	return NULL;
}
