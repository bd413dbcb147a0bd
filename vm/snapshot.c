/* Booted machines, kept in the cache: restoring one takes a tenth as long as booting it. */
#include "vm/machine.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "translator/cache/cache.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

/* Long enough for an emulated boot on a crowded host. */
#define PATIENCE_MS (600 * 1000)

/* QEMU runs in the snapshot's folder, and the file gets its name only once it is whole. */
static const char save_commands[] =
	"stop\n"
	"migrate_set_parameter max-bandwidth 100G\n"
	"migrate \"exec:flock . sh -c 'cat > partial && mv partial memory'\"\n"
	"quit\n";

/* The name covers the host's boot too, since under KVM a machine is tied to its processor. */
static const char *snapshot_name(struct unit *u, const struct command *description)
{
	GChecksum *key = cache_key_new();

	list_each(word, &description->words)
		cache_key_add(key, word);
	cache_key_add_file(key, description->words.items[0]);
	cache_key_add_file(key, u->kernel->image);
	cache_key_add(key, file_read_text(u, initramfs_init_path(u)) ?: "");
	cache_key_add(key, file_read_text(u, "/proc/sys/kernel/random/boot_id") ?: "");
	return cache_key_finish(u, key, "guest");
}

/* Returns what read() does, or -1 when nothing came. */
static ssize_t socket_await(int socket)
{
	struct pollfd fd = { .fd = socket, .events = POLLIN };
	char text[4096];

	if (TEMP_FAILURE_RETRY(poll(&fd, 1, PATIENCE_MS)) <= 0)
		return -1;
	return read(socket, text, sizeof(text));
}

/* Waits for init's first word, and then for QEMU to obey and leave. */
static void machine_save(struct machine *machine)
{
	int monitor = machine->sockets[CHANNEL_MONITOR];

	if (socket_await(machine->sockets[CHANNEL_CONTROL]) > 0 &&
	    send(monitor, save_commands, strlen(save_commands), MSG_NOSIGNAL) > 0)
		while (socket_await(monitor) > 0)
			continue;
}

/* QEMU may leave before the command that writes the file, which holds the folder's lock. */
static bool memory_await(struct unit *u, const char *folder)
{
	int lock = open(folder, O_RDONLY | O_CLOEXEC);

	if (lock < 0)
		return false;
	TEMP_FAILURE_RETRY(flock(lock, LOCK_SH));
	close(lock);
	return !access(path_join(u, folder, "memory"), R_OK);
}

static bool snapshot_make(struct unit *u, const struct command *description, const char *folder)
{
	const char *initramfs = path_join(u, folder, "initramfs");
	struct machine machine = { .console = memfd_create("console", MFD_CLOEXEC) };
	bool ok;

	diag_verbose(u, 1, "booting %s, to keep it in the cache", u->kernel->release);
	ok = initramfs_write(u, initramfs) && machine_start(u, &machine, description, folder, -1);
	if (ok) {
		machine_save(&machine);
		machine_stop(&machine);
		ok = memory_await(u, folder);
		if (!ok) {
			diag_fail(
				u,
				"could not boot %s and save it; a guest needs busybox-static, 256 MB of memory, and as much room in the cache",
				u->kernel->release);
			machine_quote(u, machine_console(u, &machine), NULL);
		}
	}
	unlink(initramfs);
	close(machine.console);
	return ok;
}

const char *snapshot_find(struct unit *u, const struct command *description)
{
	const char *name = snapshot_name(u, description);
	const char *entry = cache_find(u, name);
	const char *work = entry ? NULL : cache_begin(u);

	if (work && snapshot_make(u, description, work))
		entry = cache_commit(u, work, name);
	else if (work)
		cache_abandon(u, work);
	return entry ? path_join(u, entry, "memory") : NULL;
}
