#include "driver/flags.h"
#include "translator/os/files.h"
#include "translator/setup/setup.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(struct options, member)
#define MEMBER(type, flag, options) G_STRUCT_MEMBER(type, options, (flag)->datum)

bool usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	fprintf(stderr, "stap: error: %s\n", text);
	return false;
}

static bool value_refuse(const struct flag *flag, const char *value, const char *wanted)
{
	if (flag->letter)
		return usage_error("-%c takes %s, not '%s'", flag->letter, wanted, value);
	return usage_error("--%s takes %s, not '%s'", flag->name, wanted, value);
}

static bool set_true(const struct flag *flag, const char *value G_GNUC_UNUSED,
		     struct options *options)
{
	MEMBER(bool, flag, options) = true;
	return true;
}

static bool set_text(const struct flag *flag, const char *value, struct options *options)
{
	MEMBER(const char *, flag, options) = value ? value : "";
	return true;
}

static bool set_once(const struct flag *flag, const char *value, struct options *options)
{
	if (MEMBER(const char *, flag, options))
		return usage_error("-%c can be given only once%s", flag->letter, flag->text);
	return set_text(flag, value, options);
}

static bool set_count(const struct flag *flag, const char *value, struct options *options)
{
	guint64 count;

	if (!g_ascii_string_to_unsigned(value, 10, 1, INT_MAX, &count, NULL))
		return value_refuse(flag, value, flag->text);
	MEMBER(int, flag, options) = (int)count;
	return true;
}

/* Wrappers give 0 for no process. */
static bool set_target(const struct flag *flag, const char *value, struct options *options)
{
	options->target_pid = 0;
	return !strcmp(value, "0") || set_count(flag, value, options);
}

static bool set_task(const struct flag *flag, const char *value, struct options *options)
{
	bool answers = options->task == TASK_HELP || options->task == TASK_VERSION;

	if (options->task != TASK_TRANSLATE && !answers && flag->datum > TASK_VERSION)
		return usage_error(
			"give only one of -l, -L, --check, --merge and the --dump options");
	if (!answers)
		options->task = flag->datum;
	options->listed_point = value;
	return true;
}

static bool append(const struct flag *flag, const char *value, struct options *options)
{
	g_ptr_array_add(MEMBER(GPtrArray *, flag, options), g_strdup(value));
	return true;
}

static bool append_define(const struct flag *flag, const char *value, struct options *options)
{
	size_t length = strspn(value, NAME_CHARACTERS);

	if (!length || g_ascii_isdigit(*value) || (value[length] && value[length] != '=') ||
	    strpbrk(value, "\r\n"))
		return value_refuse(flag, value, "NAME or NAME=VALUE");
	return append(flag, value, options);
}

static bool append_assignment(const struct flag *flag, const char *value, struct options *options)
{
	size_t length = strspn(value, NAME_CHARACTERS "$");

	if (!length || value[length] != '=')
		return value_refuse(flag, value, "NAME=VALUE");
	return append(flag, value, options);
}

static bool append_remote(const struct flag *flag, const char *value, struct options *options)
{
	if (!g_regex_match_simple("^(?!-|direct:|unix:)(ssh://)?[^/\\s]+/?$", value, G_REGEX_RAW,
				  0))
		return value_refuse(flag, value, "[USER@]HOST or ssh://[USER@]HOST[:PORT]");
	return append(flag, value, options);
}

/* tapset/process/namespace.stp looks the process up when the run begins. */
static bool set_namespaces(const struct flag *flag, const char *value, struct options *options)
{
	guint64 pid;

	if (!g_ascii_string_to_unsigned(value, 10, 1, INT_MAX, &pid, NULL))
		return value_refuse(flag, value, "a process number");
	g_ptr_array_add(options->assignments, g_strdup_printf("__target_namespaces=%d", (int)pid));
	return true;
}

static bool set_pass(const struct flag *flag, const char *value, struct options *options)
{
	if (*value < '1' || *value > '0' + PASS_COUNT || value[1])
		return value_refuse(flag, value, "a pass from 1 to 5");
	options->last_pass = *value - '0';
	return true;
}

/* -v is --vp 11111. */
static bool add_verbosity(const struct flag *flag, const char *value, struct options *options)
{
	const char *digits = value ? value : "11111";

	if (!g_regex_match_simple("^[0-9]{1,5}$", digits, 0, 0))
		return value_refuse(flag, digits, "a digit for each of the five passes");
	for (int i = 0; digits[i]; i++)
		options->pass_verbosity[i] += digits[i] - '0';
	return true;
}

static bool set_color(const struct flag *flag, const char *value, struct options *options)
{
	static const char *const names[] = { "auto", "never", "always" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!strcmp(value ? value : "always", names[i])) {
			options->color = i;
			return true;
		}
	}
	return value_refuse(flag, value, "'auto', 'never' or 'always'");
}

static bool set_compatible(const struct flag *flag, const char *value, struct options *options)
{
	if (!g_regex_match_simple("^[0-9]+(\\.[0-9]+)*$", value, 0, 0) ||
	    strverscmp(value, LANGUAGE_VERSION) > 0)
		return value_refuse(flag, value, "a version up to " LANGUAGE_VERSION);
	return set_text(flag, value, options);
}

static bool set_rotation(const struct flag *flag, const char *value, struct options *options)
{
	if (!g_regex_match_simple("^[1-9][0-9]*(,[0-9]+)?$", value, 0, 0))
		return value_refuse(flag, value, "MEGABYTES or MEGABYTES,FILES");
	return set_text(flag, value, options);
}

static bool ignore(const struct flag *flag G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
		   struct options *options G_GNUC_UNUSED)
{
	return true;
}

static bool refuse(const struct flag *flag, const char *value G_GNUC_UNUSED,
		   struct options *options G_GNUC_UNUSED)
{
	if (flag->name)
		return usage_error("--%s is not supported: %s", flag->name, flag->text);
	return usage_error("-%c is not supported: %s", flag->letter, flag->text);
}

/* For an option with several values, of which ours is the only one that we can honour. */
static bool accept_only(const struct flag *flag, const char *value,
			struct options *options G_GNUC_UNUSED)
{
	if (!value || !strcmp(value, flag->text))
		return true;
	return usage_error("--%s=%s is not supported; only '%s' is", flag->name, value, flag->text);
}

static bool set_arch(const struct flag *flag, const char *value, struct options *options)
{
	g_autoptr(GString) known = g_string_new(NULL);

	if (arch_find(value))
		return set_text(flag, value, options);
	for (const struct arch *const *arch = architectures; *arch; arch++)
		g_string_append_printf(known, "%s'%s'", known->len ? " or " : "", (*arch)->name);
	return usage_error("-%c %s is not supported; only %s is", flag->letter, value, known->str);
}

static const char only_modules[] = "scripts run as kernel modules";
static const char no_servers[] = "build with -p4 -r RELEASE, and run the module with staprun";
static const char use_ulimit[] = "use the shell's ulimit";

/* clang-format off */
const struct flag flags[] = {
	{ 'e', NULL, "SCRIPT", "take the script from here, not from a file",
	  set_once, AT(script_text), "; add more scripts with -E" },
	{ 'E', NULL, "SCRIPT", "run this script as well", append, AT(extra_scripts), NULL },
	{ 0, "example", NULL, "run an installed tool by its name; with no name, list them",
	  set_true, AT(example), NULL },
	{ 'c', NULL, "COMMAND", "run COMMAND as target(), and end when it does",
	  set_once, AT(command), "" },
	{ 0, "as-caller", NULL, "under sudo, run COMMAND as the user who called sudo",
	  set_true, AT(as_caller), NULL },
	{ 'x', NULL, "PID", "make PID the target()", set_target, AT(target_pid), "a process id" },
	{ 0, "cgroup", "PATH", "limit in_target() to this control group and those below it",
	  set_text, AT(cgroup), NULL },
	{ 0, "container", "NAME", "limit in_target() to the container with this name or id",
	  set_text, AT(container), NULL },
	{ 'T', NULL, "SECONDS", "end after this long",
	  set_count, AT(time_limit), "a number of seconds" },
	{ 'o', NULL, "FILE", "write to FILE, which may hold strftime(3) conversions",
	  set_text, AT(output_path), NULL },
	{ 'S', NULL, "MB[,N]", "start a new file every MB megabytes, and keep the last N",
	  set_rotation, AT(rotation), NULL },
	{ 0, "format", "FORM", "write as text, json, csv or folded stacks",
	  set_text, AT(format), NULL },
	{ 0, "flamegraph", "FILE", "at the end, draw the tables of stacks in this SVG file",
	  set_text, AT(flamegraph), NULL },
	{ 0, "pprof", "FILE", "at the end, write the tables of stacks as a pprof profile",
	  set_text, AT(pprof), NULL },
	{ 0, "timeline", "FILE", "write spans, instants and counters to FILE, for Perfetto",
	  set_text, AT(timeline), NULL },
	{ 0, "metrics", "ADDRESS", "serve the aggregations to Prometheus, at [HOST:]PORT",
	  set_text, AT(metrics), NULL },
	{ 0, "metrics-series", "N", "serve at most N series",
	  set_count, AT(metrics_series), "a number of series" },
	{ 0, "save", "FILE", "keep the run's partial results in FILE", set_text, AT(save), NULL },
	{ 0, "merge", NULL, "print the combined tables of the saved runs that follow",
	  set_task, TASK_MERGE, NULL },
	{ 0, "filter", "FILTER", "take only the events that pass, as in 'EVENT.FIELD == 1'",
	  append, AT(filters), NULL },
	{ 'F', NULL, NULL, "leave the script running in the background",
	  set_true, AT(background), NULL },
	{ 's', NULL, "MB", "give each CPU an output buffer of MB megabytes",
	  set_count, AT(buffer_megabytes), "a number of megabytes" },
	{ 'G', NULL, "NAME=VALUE", "set a global", append_assignment, AT(assignments), NULL },
	{ 0, "target-namespaces", "PID", "give the ns_*() functions that process's view",
	  set_namespaces, 0, NULL },
	{ 'D', NULL, "NAME[=VALUE]", "set a limit, or a macro for embedded C",
	  append_define, AT(defines), NULL },
	{ 'I', NULL, "DIR", "look for libraries in DIR too", append, AT(include_dirs), NULL },
	{ 'g', NULL, NULL, "guru mode: allow embedded C and writes to traced memory",
	  set_true, AT(guru), NULL },
	{ 'l', NULL, "POINT", "list the probe points that match", set_task, TASK_LIST, NULL },
	{ 'L', NULL, "POINT", "list them with their variables",
	  set_task, TASK_LIST_VARIABLES, NULL },
	{ 'p', NULL, "PASS", "stop after 1 parse, 2 resolve, 3 translate, 4 build or 5 run",
	  set_pass, 0, NULL },
	{ 'r', NULL, "RELEASE", "build for this kernel, or for the one in /DIR",
	  set_text, AT(release), NULL },
	{ 'm', NULL, "NAME", "name the module, and write it to NAME.ko",
	  set_text, AT(module_name), NULL },
	{ 'k', NULL, NULL, "keep the directory that the module is built in",
	  set_true, AT(keep_temporaries), NULL },
	{ 'u', NULL, NULL, "keep code that has no effect", set_true, AT(unoptimized), NULL },
	{ 't', NULL, NULL, "report how often and how long each probe ran",
	  set_true, AT(timing), NULL },
	{ 'w', NULL, NULL, "hide warnings", set_true, AT(no_warnings), NULL },
	{ 'W', NULL, NULL, "treat warnings as errors", set_true, AT(warnings_are_errors), NULL },
	{ 'v', "verbose", NULL, "say what is being done; repeat for more", add_verbosity, 0, NULL },
	{ 'V', "version", NULL, "print the version", set_task, TASK_VERSION, NULL },
	{ 'h', "help", NULL, "print this", set_task, TASK_HELP, NULL },
	{ 0, "vm", NULL, "run in a throwaway QEMU guest", set_true, AT(vm), NULL },
	{ 0, "vm-cpus", "N", "give the guest N CPUs", set_count, AT(vm_cpus), "a number of CPUs" },
	{ 0, "vm-memory", "MB", "give the guest MB megabytes",
	  set_count, AT(vm_megabytes), "a number of megabytes" },
	{ 0, "remote", "HOST", "run there through ssh; repeat for more, and merge them",
	  append_remote, AT(remotes), NULL },
	{ 0, "remote-prefix", NULL, "start each line with its host's number",
	  set_true, AT(remote_prefix), NULL },
	{ 0, "remote-timeout", "SECONDS", "give up on a host that is silent for this long",
	  set_count, AT(remote_timeout), "a number of seconds" },
	{ 0, "explain", NULL, "print where each handler runs and each global lives",
	  set_true, AT(explain), NULL },
	{ 0, "dump-ir", NULL, "print the intermediate code of both halves", set_true, AT(dump_ir), NULL },
	{ 0, "in-kernel", NULL, "keep ordinary globals in the kernel",
	  set_true, AT(in_kernel), NULL },
	{ 0, "strict", NULL, "end the run when a handler reads a bad address",
	  set_true, AT(strict), NULL },
	{ 0, "skip-badvars", NULL, "read a missing $variable as 0",
	  set_true, AT(skip_badvars), NULL },
	{ 0, "suppress-handler-errors", NULL, "go on after a handler's error",
	  set_true, AT(suppress_handler_errors), NULL },
	{ 0, "suppress-time-limits", NULL, "let handlers run for any time; needs -g",
	  set_true, AT(suppress_time_limits), NULL },
	{ 0, "no-global-var-display", NULL, "do not print unread globals at exit",
	  set_true, AT(no_global_display), NULL },
	{ 0, "compatible", "VERSION", "make this the script's systemtap_v",
	  set_compatible, AT(compatible), NULL },
	{ 0, "sysroot", "DIR", "find the kernel and the traced programs under DIR",
	  set_text, AT(sysroot), NULL },
	{ 0, "kbuild", NULL, "build with the kernel's own makefiles",
	  set_true, AT(force_kbuild), NULL },
	{ 0, "sign-module", "[KEY]", "sign the module, with an enrolled key or this one",
	  set_text, AT(sign_module), NULL },
	{ 0, "check", NULL, "say whether this machine can build and load modules",
	  set_task, TASK_CHECK, NULL },
	{ 0, "dump-functions", NULL, "list the library's functions",
	  set_task, TASK_DUMP_FUNCTIONS, NULL },
	{ 0, "dump-probe-aliases", NULL, "list the library's aliases",
	  set_task, TASK_DUMP_ALIASES, NULL },
	{ 0, "dump-probe-types", NULL, "list the kinds of probe point",
	  set_task, TASK_DUMP_TYPES, NULL },
	{ 0, "vp", "DIGITS", "add to the verbosity of each pass", add_verbosity, 0, NULL },
	{ 0, "color", "[WHEN]", "colour messages: auto, never or always", set_color, 0, NULL },
	{ 0, "colour", "[WHEN]", NULL, set_color, 0, NULL },

	/* SystemTap's, which ask for what we do anyway or have no need for. */
	{ 'd', NULL, "MODULE", NULL, ignore, 0, NULL },
	{ 'B', NULL, "NAME=VALUE", NULL, ignore, 0, NULL },
	{ 'P', NULL, NULL, NULL, ignore, 0, NULL },
	{ 0, "ldd", NULL, NULL, ignore, 0, NULL },
	{ 0, "all-modules", NULL, NULL, ignore, 0, NULL },
	{ 0, "prologue-searching", "[WHEN]", NULL, ignore, 0, NULL },
	{ 0, "check-version", NULL, NULL, ignore, 0, NULL },
	{ 0, "disable-cache", NULL, NULL, ignore, 0, NULL },
	{ 0, "poison-cache", NULL, NULL, ignore, 0, NULL },
	{ 0, "download-debuginfo", "[WHEN]", NULL, ignore, 0, NULL },
	{ 0, "save-uprobes", NULL, NULL, ignore, 0, NULL },
	{ 'a', NULL, "ARCH", NULL, set_arch, AT(arch), NULL },
	{ 0, "runtime", "MODE", NULL, accept_only, 0, "kernel" },
	{ 0, "privilege", "[LEVEL]", NULL, accept_only, 0, "stapdev" },

	/* SystemTap's, which we cannot honour. */
	{ 'b', NULL, NULL, NULL, refuse, 0, "staprun merges the output of all CPUs; use -o" },
	{ 'i', "interactive", NULL, NULL, refuse, 0, "give a script in a file, or with -e" },
	{ 'R', NULL, "DIR", NULL, refuse, 0, "stap uses the runtime that it was installed with" },
	{ 0, "bpf", NULL, NULL, refuse, 0, only_modules },
	{ 0, "dyninst", NULL, NULL, refuse, 0, only_modules },
	{ 0, "unprivileged", NULL, NULL, refuse, 0, "without root, use --vm" },
	{ 0, "monitor", "[N]", NULL, refuse, 0, "-t reports on each probe at exit" },
	{ 0, "modinfo", "NAME=VALUE", NULL, refuse, 0, "use MODULE_INFO() in embedded C" },
	{ 0, "sysenv", "NAME=VALUE", NULL, refuse, 0, "name programs by their whole paths" },
	{ 0, "use-server", "[HOST]", NULL, refuse, 0, no_servers },
	{ 0, "use-server-on-error", "[WHEN]", NULL, refuse, 0, no_servers },
	{ 0, "list-servers", "[WHICH]", NULL, refuse, 0, no_servers },
	{ 0, "trust-servers", "[HOW]", NULL, refuse, 0, no_servers },
	{ 0, "clean-cache", NULL, NULL, refuse, 0, "the cache keeps itself to TAPLINE_CACHE_MB" },
	{ 0, "rlimit-as", "N", NULL, refuse, 0, use_ulimit },
	{ 0, "rlimit-cpu", "N", NULL, refuse, 0, use_ulimit },
	{ 0, "rlimit-fsize", "N", NULL, refuse, 0, use_ulimit },
	{ 0, "rlimit-nproc", "N", NULL, refuse, 0, use_ulimit },
	{ 0, "rlimit-stack", "N", NULL, refuse, 0, use_ulimit },
	{ 0 },
};
/* clang-format on */
