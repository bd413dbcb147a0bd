#include "staprun/symbols/binary/binary.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "core/bytes.h"
#include "staprun/symbols/binary/jit_files.h"
#include "user/clock.h"
#include "user/proc.h"

/*
 * Holding a file does not stop cp from writing over it, and whatever would stop it would alter a
 * program. So a file is copied if that is likely, and less readily if it is only possible.
 */
#define FRESH_SECONDS 3600
#define COPY_MOST_BYTES (32 << 20)
#define COPIES_MOST_BYTES (256 << 20)
#define OLD_COPY_MOST_BYTES (8 << 20)
#define IDLE_COPIES_MOST_BYTES (32 << 20) /* for old files that were mapped before the run */
/* It has the program's headers, and as a rule its build id. */
#define HEAD_BYTES 4096

#define PROC_PATH_BYTES 80

static struct binary *binaries;
static struct binary *uncopied, **uncopied_end = &uncopied;
static void *files; /* a tree, with the latest for each inode */
static void *codes; /* another */
static _Atomic off_t copied_bytes;
static atomic_size_t jit_count;

static struct binary *binary_create(enum binary_kind kind, const char *path, size_t length)
{
	struct binary *binary = quota_alloc(sizeof(*binary) + length + 1);

	if (binary)
		*binary = (struct binary){ .kind = kind,
					   .path = memcpy(binary + 1, path, length),
					   .held = -1,
					   .copy = -1,
					   .jit.dump = -1 };
	return binary;
}

/* Its names and its lines follow each other. */
static size_t code_bytes(const struct code *code)
{
	return code->lines.bytes + code->lines.length - code->name;
}

void binary_destroy(struct binary *binary)
{
	jit_count -= binary->kind == BINARY_JIT;
	if (binary->code.name)
		quota_free((char *)binary->code.name, code_bytes(&binary->code));
	if (binary->jit.dump >= 0)
		close(binary->jit.dump);
	if (binary->held >= 0)
		close(binary->held);
	if (binary->copy >= 0) {
		close(binary->copy);
		copied_bytes -= binary->status.st_size;
		quota_return(binary->status.st_size);
	}
	quota_free(binary, sizeof(*binary) + strlen(binary->path) + 1);
}

static struct binary *binary_list(struct binary *binary)
{
	if (!binary)
		return NULL;
	binary->next = binaries;
	if (binaries)
		binaries->previous = binary;
	return binaries = binary;
}

struct binary *binaries_first(void)
{
	return binaries;
}

void binary_set_shortage(struct binary *binary, enum shortage shortage)
{
	binary->shortage = shortage;
	binary->shortage_time = clock_monotonic_ns();
}

static bool text_starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static int descriptor_reopen(int fd)
{
	char path[PROC_PATH_BYTES];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool statuses_agree(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

u32 file_checksum(int fd, off_t most_bytes)
{
	u8 bytes[4 * HEAD_BYTES];
	u32 sum = 0;

	for (ssize_t at = 0, length;
	     (length = pread(fd, bytes, tl_least(sizeof(bytes), most_bytes - at), at)) > 0;
	     at += length)
		sum = crc32(sum, bytes, length);
	return sum;
}

static u32 held_checksum(int held, off_t most_bytes)
{
	int fd = descriptor_reopen(held);
	u32 sum = fd < 0 ? 0 : file_checksum(fd, most_bytes);

	if (fd >= 0)
		close(fd);
	return sum;
}

/* cp -p keeps the time of writing. The other time cannot be set, but rm and mv change it too. */
static bool file_is_same(const struct binary *binary, int fd, struct stat *now)
{
	if (fstat(fd, now) || !statuses_agree(now, &binary->status))
		return false;
	if (!memcmp(&now->st_ctim, &binary->status.st_ctim, sizeof(now->st_ctim)))
		return true;
	if (binary->copy >= 0)
		return held_checksum(fd, now->st_size) == file_checksum(binary->copy, now->st_size);
	return held_checksum(fd, HEAD_BYTES) == binary->head_checksum;
}

bool binary_confirm(struct binary *binary, int fd)
{
	if (binary->copy >= 0 || file_is_same(binary, fd, &(struct stat){ 0 }))
		return true;
	binary_set_shortage(binary, SHORTAGE_OVERWRITTEN);
	return false;
}

/* A time that is yet to come is that of a server whose clock is ahead. */
static bool file_changed_after(const struct stat *status, const struct region *region)
{
	u64 now = clock_read_ns(CLOCK_REALTIME);
	u64 changed = status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec;

	return changed <= now && now - changed < clock_monotonic_ns() - region->time;
}

static void mapping_link(char path[PROC_PATH_BYTES], const struct region *region)
{
	snprintf(path, PROC_PATH_BYTES, "/proc/%d/map_files/%llx-%llx",
		 proc_living_thread((int)region->pid), region->start, region->end);
}

/*
 * An inode of 0 takes any. Devices are not compared: stacked filesystems and btrfs show stat()
 * another one.
 */
static int file_hold(const char *path, u64 inode, struct stat *status)
{
	int fd = open(path, O_PATH | O_CLOEXEC);

	if (fd < 0 ||
	    (!fstat(fd, status) && S_ISREG(status->st_mode) && (!inode || status->st_ino == inode)))
		return fd;
	close(fd);
	errno = ENOENT;
	return -1;
}

static int file_find_mapped(const struct region *region, struct stat *status)
{
	char link[PROC_PATH_BYTES], path[PATH_MAX + PROC_PATH_BYTES];
	ssize_t length;

	mapping_link(link, region);
	length = readlink(link, path, sizeof(path) - 1);
	path[length < 0 ? 0 : length] = '\0';
	return file_hold(link, strcmp(path, region->path) ? region->inode : 0, status);
}

/* As the process sees the name, and then as we do. */
static int file_find_named(const struct region *region, struct stat *status)
{
	char path[PATH_MAX + PROC_PATH_BYTES];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/root%s", proc_living_thread((int)region->pid),
		 region->path);
	fd = file_hold(path, region->inode, status);
	return fd < 0 ? file_hold(region->path, region->inode, status) : fd;
}

/* A descriptor for reading whatever file is mapped there, or has its name now; or -1. */
static int region_open(const struct region *region)
{
	struct stat now;
	int held = file_find_mapped(region, &now), fd;

	if (held < 0)
		held = file_find_named(region, &now);
	if (held < 0)
		return -1;
	fd = descriptor_reopen(held);
	close(held);
	return fd;
}

int binary_open(const struct binary *binary)
{
	if (binary->copy >= 0)
		return fcntl(binary->copy, F_DUPFD_CLOEXEC, 0);
	if (binary->lacks_descriptor)
		return region_open(&binary->first);
	return binary->held >= 0 ? descriptor_reopen(binary->held) : -1;
}

static void binary_hold(struct binary *binary, int fd)
{
	binary->held = quota_admit(fd, KEEPING_HOLD);
	binary->lacks_descriptor = binary->held < 0 && (errno == EMFILE || errno == ENFILE);
}

static void binary_read_head(struct binary *binary, int held)
{
	char head[HEAD_BYTES] __attribute__((__aligned__(sizeof(u64))));
	int fd = descriptor_reopen(held);
	ssize_t length = fd < 0 ? 0 : pread(fd, head, sizeof(head), 0);

	if (length > 0) {
		binary->head_checksum = crc32(0, (const u8 *)head, length);
		binary->layout = layout_read(fd, head, length);
		binary->engine = engine_recognize(binary->path, fd, binary->layout.code_bytes);
	}
	if (fd >= 0)
		close(fd);
}

/* A file that is no longer mapped may have been written since it was. */
static void binary_find(struct binary *binary, const struct region *region)
{
	int fd = file_find_mapped(region, &binary->status);

	if (fd < 0) {
		fd = file_find_named(&binary->first, &binary->status);
		if (fd >= 0 && file_changed_after(&binary->status, region)) {
			binary_set_shortage(binary, SHORTAGE_OVERWRITTEN);
			close(fd);
			return;
		}
	}
	if (fd >= 0)
		binary_read_head(binary, fd);
	binary_hold(binary, fd);
}

/* A package manager puts a new file in the place of the old. */
static bool binary_is_installed(const struct binary *binary)
{
	static const char *const folders[] = { "/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/" };
	struct statvfs volume;

	for (size_t i = 0; i < TL_COUNT_OF(folders); i++)
		if (text_starts(binary->path, folders[i]) &&
		    !text_starts(binary->path, "/usr/local/"))
			return true;
	return !fstatvfs(binary->held, &volume) && volume.f_flag & ST_RDONLY;
}

static bool binary_deserves_copy(const struct binary *binary)
{
	off_t size = binary->status.st_size, total = copied_bytes + size;

	if (time(NULL) - binary->status.st_mtime <= FRESH_SECONDS)
		return size <= COPY_MOST_BYTES && total <= COPIES_MOST_BYTES;
	return size <= OLD_COPY_MOST_BYTES &&
	       total <= (binary->was_there ? IDLE_COPIES_MOST_BYTES : COPIES_MOST_BYTES) &&
	       !binary_is_installed(binary);
}

static void binary_copy(struct binary *binary)
{
	off_t size = binary->status.st_size;
	int from, to;

	if (!quota_take_spare(size))
		return;
	to = quota_admit(memfd_create("binary", MFD_CLOEXEC), KEEPING_HOLD);
	from = to < 0 ? -1 : binary_open(binary);
	if (from >= 0 && sendfile(to, from, NULL, size) == size &&
	    file_is_same(binary, from, &(struct stat){ 0 })) {
		binary->copy = to;
		copied_bytes += size;
	} else {
		quota_return(size);
	}
	if (to >= 0 && binary->copy < 0)
		close(to);
	if (from >= 0)
		close(from);
}

bool binaries_copy_next(void)
{
	struct binary *binary = uncopied;

	if (!binary)
		return false;
	uncopied = binary->next_to_copy;
	if (!uncopied)
		uncopied_end = &uncopied;
	/* Those before it may have taken the room. */
	if (binary_deserves_copy(binary))
		binary_copy(binary);
	return true;
}

static int binary_compare(const void *left, const void *right)
{
	const struct binary *a = left, *b = right;

	if (a->first.inode != b->first.inode)
		return a->first.inode < b->first.inode ? -1 : 1;
	if (a->first.device != b->first.device)
		return a->first.device < b->first.device ? -1 : 1;
	return strcmp(a->path, b->path);
}

static int code_compare(const void *left, const void *right)
{
	const struct code *a = &((const struct binary *)left)->code;
	const struct code *b = &((const struct binary *)right)->code;

	if (a->first_line != b->first_line)
		return a->first_line < b->first_line ? -1 : 1;
	if (code_bytes(a) != code_bytes(b))
		return code_bytes(a) < code_bytes(b) ? -1 : 1;
	return (int)a->form - (int)b->form ?: memcmp(a->name, b->name, code_bytes(a));
}

struct binary *binary_of_code(const struct code *code)
{
	struct binary **known = tfind(&(struct binary){ .code = *code }, &codes, code_compare);
	struct binary *binary;
	char *copy;

	if (known)
		return *known;
	binary = binary_create(BINARY_CODE, code->language->name, strlen(code->language->name));
	copy = binary ? quota_alloc(code_bytes(code)) : NULL;
	if (copy) {
		binary->code = *code;
		binary->code.name = memcpy(copy, code->name, code_bytes(code));
		binary->code.file = copy + (code->file - code->name);
		binary->code.lines.bytes = copy + (code->lines.bytes - code->name);
		if (tsearch(binary, &codes, code_compare))
			return binary_list(binary);
	}
	if (binary)
		binary_destroy(binary);
	return NULL;
}

void binary_remove(struct binary *binary)
{
	struct binary **known = (struct binary **)tfind(binary, &files, binary_compare);

	if (binary->kind == BINARY_CODE)
		tdelete(binary, &codes, code_compare);
	if (known && *known == binary)
		tdelete(binary, &files, binary_compare);
	*(binary->previous ? &binary->previous->next : &binaries) = binary->next;
	if (binary->next)
		binary->next->previous = binary->previous;
}

/* Whether a new record of a file would be no better than the one that there is. */
static bool binary_repeats(const struct binary *binary, const struct binary *known)
{
	return binary->held < 0 && known->held < 0 && !binary->shortage &&
	       (!binary->lacks_descriptor || (statuses_agree(&binary->status, &known->status) &&
					      binary->head_checksum == known->head_checksum));
}

/* Another CPU's record of a later mapping may have been read first. */
static bool binary_is_of(struct binary *known, const struct region *region)
{
	struct stat now;

	if (known->held < 0 || !file_is_same(known, known->held, &now))
		return false;
	/* Or a chmod would have the whole file compared at every exec. */
	if (known->copy >= 0)
		known->status.st_ctim = now.st_ctim;
	return known->first.time <= region->time || !file_changed_after(&known->status, region);
}

/* A held inode's number cannot go to another file, so a known one needs no opening. */
static struct binary *binary_of_file(const struct region *region, bool was_there)
{
	size_t length = strlen(region->path), mark = strlen(PROC_DELETED);
	struct binary *binary, **known;

	if (length > mark && !strcmp(region->path + length - mark, PROC_DELETED))
		length -= mark;
	binary = binary_create(BINARY_FILE, region->path, length);
	if (!binary)
		return NULL;
	binary->first = *region;
	binary->first.path = binary->path;
	known = (struct binary **)tsearch(binary, &files, binary_compare);
	if (!known || (*known != binary && binary_is_of(*known, region))) {
		binary_destroy(binary);
		return known ? *known : NULL;
	}
	binary_find(binary, region);
	if (*known != binary && binary_repeats(binary, *known)) {
		binary_destroy(binary);
		return *known;
	}
	binary->was_there = was_there;
	if (binary->held >= 0 && binary_deserves_copy(binary)) {
		*uncopied_end = binary;
		uncopied_end = &binary->next_to_copy;
	}
	return *known = binary_list(binary);
}

static int memory_copy(u32 pid, u64 start, size_t bytes)
{
	char path[PROC_PATH_BYTES], *image = malloc(bytes);
	int from, to = -1;

	snprintf(path, sizeof(path), "/proc/%d/mem", proc_living_thread((int)pid));
	from = open(path, O_RDONLY | O_CLOEXEC);
	if (from >= 0 && image && pread(from, image, bytes, (off_t)start) == (ssize_t)bytes &&
	    !memcmp(image, ELFMAG, SELFMAG))
		to = memfd_create("vdso", MFD_CLOEXEC);
	if (to >= 0 && write(to, image, bytes) != (ssize_t)bytes) {
		close(to);
		to = -1;
	}
	if (from >= 0)
		close(from);
	free(image);
	return to;
}

/* There is one for each size of word. */
static struct binary *binary_of_vdso(const struct region *region)
{
	static struct binary *vdsos[2];
	struct binary **vdso = &vdsos[region->start > UINT32_MAX];

	if (!*vdso)
		*vdso = binary_list(binary_create(BINARY_VDSO, "vdso", strlen("vdso")));
	if (*vdso && (*vdso)->copy < 0)
		(*vdso)->copy =
			memory_copy(region->pid, region->start, region->end - region->start);
	return *vdso;
}

struct binary *binary_of_region(const struct region *region, bool was_there)
{
	return strcmp(region->path, "[vdso]") ? binary_of_file(region, was_there)
					      : binary_of_vdso(region);
}

/* A memfd holds either a program or what a JIT wrote. */
static bool region_is_elf(const struct region *region)
{
	char link[PROC_PATH_BYTES], magic[SELFMAG];
	bool is_elf;
	int fd;

	mapping_link(link, region);
	fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	is_elf = read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
	close(fd);
	return is_elf;
}

bool region_is_jit(const struct region *region)
{
	const char *path = region->path;

	if (text_starts(path, "/memfd:"))
		return !region_is_elf(region);
	if (*path != '/')
		return strcmp(path, "[vdso]") != 0;
	return text_starts(path, "//") || text_starts(path, "/dev/zero") ||
	       text_starts(path, "/anon_hugepage");
}

bool region_is_dump(const struct region *region)
{
	return !fnmatch("jit-*.dump*", basename(region->path), 0);
}

void binary_take_dump(struct binary *binary, const struct region *region)
{
	if (binary->jit.dump < 0)
		binary->jit.dump = quota_admit(region_open(region), KEEPING_HOLD);
}

bool binaries_have_jit(void)
{
	return jit_count;
}

/* Whether a file in the process's directory of /proc is another than in ours. */
static bool proc_file_differs(u32 pid, const char *name, char path[PROC_PATH_BYTES])
{
	struct stat ours, its;

	snprintf(path, PROC_PATH_BYTES, "/proc/self/%s", name);
	if (stat(path, &ours))
		return false;
	snprintf(path, PROC_PATH_BYTES, "/proc/%d/%s", proc_living_thread((int)pid), name);
	return !stat(path, &its) && (ours.st_dev != its.st_dev || ours.st_ino != its.st_ino);
}

bool process_is_contained(u32 pid)
{
	char path[PROC_PATH_BYTES];

	return proc_file_differs(pid, "ns/pid", path) || proc_file_differs(pid, "root/tmp", path);
}

struct binary *binary_of_jit(u32 pid)
{
	struct binary *binary = binary_create(BINARY_JIT, "jit", strlen("jit"));
	char path[PROC_PATH_BYTES];

	if (!binary)
		return NULL;
	jit_count++;
	binary->first.pid = pid;
	binary->jit.language = &language_other_jit;
	if (proc_file_differs(pid, "root/tmp", path))
		binary_hold(binary, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	jit_process_read(&binary->jit, pid);
	return binary_list(binary);
}
