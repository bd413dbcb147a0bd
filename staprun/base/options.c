#include "staprun/base/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/base/message.h"

#define MEGABYTE (1ULL << 20)

enum {
	OPTION_TIME_LIMIT = 256,
	OPTION_AS_CALLER,
	OPTION_CGROUP,
	OPTION_CONTAINER,
	OPTION_FILTER,
	OPTION_SET_FILTER,
	OPTION_FORMAT,
	OPTION_FLAMEGRAPH,
	OPTION_PPROF,
	OPTION_TIMELINE,
	OPTION_METRICS,
	OPTION_METRICS_SERIES,
	OPTION_SAVE,
	OPTION_MERGE,
	OPTION_TETHER,
};

static const char short_options[] = ":Ab:c:C:dDF:hiLM:N:o:r:RS:t:T:uvVwx:";
static const struct option long_options[] = {
	{ "as-caller", no_argument, NULL, OPTION_AS_CALLER },
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },
	{ "container", required_argument, NULL, OPTION_CONTAINER },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "flamegraph", required_argument, NULL, OPTION_FLAMEGRAPH },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "help", no_argument, NULL, 'h' },
	{ "merge", no_argument, NULL, OPTION_MERGE },
	{ "metrics", required_argument, NULL, OPTION_METRICS },
	{ "metrics-series", required_argument, NULL, OPTION_METRICS_SERIES },
	{ "pprof", required_argument, NULL, OPTION_PPROF },
	{ "save", required_argument, NULL, OPTION_SAVE },
	{ "set-filter", required_argument, NULL, OPTION_SET_FILTER },
	{ "tether", required_argument, NULL, OPTION_TETHER },
	{ "time-limit", required_argument, NULL, OPTION_TIME_LIMIT },
	{ "timeline", required_argument, NULL, OPTION_TIMELINE },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

void options_print_help(void)
{
	fputs("Usage: staprun [OPTION]... MODULE.ko [GLOBAL=VALUE]...\n"
	      "       staprun -A|-d NAME\n"
	      "       staprun --set-filter='EVENT.FIELD EXPR'... NAME\n"
	      "       staprun --merge [OPTION]... SAVED_FILE...\n"
	      "Runs a script that `stap -p4` built.\n"
	      "\n"
	      "  -c COMMAND      run COMMAND as target(), and end when it does\n"
	      "  --as-caller     under sudo, run COMMAND as the user who called sudo\n"
	      "  -x PID          make PID the target()\n"
	      "  --cgroup=PATH   limit in_target() to this control group and those below it\n"
	      "  --container=C   limit in_target() to the container with this name or id\n"
	      "  --filter=F      take only the events that pass F, as in 'sys_enter.id >100'\n"
	      "  --set-filter=F  change a filter of the running script NAME\n"
	      "  --time-limit=N  end after N seconds\n"
	      "  -o FILE         write to FILE, which may hold strftime(3) conversions\n"
	      "  -S MB[,N]       start a new file every MB megabytes, and keep the last N\n"
	      "  --format=FORM   write text, json, csv or folded stacks\n"
	      "  --flamegraph=F  at the end, draw the tables of stacks in the SVG file F\n"
	      "  --pprof=F       at the end, write them to F as a profile for pprof\n"
	      "  --timeline=F    write spans, instants and counters to F, for Perfetto\n"
	      "  --metrics=ADDR  serve the aggregations to Prometheus at [HOST:]PORT\n"
	      "  --metrics-series=N  with at most N series (10000)\n"
	      "  --save=F        keep what is collected in the file F\n"
	      "  --merge         add up such files, and print their tables\n"
	      "  -b MB           give each CPU an output buffer of MB megabytes\n"
	      "  -T MS           write what events print within MS milliseconds\n"
	      "  -L              run in the background, keeping the latest output\n"
	      "  -D              run in the background, writing to the file of -o\n"
	      "  -A              attach to a run in the background\n"
	      "  -d              end a run in the background; '*' ends them all\n"
	      "  -R              give the module a name that no other has\n"
	      "  -r N:URI        set remote_id() and remote_uri()\n"
	      "  -C WHEN         colour messages: never, always or auto\n"
	      "  -v              say what is being done\n"
	      "  -w              hide warnings\n"
	      "  -V, --version   print the version\n"
	      "  -h, --help      print this\n",
	      stdout);
}

/* Returns what follows the number, or NULL if there is none from `low` to INT_MAX. */
static const char *number_scan(const char *text, u64 low, u64 *number)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return errno || *number < low || *number > INT_MAX ? NULL : end;
}

static bool number_parse(const char *flag, const char *what, u64 *number)
{
	const char *end = number_scan(optarg, 1, number);

	return (end && !*end) || message_error("%s takes %s, not '%s'", flag, what, optarg);
}

static bool ring_size_parse(struct options *options)
{
	u64 megabytes;
	const char *end = number_scan(optarg, 1, &megabytes);

	if (!end || *end || megabytes > 4095)
		return message_error("-b takes a size from 1 to 4095 megabytes, not '%s'", optarg);
	options->ring_bytes = megabytes * MEGABYTE;
	return true;
}

static bool file_limits_parse(struct options *options)
{
	const char *end = number_scan(optarg, 1, &options->file_bytes);

	if (end && *end == ',')
		end = number_scan(end + 1, 0, &options->file_count);
	if (!end || *end)
		return message_error("-S takes MEGABYTES or MEGABYTES,FILES, not '%s'", optarg);
	options->file_bytes *= MEGABYTE;
	return true;
}

static bool remote_parse(struct options *options)
{
	u64 id;
	const char *end = number_scan(optarg, 0, &id);

	if (!end || *end != ':')
		return message_error("-r takes NUMBER:URI, not '%s'", optarg);
	options->remote_id = (s64)id;
	options->remote_uri = end + 1;
	return true;
}

static bool colour_parse(struct options *options)
{
	if (!strcmp(optarg, "always"))
		options->colour = true;
	else if (!strcmp(optarg, "never"))
		options->colour = false;
	else if (strcmp(optarg, "auto") != 0)
		return message_error("-C takes never, always or auto, not '%s'", optarg);
	return true;
}

static bool format_parse(struct options *options)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text",
		[FORMAT_FOLDED] = "folded",
		[FORMAT_JSON] = "json",
		[FORMAT_CSV] = "csv",
	};

	for (options->format = 0; options->format < TL_COUNT_OF(names); options->format++)
		if (!strcmp(optarg, names[options->format]))
			return true;
	return message_error("--format takes text, json, csv or folded, not '%s'", optarg);
}

static bool filter_add(struct options *options)
{
	if (options->filter_count == MOST_FILTERS)
		return message_error("give at most %d filters at once", MOST_FILTERS);
	options->filters[options->filter_count++] = optarg;
	return true;
}

static bool group_set(struct options *options, const char **member)
{
	if (options->cgroup || options->container)
		return message_error("give only one --cgroup or --container");
	*member = optarg;
	return *optarg || message_error("--cgroup takes a path, and --container a name or an id, "
					"but this one is empty");
}

static bool mode_set(struct options *options, enum mode mode)
{
	if (options->mode != MODE_RUN && options->mode != mode)
		return message_error("give only one of -L, -D, -A, -d, -h and -V, or --set-filter, "
				     "or --merge");
	options->mode = mode;
	return true;
}

static bool option_refuse(int option, const char *word)
{
	switch (option) {
	case 'M':
		return message_error("-M is not supported: print a report from a timer probe");
	case 'N':
		return message_error("-N is not supported: use the ns_*() functions in the script");
	case 'F':
		return message_error(
			"-F is not supported: staprun opens the module's device itself");
	case 't':
		return message_error("-t is not supported: use -x to name the target");
	case ':':
		return message_error("%s needs an argument; see staprun --help", word);
	default:
		if (optopt > 0 && optopt <= UCHAR_MAX)
			return message_error("unknown option -%c; see staprun --help", optopt);
		return message_error("unknown option %s; see staprun --help", word);
	}
}

static bool output_option_apply(struct options *options, int option, const char *word)
{
	switch (option) {
	case 'o':
		options->output_pattern = optarg;
		return true;
	case 'S':
		return file_limits_parse(options);
	case OPTION_FORMAT:
		return format_parse(options);
	case OPTION_FLAMEGRAPH:
		options->flamegraph = optarg;
		return true;
	case OPTION_PPROF:
		options->pprof = optarg;
		return true;
	case OPTION_TIMELINE:
		options->timeline = optarg;
		return true;
	case OPTION_METRICS:
		options->metrics = optarg;
		return true;
	case OPTION_METRICS_SERIES:
		return number_parse("--metrics-series", "a number", &options->metrics_series);
	case OPTION_SAVE:
		options->save = optarg;
		return true;
	default:
		return option_refuse(option, word);
	}
}

static bool option_apply(struct options *options, int option, const char *word)
{
	switch (option) {
	case 'A':
		return mode_set(options, MODE_ATTACH);
	case 'd':
		return mode_set(options, MODE_DELETE);
	case 'D':
		return mode_set(options, MODE_DAEMON);
	case 'L':
		return mode_set(options, MODE_RECORD);
	case 'h':
		return mode_set(options, MODE_HELP);
	case 'V':
		return mode_set(options, MODE_VERSION);
	case 'b':
		return ring_size_parse(options);
	case 'C':
		return colour_parse(options);
	case 'r':
		return remote_parse(options);
	case 'T':
		return number_parse("-T", "a number of milliseconds", &options->latency_ms);
	case 'x':
		return number_parse("-x", "a process id", &options->target);
	case OPTION_TIME_LIMIT:
		return number_parse("--time-limit", "a number of seconds", &options->time_limit);
	case 'c':
		options->command = optarg;
		return true;
	case 'R':
		options->rename = true;
		return true;
	case 'v':
		options->verbosity++;
		return true;
	case 'w':
		options->warnings = false;
		return true;
	case OPTION_MERGE:
		return mode_set(options, MODE_MERGE);
	case OPTION_TETHER:
		return number_parse("--tether", "a number of seconds", &options->tether);
	case OPTION_FILTER:
		return filter_add(options);
	case OPTION_SET_FILTER:
		return mode_set(options, MODE_FILTER) && filter_add(options);
	case OPTION_CGROUP:
		return group_set(options, &options->cgroup);
	case OPTION_CONTAINER:
		return group_set(options, &options->container);
	case OPTION_AS_CALLER:
		options->as_caller = true;
		return true;
	case 'i': /* These two ask for what every run has anyway. */
	case 'u':
		return true;
	default:
		return output_option_apply(options, option, word);
	}
}

static bool merge_options_check(const struct options *options)
{
	if (!options->saved_count)
		return message_error("--merge needs the files that --save made");
	if (options->command || options->target || options->time_limit || options->filter_count ||
	    options->save || options->metrics)
		return message_error("-c, -x, --time-limit, --filter, --save and --metrics are for "
				     "running a script, and cannot go with --merge");
	if (options->timeline)
		return message_error(
			"a saved run has no timeline; give --timeline to the run itself");
	return true;
}

static bool options_check(const struct options *options)
{
	bool controls = options->mode == MODE_ATTACH || options->mode == MODE_DELETE ||
			options->mode == MODE_FILTER;

	if (options->file_bytes && !options->output_pattern)
		return message_error("-S needs an output file; name it with -o");
	if ((options->cgroup || options->container) && (controls || options->mode == MODE_MERGE))
		return message_error("--cgroup and --container are for starting a run, and cannot "
				     "go with -A, -d, --set-filter or --merge");
	if (options->mode == MODE_MERGE)
		return merge_options_check(options);
	if (!options->module)
		return message_error("no module was named; see staprun --help");
	if (options->command && options->target)
		return message_error("-c and -x both set target(); give only one");
	if (options->as_caller && !options->command)
		return message_error("--as-caller needs a command; give it with -c");
	if (options->mode == MODE_DAEMON && !options->output_pattern)
		return message_error("-D needs an output file; name it with -o, or use -L");
	if (controls && (options->command || options->target || options->file_bytes ||
			 options->time_limit || *options->settings))
		return message_error("-c, -x, -S, --time-limit and GLOBAL=VALUE are for starting a "
				     "run, and cannot go with -A or -d, or --set-filter");
	if (controls && (options->format || options->flamegraph || options->pprof ||
			 options->save || options->metrics))
		return message_error("a run's outputs are chosen when it starts, so --format, "
				     "--flamegraph, --pprof, --save and --metrics go there");
	if (controls && options->timeline)
		return message_error("--timeline is for starting a run");
	if (controls && options->filter_count && options->mode != MODE_FILTER)
		return message_error("--filter is for starting a run; use --set-filter on its own");
	return true;
}

bool options_parse(struct options *options, int argc, char **argv)
{
	int option;

	*options = (struct options){
		.remote_id = -1,
		.remote_uri = "",
		.latency_ms = 20,
		.metrics_series = 10000,
		.warnings = true,
		.colour = isatty(STDERR_FILENO),
	};
	while ((option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1)
		if (!option_apply(options, option, argv[optind - 1]))
			return false;
	if (options->mode == MODE_HELP || options->mode == MODE_VERSION)
		return true;
	options->saved = argv + optind;
	options->saved_count = argc - optind;
	if (optind < argc)
		options->module = argv[optind++];
	options->settings = argv + optind;
	return options_check(options);
}
