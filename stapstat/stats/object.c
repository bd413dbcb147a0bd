/* A descriptor's open file and what lies under it: facts from /proc, and counts from objects.stp.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "stapstat/lib/error.h"
#include "stapstat/lib/procfs.h"
#include "stapstat/stats/stats.h"

struct object {
	int pid, fd;
	char link[64];
	char path[PATH_MAX];
	struct stat status;
	struct stapstat_descriptor descriptor;
	struct stapstat_device device; /* if it has that level */
	struct stapstat_io file_io, inner_io;
};

/* A copy of the descriptor, for what only an ioctl tells; or -1, as it takes a debugger's rights.
 */
static int object_borrow(const struct object *object)
{
	int process = syscall(SYS_pidfd_open, object->pid, 0);
	int fd = process < 0 ? -1 : syscall(SYS_pidfd_getfd, process, object->fd, 0);

	if (process >= 0)
		close(process);
	return fd;
}

static void borrowed_close(int fd)
{
	if (fd >= 0)
		close(fd);
}

static uint64_t queue_bytes(int fd, unsigned long request)
{
	int bytes;

	return ioctl(fd, request, &bytes) ? STAPSTAT_NONE : (uint64_t)bytes;
}

static void file_fill(const struct object *object, void *stats)
{
	g_autoptr(GString) info = g_string_new(NULL);
	struct stapstat_file *file = stats;
	const char *flags;

	procfs_read(info, AT_FDCWD, "/proc/%d/fdinfo/%d", object->pid, object->fd);
	flags = procfs_find(info, "flags");
	g_strlcpy(file->path, object->path, sizeof(file->path));
	file->position = procfs_number(info, "pos");
	/* This one belongs to the descriptor, and not to the open file. */
	file->flags = flags ? strtoull(flags, NULL, 8) & ~O_CLOEXEC : STAPSTAT_NONE;
	file->io = object->file_io;
}

static void inode_fill(const struct object *object, void *stats)
{
	*(struct stapstat_inode *)stats = (struct stapstat_inode){
		.number = object->status.st_ino,
		.device = object->status.st_dev,
		.size = object->status.st_size,
		.links = object->status.st_nlink,
		.io = object->inner_io,
	};
}

static void pipe_fill(const struct object *object, void *stats)
{
	int fd = object_borrow(object), capacity = fcntl(fd, F_GETPIPE_SZ);

	*(struct stapstat_pipe *)stats = (struct stapstat_pipe){
		.number = object->status.st_ino,
		.capacity = capacity < 0 ? STAPSTAT_NONE : (uint64_t)capacity,
		.queued_bytes = queue_bytes(fd, FIONREAD),
		.io = object->inner_io,
	};
	borrowed_close(fd);
}

static void socket_fill(const struct object *object, void *stats)
{
	struct stapstat_socket *socket = stats;
	int fd = object_borrow(object);

	getxattr(object->link, "system.sockprotoname", socket->protocol,
		 sizeof(socket->protocol) - 1);
	socket->number = object->status.st_ino;
	socket->receive_queue_bytes = queue_bytes(fd, SIOCINQ);
	socket->send_queue_bytes = queue_bytes(fd, SIOCOUTQ);
	socket->io = object->inner_io;
	borrowed_close(fd);
}

static void terminal_fill(const struct object *object, void *stats)
{
	int fd = object_borrow(object);
	struct winsize size;
	bool sized = !ioctl(fd, TIOCGWINSZ, &size);

	*(struct stapstat_terminal *)stats = (struct stapstat_terminal){
		.device = object->status.st_rdev,
		.rows = sized ? size.ws_row : STAPSTAT_NONE,
		.columns = sized ? size.ws_col : STAPSTAT_NONE,
		.io = object->inner_io,
	};
	borrowed_close(fd);
}

static void device_fill(const struct object *object, void *stats)
{
	*(struct stapstat_device *)stats = object->device;
}

#define LEVEL(name)                                                \
	{                                                          \
#name, sizeof(struct stapstat_##name), name##_fill \
	}

static const struct level {
	const char *name;
	size_t size;
	void (*fill)(const struct object *object, void *stats);
} levels[] = {
	[STAPSTAT_LEVEL_FILE] = LEVEL(file),	     [STAPSTAT_LEVEL_INODE] = LEVEL(inode),
	[STAPSTAT_LEVEL_PIPE] = LEVEL(pipe),	     [STAPSTAT_LEVEL_SOCKET] = LEVEL(socket),
	[STAPSTAT_LEVEL_TERMINAL] = LEVEL(terminal), [STAPSTAT_LEVEL_DEVICE] = LEVEL(device),
};

static const struct {
	const char *name;
	enum stapstat_level inner;
} types[] = {
	[STAPSTAT_TYPE_REGULAR] = { "regular", STAPSTAT_LEVEL_INODE },
	[STAPSTAT_TYPE_DIRECTORY] = { "directory", STAPSTAT_LEVEL_INODE },
	[STAPSTAT_TYPE_PIPE] = { "pipe", STAPSTAT_LEVEL_PIPE },
	[STAPSTAT_TYPE_SOCKET] = { "socket", STAPSTAT_LEVEL_SOCKET },
	[STAPSTAT_TYPE_TERMINAL] = { "terminal", STAPSTAT_LEVEL_TERMINAL },
	[STAPSTAT_TYPE_CHARACTER_DEVICE] = { "character-device", STAPSTAT_LEVEL_INODE },
	[STAPSTAT_TYPE_BLOCK_DEVICE] = { "block-device", STAPSTAT_LEVEL_INODE },
	[STAPSTAT_TYPE_OTHER] = { "other", 0 }, /* they all share one inode */
};

const char *stapstat_level_name(unsigned level)
{
	return level < G_N_ELEMENTS(levels) ? levels[level].name : NULL;
}

const char *stapstat_type_name(unsigned type)
{
	return type < G_N_ELEMENTS(types) ? types[type].name : NULL;
}

/* Each line has a driver's name, its path, a major number, and a minor one or a range of them. */
static bool device_is_terminal(dev_t device)
{
	g_autoptr(GString) text = g_string_new(NULL);

	procfs_read(text, AT_FDCWD, "/proc/tty/drivers");
	for (char *at = text->str; (at = strstr(at, " /dev/")) && (at = strchr(at + 1, ' '));) {
		unsigned long number = strtoul(at, &at, 10), low = strtoul(at, &at, 10);
		unsigned long high = *at == '-' ? strtoul(at + 1, &at, 10) : low;

		if (major(device) == number && minor(device) >= low && minor(device) <= high)
			return true;
	}
	return false;
}

static enum stapstat_type object_type(const struct object *object)
{
	if (g_str_has_prefix(object->path, "anon_inode:"))
		return STAPSTAT_TYPE_OTHER;
	switch (object->status.st_mode & S_IFMT) {
	case S_IFREG:
		return STAPSTAT_TYPE_REGULAR;
	case S_IFDIR:
		return STAPSTAT_TYPE_DIRECTORY;
	case S_IFIFO:
		return STAPSTAT_TYPE_PIPE;
	case S_IFSOCK:
		return STAPSTAT_TYPE_SOCKET;
	case S_IFBLK:
		return STAPSTAT_TYPE_BLOCK_DEVICE;
	case S_IFCHR:
		return device_is_terminal(object->status.st_rdev) ? STAPSTAT_TYPE_TERMINAL
								  : STAPSTAT_TYPE_CHARACTER_DEVICE;
	default:
		return STAPSTAT_TYPE_OTHER;
	}
}

static int descriptor_refuse(int pid, int fd)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
	g_autofree char *valid = procfs_describe(folder);

	return error_set(EBADF, "process %d has no descriptor %d; it has %s", pid, fd, valid);
}

static int object_find(struct object *object, int pid, int fd)
{
	struct stapstat_descriptor *found = &object->descriptor;
	const struct stat *status = &object->status;
	int err = procfs_check_process(pid);

	if (err)
		return err;
	*object = (struct object){ pid, fd, .file_io = IO_UNKNOWN, .inner_io = IO_UNKNOWN };
	g_snprintf(object->link, sizeof(object->link), "/proc/%d/fd/%d", pid, fd);
	if (stat(object->link, &object->status) ||
	    readlink(object->link, object->path, sizeof(object->path) - 1) < 0)
		return errno == ENOENT ? descriptor_refuse(pid, fd)
				       : error_set(errno, "cannot look at %s: %s", object->link,
						   g_strerror(errno));
	found->type = object_type(object);
	found->levels[found->level_count++] = STAPSTAT_LEVEL_FILE;
	if (types[found->type].inner)
		found->levels[found->level_count++] = types[found->type].inner;
	if (S_ISBLK(status->st_mode) ? block_device_read(status->st_rdev, &object->device)
				     : (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)) &&
					       block_device_read(status->st_dev, &object->device))
		found->levels[found->level_count++] = STAPSTAT_LEVEL_DEVICE;
	return 0;
}

static int counts_read(struct script *script, struct object *object, enum stapstat_level level)
{
	uint64_t n[10];
	char *line;
	int got = script_send(script, "%d %d", object->pid, object->fd)
			  ?: script_read_line(script, true, &line);

	if (got < 0)
		return got;
	if (numbers_scan(line, n, G_N_ELEMENTS(n)) != G_N_ELEMENTS(n))
		return descriptor_refuse(object->pid, object->fd);
	if (n[level == STAPSTAT_LEVEL_FILE ? 8 : 9])
		return error_set(
			ENODATA,
			"the I/O of descriptor %d of process %d cannot be counted, since io_uring "
			"has made a multishot request, a splice or one with no completion on it, or its "
			"completions have overflowed",
			object->fd, object->pid);
	object->file_io = (struct stapstat_io){ n[0], n[1], n[2], n[3] };
	object->inner_io = (struct stapstat_io){ n[4], n[5], n[6], n[7] };
	return 0;
}

static int level_check(const struct object *object, enum stapstat_level level)
{
	const struct stapstat_descriptor *found = &object->descriptor;
	g_autoptr(GString) valid = g_string_new(NULL);

	for (uint32_t i = 0; i < found->level_count; i++) {
		if (found->levels[i] == level)
			return 0;
		g_string_append_printf(valid, "%s%s", i ? ", " : "", levels[found->levels[i]].name);
	}
	return error_set(ENOENT, "descriptor %d of process %d has no such level; it has %s",
			 object->fd, object->pid, valid->str);
}

int stapstat_descriptor(struct stapstat *handle G_GNUC_UNUSED, int pid, int fd,
			struct stapstat_descriptor *descriptor, size_t size)
{
	struct object object;
	int err = size_check("descriptor", size, sizeof(*descriptor))
			  ?: object_find(&object, pid, fd);

	if (!err)
		*descriptor = object.descriptor;
	return err;
}

int stapstat_object(struct stapstat *handle, int pid, int fd, enum stapstat_level level,
		    void *stats, size_t size)
{
	struct object object;
	int err = object_find(&object, pid, fd);

	if (!err)
		err = level_check(&object, level);
	if (!err)
		err = size_check(levels[level].name, size, levels[level].size);
	if (!err && handle->objects && level != STAPSTAT_LEVEL_DEVICE)
		err = counts_read(handle->objects, &object, level);
	if (!err)
		levels[level].fill(&object, memset(stats, 0, size));
	return err;
}
