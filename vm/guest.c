#include "vm/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "vm/machine.h"

/* The first line of what a kernel prints when it is unwell. */
static const char complaint_pattern[] =
	"^.*(WARNING:|BUG:|kernel BUG|Oops|Kernel panic|general protection fault|Call Trace:|"
	"detected stall|blocked for more than)";

/* Runs a command once the guest has the address that QEMU forwards to. */
static const char network_script[] =
	"modprobe virtio_net && /run/.guest/bin/ip address add 10.0.2.15/24 dev eth0 && "
	"/run/.guest/bin/ip link set eth0 up && exec \"$@\"";

static void job_add(GString *job, const char *prefix, const char *word)
{
	g_autofree char *quoted = g_shell_quote(word);

	g_string_append_printf(job, " %s%s", prefix, quoted);
}

/* Ours, but with root's programs in reach and nothing that points at a read-only place. */
static char **environment_make(struct unit *u)
{
	char **variables = g_environ_unsetenv(g_get_environ(), "TMPDIR");
	const char *path = g_getenv("PATH") ?: "/usr/bin:/bin";

	if (*u->kernel->root)
		variables = g_environ_setenv(variables, "MODPROBE_OPTIONS",
					     arena_printf(u->arena, "-d \"%s\"", u->kernel->root),
					     true);
	return g_environ_setenv(variables, "PATH",
				arena_printf(u->arena, "%s:/usr/sbin:/sbin", path), true);
}

static const char *job_write(struct unit *u, const struct guest *guest)
{
	g_autoptr(GString) job = g_string_new(NULL);
	g_autofree char *folder = realpath(".", NULL);
	g_auto(GStrv) variables = environment_make(u);

	g_string_printf(job, "now=%ld", time(NULL));
	job_add(job, "folder=", folder ?: "/nonexistent");
	job_add(job, "kernel_root=", u->kernel->root);
	g_string_append(job, "\nset --");
	for (char **variable = variables; *variable; variable++)
		job_add(job, "", *variable);
	/* Or else env would take a path with '=' in it for one more variable. */
	g_string_append(job, " /bin/sh -c");
	job_add(job, "", guest->forwards ? network_script : "exec \"$@\"");
	job_add(job, "", "guest");
	for (char **word = guest->command; *word; word++)
		job_add(job, "", *word);
	return arena_printf(u->arena, "%s\n", job->str);
}

static const char *complaint_find(const char *console)
{
	g_autoptr(GRegex) regex =
		g_regex_new(complaint_pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int start;

	if (!g_regex_match(regex, console, 0, &match) ||
	    !g_match_info_fetch_pos(match, 0, &start, NULL))
		return NULL;
	return console + start;
}

static int outcome_judge(struct unit *u, struct outcome outcome, const char *console)
{
	const char *complaint = complaint_find(console);

	if (outcome.ending == ENDING_UNWRITABLE) {
		diag_fail(u, "cannot write the guest's output: %s", strerror(outcome.status));
		return -1;
	}
	if (outcome.ending == ENDING_TIMED_OUT)
		diag_fail(u, "the guest ran out of time");
	else if (outcome.ending == ENDING_LOCKED_UP)
		diag_fail(u, "the guest locked up");
	else if (outcome.ending == ENDING_DIED)
		diag_fail(u, "the guest stopped before its command %s",
			  outcome.started ? "ended" : "began");
	else if (complaint)
		diag_fail(u, "the guest's kernel logged a warning");
	else
		return outcome.status;
	machine_quote(u, console, complaint);
	return -1;
}

static int snapshot_run(struct unit *u, const struct guest *guest,
			const struct command *description, struct machine *machine)
{
	struct command qemu = { 0 };
	const char *snapshot =
		machine_adapt(u, description, guest, &qemu) ? snapshot_find(u, description) : NULL;
	struct outcome outcome;
	bool started;
	int memory;

	if (!snapshot)
		return -1;
	memory = open(snapshot, O_RDONLY | O_CLOEXEC);
	if (memory < 0) {
		diag_fail(u, "cannot read %s: %s", snapshot, strerror(errno));
		return -1;
	}
	started = machine_start(u, machine, &qemu, NULL, memory);
	close(memory);
	if (!started)
		return -1;
	outcome = relay_run(machine, job_write(u, guest), guest->seconds);
	machine_stop(machine);
	/* It may be damaged, and the next run can do without it. */
	if (outcome.ending == ENDING_DIED && !outcome.started)
		unlink(snapshot);
	return outcome_judge(u, outcome, machine_console(u, machine));
}

int guest_run(struct unit *u, const struct guest *guest)
{
	struct command description = { 0 };
	struct machine machine = { 0 };
	int status;

	if (!u->kernel->image) {
		diag_fail(
			u,
			"there is no image of kernel %s for a guest to boot; '%s/scripts/fetch-kernel' unpacks Debian's into the cache",
			u->kernel->release, data_dir());
		return -1;
	}
	if (access(u->kernel->image, R_OK)) {
		diag_fail(u, "%s", kernel_image_refusal(u));
		return -1;
	}
	if (!machine_describe(u, guest, &description))
		return -1;
	machine.console = guest->console_path ? open(guest->console_path,
						     O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
					      : memfd_create("console", MFD_CLOEXEC);
	if (machine.console < 0) {
		diag_fail(u, "cannot create the guest's console log: %s", strerror(errno));
		return -1;
	}
	if (guest->announce)
		fprintf(stderr,
			"stap: these results are from %s guest running Linux %s, not from this machine\n",
			machine_is_emulated(u, guest) ? "an emulated" : "a KVM",
			u->kernel->release);
	status = snapshot_run(u, guest, &description, &machine);
	close(machine.console);
	return status;
}
