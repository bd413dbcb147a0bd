#include "driver/command_line.h"
#include "driver/example.h"
#include "driver/flags.h"
#include "translator/os/files.h"
#include "translator/tree/diag.h"

#include <getopt.h>
#include <string.h>

enum {
	FIRST_LONG_ONLY = 256, /* what getopt returns for flags[0], if that has no letter */
	HELP_COLUMN = 28,
	MIN_GUEST_MEGABYTES = 256,
	DEFAULT_REMOTE_SECONDS = 60,
	MIN_REMOTE_SECONDS = 3, /* each end is heard once a second */
	SHEBANG_BYTES = 256,	/* as much of a #! line as Linux reads */
};

static bool flag_is_optional(const struct flag *flag)
{
	return flag->argument && flag->argument[0] == '[';
}

static int flag_code(const struct flag *flag)
{
	return flag->letter ? flag->letter : FIRST_LONG_ONLY + (int)(flag - flags);
}

static const struct flag *flag_find(int code)
{
	for (const struct flag *flag = flags; flag->apply; flag++)
		if (flag_code(flag) == code)
			return flag;
	return NULL;
}

static void flag_help(const struct flag *flag, FILE *out)
{
	g_autoptr(GString) form = g_string_new(NULL);

	if (flag->letter)
		g_string_append_printf(form, "-%c%s", flag->letter, flag->name ? ", " : "");
	if (flag->name)
		g_string_append_printf(form, "--%s", flag->name);
	if (flag_is_optional(flag))
		g_string_append_printf(form, "[=%s", flag->argument + 1);
	else if (flag->argument)
		g_string_append_printf(form, "%c%s", flag->name ? '=' : ' ', flag->argument);
	fprintf(out, "  %-*s%s\n", HELP_COLUMN - 2, form->str, flag->help);
}

void help_print(FILE *out)
{
	fputs("Usage: stap [OPTION]... FILE [ARGUMENT]...\n"
	      "       stap [OPTION]... -e SCRIPT [ARGUMENT]...\n"
	      "       stap [OPTION]... --example [NAME [ARGUMENT]... | NAME --help]\n"
	      "       stap [OPTION]... -l|-L POINT\n"
	      "       stap [OPTION]... --merge SAVED...\n"
	      "Translates a tracing script, builds it and runs it. FILE may be - for standard input.\n"
	      "\n",
	      out);
	for (const struct flag *flag = flags; flag->apply; flag++)
		if (flag->help)
			flag_help(flag, out);
}

static void getopt_tables_fill(GString *letters, GArray *names)
{
	for (const struct flag *flag = flags; flag->apply; flag++) {
		struct option option = { .name = flag->name, .val = flag_code(flag) };

		if (flag->argument)
			option.has_arg =
				flag_is_optional(flag) ? optional_argument : required_argument;
		if (flag->name)
			g_array_append_val(names, option);
		if (flag->letter)
			g_string_append_printf(letters, "%c%s", flag->letter,
					       flag->argument ? ":" : "");
	}
}

static bool option_refuse(int code, const char *word)
{
	const struct flag *flag = optopt ? flag_find(optopt) : NULL;

	if (code == ':')
		return usage_error("%s needs its %s", word, flag->argument);
	if (flag)
		return usage_error("--%s takes no value", flag->name);
	if (optopt)
		return usage_error("there is no option -%c; %s", optopt,
				   g_ascii_isdigit(optopt)
					   ? "put -- before an argument that starts with '-'"
					   : "see stap --help");

	g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
	struct suggestion suggestion = { .wanted = name };

	for (flag = flags; flag->apply; flag++)
		if (flag->name)
			suggestion_offer(&suggestion, flag->name);
	if (suggestion.best)
		return usage_error("there is no option --%s; did you mean --%s?", name,
				   suggestion.best);
	return usage_error("there is no option --%s; see stap --help", name);
}

/* Applies the options among `words`, and adds the other words to the script's arguments. */
static bool words_parse(struct options *options, GPtrArray *words)
{
	g_autoptr(GArray) names = g_array_new(true, true, sizeof(struct option));
	g_autoptr(GString) letters = g_string_new(":");
	char **argv = (char **)words->pdata;
	int argc = (int)words->len, code;

	getopt_tables_fill(letters, names);
	while ((code = getopt_long(argc, argv, letters->str, (void *)names->data, NULL)) != -1) {
		const struct flag *flag = flag_find(code);

		if (!flag)
			return option_refuse(code, argv[optind - 1]);
		if (!flag->apply(flag, optarg, options))
			return false;
	}
	while (optind < argc)
		g_ptr_array_add(options->arguments, g_strdup(argv[optind++]));
	return true;
}

static bool words_add_split(GPtrArray *words, const char *text, const char *where)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) split = NULL;

	if (!g_shell_parse_argv(text, NULL, &split, &error))
		return error->code == G_SHELL_ERROR_EMPTY_STRING ||
		       usage_error("%s: %s", where, error->message);
	for (char **word = split; *word; word++)
		g_ptr_array_add(words, (char *)g_intern_string(*word));
	return true;
}

/* The options that the user wants on every run. */
static bool words_add_defaults(GPtrArray *words)
{
	const char *folder = g_getenv("SYSTEMTAP_DIR");

	if (!folder && !user_has_home())
		return true;

	g_autofree char *path = folder ? g_build_filename(folder, "rc", NULL)
				       : g_build_filename(g_get_home_dir(), ".systemtap/rc", NULL);
	g_autofree char *text = NULL;

	return !g_file_get_contents(path, &text, NULL, NULL) ||
	       words_add_split(words, g_strdelimit(text, "\r", ' '), path);
}

/* Linux passes all that follows the interpreter on a #! line as one word, and then the script. */
static bool comes_from_shebang(const char *word, const char *script)
{
	char line[SHEBANG_BYTES + 1] = "";

	if (word[0] != '-' || !strpbrk(word, " \t\r") ||
	    !g_file_test(script, G_FILE_TEST_IS_REGULAR))
		return false;

	FILE *file = fopen(script, "re");

	if (!file)
		return false;

	bool found = fgets(line, sizeof(line), file) && g_str_has_prefix(line, "#!") &&
		     strstr(line, word);

	fclose(file);
	return found;
}

static bool words_collect(GPtrArray *words, int argc, char **argv)
{
	int next = 1;

	g_ptr_array_add(words, argv[0]);
	if (!words_add_defaults(words))
		return false;
	if (argc > 2 && comes_from_shebang(argv[1], argv[2]) &&
	    !words_add_split(words, g_strchomp(argv[next++]), argv[2]))
		return false;
	while (next < argc)
		g_ptr_array_add(words, argv[next++]);
	return true;
}

static bool guest_options_check(const struct options *options)
{
	if (!options->vm)
		return (!options->vm_cpus && !options->vm_megabytes) ||
		       usage_error("--vm-cpus and --vm-memory need --vm");
	if (options->background)
		return usage_error("-F cannot be used with --vm: the guest ends with stap");
	if (options->target_pid)
		return usage_error("-x names a process that the guest does not have; use -c");
	if (options->vm_megabytes && options->vm_megabytes < MIN_GUEST_MEGABYTES)
		return usage_error("--vm-memory takes at least %d", MIN_GUEST_MEGABYTES);
	return true;
}

static bool remote_options_finish(struct options *options)
{
	const struct {
		bool given;
		const char *what, *remedy;
	} conflicts[] = {
		{ options->task != TASK_TRANSLATE || options->explain || options->dump_ir ||
			  options->last_pass < PASS_COUNT,
		  "a command that runs no script", "name the host's kernel with -r" },
		{ options->module_name, "-m", "each kernel has its own module" },
		{ options->vm, "--vm", "give one or the other" },
		{ options->background, "-F", "the hosts stop when stap does" },
		{ options->rotation, "-S", "pipe the output to split(1)" },
		{ options->save, "--save", "run staprun --save on each host" },
		{ options->timeline, "--timeline", "run staprun --timeline on each host" },
		{ options->metrics, "--metrics", "run the tapline@ service on each host" },
	};

	if (!options->remotes->len)
		return (!options->remote_prefix && !options->remote_timeout) ||
		       usage_error("--remote-prefix and --remote-timeout need --remote");
	for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
		if (conflicts[i].given)
			return usage_error("%s cannot go with --remote; %s", conflicts[i].what,
					   conflicts[i].remedy);
	if (options->remote_prefix && options->format && strcmp(options->format, "text") != 0)
		return usage_error("--remote-prefix is for text; --format=json names each host");
	options->remote_timeout = options->remote_timeout ?: DEFAULT_REMOTE_SECONDS;
	return options->remote_timeout >= MIN_REMOTE_SECONDS ||
	       usage_error("--remote-timeout takes at least %d", MIN_REMOTE_SECONDS);
}

static bool merge_options_check(const struct options *options)
{
	if (options->script_text || options->assignments->len || options->vm)
		return usage_error("--merge runs no script, so it takes no -e, -G or --vm");
	return options->arguments->len ||
	       usage_error("--merge needs one or more files, as written by --save");
}

static bool example_options_finish(struct options *options)
{
	if (options->script_text || options->task > TASK_VERSION)
		return usage_error("--example cannot go with -e, a listing, --check or --merge");
	if (options->task == TASK_TRANSLATE && !options->arguments->len)
		options->task = TASK_LIST_EXAMPLES;
	return true;
}

static bool script_choose(struct options *options)
{
	const char *name = options->arguments->len ? options->arguments->pdata[0] : NULL;

	if (!name)
		return usage_error("no script; give a file or -e SCRIPT, or see stap --help");
	options->script_path = options->example ? example_find(name) : g_intern_string(name);
	g_ptr_array_remove_index(options->arguments, 0);
	return options->script_path;
}

static bool options_finish(struct options *options)
{
	const char *release = g_getenv("SYSTEMTAP_RELEASE");

	if (!options->release && release && *release)
		options->release = release;
	if (options->example && !example_options_finish(options))
		return false;
	if (options->task != TASK_HELP && options->task != TASK_VERSION &&
	    !remote_options_finish(options))
		return false;
	if (options->task == TASK_MERGE)
		return merge_options_check(options);
	if (options->task != TASK_TRANSLATE)
		return options->task <= TASK_VERSION || !options->script_text ||
		       usage_error("a listing takes no script; add aliases with -E or -I");
	if (!options->script_text && !script_choose(options))
		return false;
	if (options->explain)
		options->last_pass = 2;
	else if (options->dump_ir)
		options->last_pass = 3;
	if (options->command && options->target_pid)
		return usage_error("give -c or -x, not both: a script has one target()");
	if (options->cgroup && options->last_pass < PASS_COUNT)
		return usage_error("--cgroup applies as a script starts, and is not built into it; "
				   "give it to staprun");
	if (options->as_caller && !options->command)
		return usage_error("--as-caller needs a command; give it with -c");
	if (options->suppress_time_limits && !options->guru)
		return usage_error("--suppress-time-limits needs guru mode; add -g");
	if (options->rotation && !options->output_path)
		return usage_error("-S needs a file to write to; add -o FILE");
	return guest_options_check(options);
}

bool command_line_parse(struct options *options, int argc, char **argv)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();

	return words_collect(words, argc, argv) && words_parse(options, words) &&
	       options_finish(options);
}
