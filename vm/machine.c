#include "vm/machine.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "translator/arch/arch.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#define DEFAULT_CPUS 4
#define DEFAULT_MEGABYTES 2048
#define QUOTED_LINES 40

/* QEMU finds the channels at these descriptors, and then the saved memory. */
#define FIRST_FD 3

/*
 * Emulated CPUs that run at once can keep a stale translation of code that the kernel has patched,
 * which crashes it. So they take turns unless the user asks, and always do so to boot.
 */
#define TAKING_TURNS "tcg,thread=single"
#define AT_ONCE "tcg,thread=multi"

static const char *const channel_names[] = { "stdin", "stdout", "stderr", "control", "monitor" };

/*
 * loglevel=5 shows warnings. A kernel that carried on after an oops or a lock-up would most likely
 * hang, so it panics, which ends QEMU. The rest spares an emulated kernel work that protects
 * nothing here.
 */
static const char kernel_parameters[] =
	"loglevel=5 panic=-1 oops=panic softlockup_panic=1 hung_task_panic=1 "
	"sysctl.kernel.panic_on_rcu_stall=1 mitigations=off cryptomgr.notests";

/* Appends words that are ours, and so hold no space. */
G_GNUC_PRINTF(3, 4)
static void words_add(struct unit *u, struct command *qemu, const char *format, ...)
{
	va_list args;
	char *rest;

	va_start(args, format);
	rest = arena_vprintf(u->arena, format, args);
	va_end(args);
	for (char *word; (word = strsep(&rest, " "));)
		command_add(u, qemu, word, NULL);
}

/* Inside another guest /dev/kvm may open and yet run nothing, unless the CPU shows the feature. */
bool machine_is_emulated(struct unit *u, const struct guest *guest)
{
	g_autofree char *cpus = NULL;

	return guest->count_instructions || access("/dev/kvm", R_OK | W_OK) ||
	       !g_file_get_contents("/proc/cpuinfo", &cpus, NULL, NULL) ||
	       !g_regex_match_simple(u->arch->guest->kvm_pattern, cpus, G_REGEX_MULTILINE, 0);
}

static void processors_describe(struct unit *u, const struct guest *guest, struct command *qemu)
{
	int cpus = guest->cpus ?: guest->count_instructions ? 1 : DEFAULT_CPUS;
	const char *acpi = kernel_config(u, "CONFIG_ACPI");

	/* Without ACPI a kernel reads the MP table, which lists one CPU for each socket. */
	words_add(u, qemu, acpi && !*acpi ? "-smp sockets=%d" : "-smp %d", cpus);
	/* If idle time were skipped, each wait for the host's files would seem to take seconds. */
	if (guest->count_instructions)
		words_add(u, qemu, "-accel tcg -icount shift=0 -cpu %s", u->arch->guest->plain_cpu);
	else if (!machine_is_emulated(u, guest))
		words_add(u, qemu, "-accel kvm -cpu host");
	else
		words_add(u, qemu, "-accel %s -cpu %s",
			  guest->steady ? "tcg -icount shift=1" : TAKING_TURNS,
			  u->arch->guest->strict_cpu);
}

bool machine_describe(struct unit *u, const struct guest *guest, struct command *qemu)
{
	const char *program = string_adopt(u, g_find_program_in_path(u->arch->guest->qemu));

	if (!program)
		return diag_fail(u, "a guest needs QEMU; install %s", u->arch->guest->qemu_package);
	command_add(u, qemu, program, NULL);
	processors_describe(u, guest, qemu);
	words_add(u, qemu, "-m %d", guest->megabytes ?: DEFAULT_MEGABYTES);
	command_add(u, qemu, "-kernel",
		    string_adopt(u, g_canonicalize_filename(u->kernel->image, NULL)), NULL);
	command_add(u, qemu, "-append",
		    arena_printf(u->arena, "%s %s %s", u->arch->guest->parameters,
				 kernel_parameters, guest->parameters ?: ""),
		    NULL);
	words_add(u, qemu, "-nodefaults -no-user-config -display none -nic none -no-reboot");
	words_add(u, qemu, "-chardev stdio,id=console,signal=off -serial chardev:console");
	/* A restored machine runs at once, and reseeds its random numbers. */
	words_add(u, qemu, "-global migration.store-global-state=off -device vmgenid");

	/* With restrict=on, the guest can only answer what is forwarded to it. */
	if (guest->forwards)
		words_add(u, qemu,
			  "-netdev user,id=net,restrict=on,ipv6=off "
			  "-device virtio-net-pci,netdev=net,romfile=");

	words_add(u, qemu, "-device virtio-serial-pci,max_ports=5");
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		const char *name = channel_names[i];

		words_add(u, qemu, "-chardev socket,id=%s,fd=%d", name, FIRST_FD + i);
		if (i != CHANNEL_MONITOR)
			words_add(u, qemu, "-device virtserialport,chardev=%s,name=%s", name, name);
	}
	words_add(u, qemu, "-mon chardev=monitor");

	/* The writable folder is QEMU's own, so that no path has to survive its option syntax. */
	words_add(
		u, qemu,
		"-virtfs local,mount_tag=host,path=/,readonly=on,security_model=none,multidevs=remap");
	words_add(u, qemu,
		  "-virtfs local,mount_tag=folder,path=.,security_model=none,multidevs=remap");
	return true;
}

bool machine_adapt(struct unit *u, const struct command *description, const struct guest *guest,
		   struct command *qemu)
{
	list_each(word, &description->words)
		command_add(u, qemu,
			    guest->parallel && g_str_equal(word, TAKING_TURNS) ? AT_ONCE : word,
			    NULL);
	for (char **forward = guest->forwards; forward && *forward; forward++) {
		if (!g_regex_match_simple("^[0-9]+:[0-9]+$", *forward, 0, 0))
			return diag_fail(u, "a forward is PORT:GUEST_PORT, not '%s'", *forward);

		const char *colon = strchr(*forward, ':');

		words_add(u, qemu, "-set netdev.net.hostfwd=tcp:127.0.0.1:%.*s-%s",
			  (int)(colon - *forward), *forward, colon);
	}
	return true;
}

/* The terminal's signals are ours to pass on, and no guest outlives us. */
static void child_detach(void *unused G_GNUC_UNUSED)
{
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool machine_spawn(struct unit *u, struct machine *machine,
			  const struct command *description, const char *folder, const int *fds)
{
	struct command qemu = { 0 };
	g_autoptr(GError) error = NULL;
	bool saved = fds[CHANNEL_COUNT] >= 0;
	int targets[CHANNEL_COUNT + 1];

	list_each(word, &description->words)
		command_add(u, &qemu, word, NULL);
	if (saved)
		words_add(u, &qemu, "-incoming fd:%d", FIRST_FD + CHANNEL_COUNT);
	else
		words_add(u, &qemu, "-initrd initramfs");
	list_add(u->arena, &qemu.words, NULL);
	for (int i = 0; i <= CHANNEL_COUNT; i++)
		targets[i] = FIRST_FD + i;

	if (g_spawn_async_with_pipes_and_fds(
		    folder, qemu.words.items, NULL, G_SPAWN_DO_NOT_REAP_CHILD, child_detach, NULL,
		    -1, machine->console, machine->console, fds, targets, CHANNEL_COUNT + saved,
		    &machine->pid, NULL, NULL, NULL, &error))
		return true;
	return diag_fail(u, "cannot start QEMU: %s", error->message);
}

bool machine_start(struct unit *u, struct machine *machine, const struct command *description,
		   const char *folder, int memory)
{
	int fds[CHANNEL_COUNT + 1] = { [CHANNEL_COUNT] = memory };
	int made, pair[2];
	bool ok = false;

	for (made = 0; made < CHANNEL_COUNT; made++) {
		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
			break;
		machine->sockets[made] = pair[0];
		fds[made] = pair[1];
	}
	if (made == CHANNEL_COUNT)
		ok = machine_spawn(u, machine, description, folder, fds);
	else
		diag_fail(u, "cannot connect to a guest: %s", strerror(errno));
	while (made--) {
		close(fds[made]);
		if (!ok)
			close(machine->sockets[made]);
	}
	return ok;
}

void machine_stop(struct machine *machine)
{
	kill(machine->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(machine->pid, NULL, 0));
	for (int i = 0; i < CHANNEL_COUNT; i++)
		close(machine->sockets[i]);
}

const char *machine_console(struct unit *u, const struct machine *machine)
{
	off_t size = MAX(lseek(machine->console, 0, SEEK_END), 0);
	char *text = arena_alloc(u->arena, size + 1), *to = text;
	ssize_t length = pread(machine->console, text, size, 0);

	for (ssize_t i = 0; i < length; i++)
		if (text[i] && text[i] != '\r')
			*to++ = text[i];
	*to = '\0';
	return text;
}

void machine_quote(struct unit *u, const char *console, const char *start)
{
	g_auto(GStrv) lines = g_strsplit(start ?: console, "\n", -1);
	int count = (int)g_strv_length(lines);
	int first = start ? 0 : MAX(count - QUOTED_LINES, 0);

	for (int i = first; i < MIN(count, first + QUOTED_LINES); i++)
		if (*lines[i])
			diag_note(u, (struct range){ 0 }, "%s", lines[i]);
}
