/* What the command line asked for. */
#ifndef TRANSLATOR_BASE_OPTIONS_H
#define TRANSLATOR_BASE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* The release of SystemTap whose language this is. */
#define LANGUAGE_VERSION "5.6"
#define PASS_COUNT 5

enum task {
	TASK_TRANSLATE,
	TASK_HELP, /* these two win over any other */
	TASK_VERSION,
	TASK_CHECK,
	TASK_LIST_EXAMPLES,
	TASK_MERGE, /* the arguments are saved runs */
	TASK_LIST,
	TASK_LIST_VARIABLES,
	TASK_DUMP_FUNCTIONS,
	TASK_DUMP_ALIASES,
	TASK_DUMP_TYPES,
};

enum color {
	COLOR_AUTO,
	COLOR_NEVER,
	COLOR_ALWAYS,
};

/* Lists are arrays of strings, and never NULL. */
struct options {
	enum task task;
	const char *listed_point; /* -l, -L */
	const char *script_path;  /* a file, or "-" */
	const char *script_text;  /* -e */
	GPtrArray *extra_scripts; /* -E */
	GPtrArray *arguments;
	GPtrArray *include_dirs; /* -I */
	GPtrArray *defines;	 /* -D, as NAME or NAME=VALUE */
	GPtrArray *assignments;	 /* -G, as NAME=VALUE; staprun takes them after the module */
	GPtrArray *filters;
	GPtrArray *staprun_args; /* the options that staprun is to get, before the module */
	const char *command;	 /* -c */
	int target_pid;		 /* -x */
	const char *cgroup, *container;
	int root_pid; /* programs are looked up as this process would: that of -x, or a container's
		       */
	int time_limit;		 /* -T */
	const char *output_path; /* -o */
	const char *rotation;	 /* -S */
	bool background;	 /* -F */
	const char *release;	 /* -r */
	const char *arch;	 /* -a */
	const char *sysroot;
	const char *module_name; /* -m */
	const char *sign_module; /* the key, "" to find one, or NULL not to sign */
	const char *format, *flamegraph, *pprof, *timeline, *metrics, *save;
	int metrics_series;
	const char *compatible;
	enum color color;
	int last_pass;
	int pass_verbosity[PASS_COUNT];
	int verbosity;	      /* of the pass that is running */
	int buffer_megabytes; /* -s */
	bool example;	      /* the script is named by an installed tool's name */
	bool as_caller;
	bool guru;
	bool keep_temporaries;
	bool no_warnings;
	bool warnings_are_errors;
	bool unoptimized;
	bool timing;
	bool explain;
	bool dump_ir;
	bool in_kernel;
	bool strict;
	bool skip_badvars;
	bool suppress_handler_errors;
	bool suppress_time_limits;
	bool no_global_display;
	bool force_kbuild; /* --kbuild */

	GPtrArray *remotes;
	bool remote_prefix;
	int remote_timeout;

	bool vm;
	int vm_cpus;
	int vm_megabytes;
};

/* The defaults. */
void options_init(struct options *options);
void options_clear(struct options *options);

#endif
