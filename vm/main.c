/* tapline-guest: runs any command in the guest that stap --vm uses. */
#include <stdio.h>

#include "translator/setup/setup.h"
#include "vm/guest.h"

/* As with timeout and env, this status is our failure and not the command's. */
#define EXIT_GUEST 125

static const char summary[] =
	"Runs COMMAND as root in a throwaway QEMU guest, which has no network, sees this machine's\n"
	"files read-only, and can write in the current directory. The exit status is the command's,\n"
	"or 125 if the guest died, ran out of time or logged a kernel warning.";

static int command_run(char *release, const struct guest *guest)
{
	struct options options;
	struct unit *u;
	int status;

	options_init(&options);
	options.vm = true;
	options.release = release;
	u = unit_create(&options);
	status = guest_run(u, guest);
	unit_destroy(u);
	options_clear(&options);
	return status < 0 ? EXIT_GUEST : status;
}

int main(int argc, char **argv)
{
	struct guest guest = { 0 };
	g_autofree char *release = NULL;
	g_autofree char *console = NULL;
	g_autofree char *parameters = NULL;
	g_auto(GStrv) appended = NULL;
	g_auto(GStrv) forwards = NULL;
	gboolean count = false, steady = false, parallel = false;
	const GOptionEntry entries[] = {
		{ "release", 'r', 0, G_OPTION_ARG_FILENAME, &release, "Boot this kernel",
		  "RELEASE" },
		{ "cpus", 'c', 0, G_OPTION_ARG_INT, &guest.cpus, "Give it N CPUs", "N" },
		{ "memory", 'm', 0, G_OPTION_ARG_INT, &guest.megabytes, "Give it this memory",
		  "MB" },
		{ "time-limit", 't', 0, G_OPTION_ARG_INT, &guest.seconds, "Give up after this long",
		  "SECONDS" },
		{ "instructions", 'i', 0, G_OPTION_ARG_NONE, &count,
		  "Count an instruction as a nanosecond, on one CPU unless -c is given", NULL },
		{ "steady", 's', 0, G_OPTION_ARG_NONE, &steady,
		  "Slow its clock while it works, so that it seems to run at a steady speed",
		  NULL },
		{ "parallel", 'p', 0, G_OPTION_ARG_NONE, &parallel,
		  "Run emulated CPUs at once, though that can crash the guest", NULL },
		{ "append", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &appended,
		  "Add to the kernel's command line", "WORDS" },
		{ "forward", 'f', 0, G_OPTION_ARG_STRING_ARRAY, &forwards,
		  "Let this machine's 127.0.0.1:PORT lead into the guest", "PORT:GUEST_PORT" },
		{ "console", 'l', 0, G_OPTION_ARG_FILENAME, &console, "Keep the kernel's messages",
		  "FILE" },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("COMMAND [ARGUMENT...]");
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context, summary);
	g_option_context_set_strict_posix(context, true);
	g_option_context_add_main_entries(context, entries, NULL);
	if (g_option_context_parse(context, &argc, &argv, &error))
		guest.command = argv + 1 + !g_strcmp0(argv[1], "--");
	if (!guest.command || !*guest.command) {
		fprintf(stderr, "tapline-guest: %s; try --help\n",
			error ? error->message : "no command was given");
		return EXIT_GUEST;
	}
	guest.count_instructions = count;
	guest.steady = steady;
	guest.parallel = parallel;
	parameters = appended ? g_strjoinv(" ", appended) : NULL;
	guest.parameters = parameters;
	guest.forwards = forwards;
	guest.console_path = console;
	return command_run(release, &guest);
}
