/* What staprun's command line asked for. */
#ifndef STAPRUN_BASE_OPTIONS_H
#define STAPRUN_BASE_OPTIONS_H

#include "abi/base.h"

#define MOST_FILTERS 256

enum mode {
	MODE_RUN,
	MODE_RECORD, /* -L */
	MODE_DAEMON, /* -D */
	MODE_ATTACH, /* -A */
	MODE_DELETE, /* -d */
	MODE_FILTER, /* --set-filter */
	MODE_MERGE,  /* --merge */
	MODE_HELP,
	MODE_VERSION,
};

enum format {
	FORMAT_TEXT,
	FORMAT_FOLDED,
	FORMAT_JSON,
	FORMAT_CSV,
};

struct options {
	enum mode mode;
	enum format format;
	const char *flamegraph;
	const char *pprof;
	const char *timeline;
	const char *save;
	const char *metrics; /* an address */
	u64 metrics_series;
	char *const *saved; /* the files to merge */
	u32 saved_count;
	const char *module;		   /* a path, or a name */
	char *const *settings;		   /* NAME=VALUE, ending with NULL */
	const char *filters[MOST_FILTERS]; /* EVENT.FIELD EXPR */
	int filter_count;
	const char *command;
	const char *cgroup, *container;
	const char *output_pattern;
	const char *remote_uri;
	s64 remote_id;
	u64 target;
	u64 file_bytes; /* -S; 0 for no limit */
	u64 file_count;
	u64 ring_bytes; /* -b; 0 leaves it to the script */
	u64 latency_ms; /* -T */
	u64 time_limit; /* in seconds; 0 for none */
	u64 tether;	/* how many seconds of silence from stap --remote end the run; 0 if local */
	int verbosity;
	bool warnings;
	bool colour;
	bool rename;
	bool as_caller;
};

/* Says what is wrong and returns false if the command line is. */
bool options_parse(struct options *options, int argc, char **argv);
void options_print_help(void);

#endif
