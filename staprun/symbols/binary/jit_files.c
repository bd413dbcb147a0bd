#include "staprun/symbols/binary/jit_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "core/bytes.h"
#include "user/clock.h"

#define CHECKED_BYTES 4096
/* A file's time is that of the last tick, and a process's start is in hundredths of a second. */
#define CLOCK_SLACK_NS (50 * NS_PER_MS)
#define START_FIELD 22 /* of /proc/PID/stat */
#define DUMP_MAGIC 0x4a695444
#define DUMP_HAS_CYCLES 1
#define DUMP_MOST_NAME_BYTES 4096

u64 jit_run_start;

struct reading {
	struct jit_reader *reader;
	FILE *file;
	jit_line_fn *take;
	void *arg;
};

static FILE *proc_open(u32 pid, const char *name)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

/* The last number of the line NSpid is that in the innermost namespace. */
static void status_read(struct jit_process *process, FILE *file, char **line, size_t *room)
{
	while (getline(line, room, file) > 0) {
		sscanf(*line, "Name:\t%15[ -~]", process->name);
		if (!strncmp(*line, "NSpid:\t", strlen("NSpid:\t")))
			process->own_pid = strtoul(strrchr(*line, '\t'), NULL, 10);
	}
}

static u64 start_read(FILE *file, char **line, size_t *room)
{
	const char *at = getdelim(line, room, '\0', file) > 0 ? strrchr(*line, ')') : NULL;

	for (int field = 2; at && field < START_FIELD; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) : 0;
}

void jit_process_read(struct jit_process *process, u32 pid)
{
	FILE *status = proc_open(pid, "status"), *stat = proc_open(pid, "stat");
	char *line = NULL;
	size_t room = 0;

	process->own_pid = pid;
	if (status) {
		status_read(process, status, &line, &room);
		fclose(status);
	}
	if (stat) {
		process->start = start_read(stat, &line, &room);
		fclose(stat);
	}
	free(line);
}

/* How long ago the file was written. */
static u64 file_age(const struct stat *status)
{
	u64 written = status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
	u64 now = clock_read_ns(CLOCK_REALTIME);

	return now > written ? now - written : 0;
}

static u32 tail_checksum(int fd, off_t end)
{
	u8 bytes[CHECKED_BYTES];
	off_t wanted = (off_t)tl_least(sizeof(bytes), end);
	ssize_t length = pread(fd, bytes, wanted, end - wanted);

	return length > 0 ? crc32(0, bytes, length) : 0;
}

/* "START SIZE NAME", in hexadecimal. */
static void map_line_take(const struct reading *r, char *text, struct jit_line line)
{
	line.start = strtoull(text, &text, 16);
	line.size = strtoull(text, &text, 16);
	line.name = text + strspn(text, " \t");
	line.name[strcspn(line.name, "\r\n")] = '\0';
	if (*line.name)
		r->take(r->arg, &line);
}

/*
 * A perf map has no times but its own, which is that of its last line. Others that were added came
 * after it was last read. Half a line counts only once nothing more can come.
 */
static void map_lines_read(const struct reading *r, const struct stat *status, bool has_ended)
{
	struct jit_reader *reader = r->reader;
	const u64 now = clock_monotonic_ns(), written = now - tl_least(file_age(status), now);
	struct jit_line line = { .time = reader->offset ? reader->read_time : written,
				 .is_stale = written < jit_run_start };
	char *text = NULL;
	size_t room = 0;
	ssize_t length;

	fseeko(r->file, reader->offset, SEEK_SET);
	while ((length = getline(&text, &room, r->file)) > 0 &&
	       (text[length - 1] == '\n' || has_ended)) {
		reader->offset += length;
		if (reader->offset >= status->st_size && line.time < written)
			line.time = written;
		if (!reader->has_read)
			line.time = 0;
		map_line_take(r, text, line);
	}
	free(text);
	reader->status = *status;
	reader->checksum = tail_checksum(fileno(r->file), reader->offset);
	reader->has_read = true;
}

static bool map_is_unchanged(const struct jit_reader *reader, const struct stat *status)
{
	return status->st_ino == reader->status.st_ino &&
	       status->st_size == reader->status.st_size &&
	       !memcmp(&status->st_mtim, &reader->status.st_mtim, sizeof(status->st_mtim));
}

static bool map_is_rewritten(const struct jit_reader *reader, int fd, const struct stat *status)
{
	return status->st_ino != reader->status.st_ino ||
	       status->st_size <= reader->status.st_size ||
	       tail_checksum(fd, reader->offset) != reader->checksum;
}

/*
 * Anybody can write in that directory, so only a plain file will do. One that is older than the
 * process is of another that had its number.
 */
static void map_read(const struct binary *binary, struct reading *r)
{
	const struct jit_process *process = &binary->jit;
	struct jit_reader *reader = r->reader;
	struct stat status;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "%sperf-%u.map", binary->held < 0 ? "/tmp/" : "",
		 process->own_pid);
	fd = openat(binary->held, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    file_age(&status) < clock_read_ns(CLOCK_BOOTTIME) - process->start + CLOCK_SLACK_NS &&
	    (!map_is_unchanged(reader, &status) ||
	     (process->has_ended && reader->offset < status.st_size)))
		r->file = fdopen(fd, "r");
	if (!r->file) {
		close(fd);
		return;
	}
	if (!map_is_unchanged(reader, &status) && map_is_rewritten(reader, fd, &status))
		reader->offset = 0;
	map_lines_read(r, &status, process->has_ended);
	fclose(r->file);
}

struct dump_header {
	u32 magic, version, bytes, machine, unused, pid;
	u64 time, flags;
};

enum dump_kind {
	DUMP_LOAD,
	DUMP_MOVE,
};

struct dump_record {
	u32 kind, bytes;
	u64 time;
	u32 pid, tid;
	u64 address;
	union {
		struct {
			u64 start, size, index;
			char name[DUMP_MOST_NAME_BYTES];
		} load;
		struct {
			u64 from, start, size;
		} move;
	};
};

static void dump_record_take(const struct reading *r, struct dump_record *record, size_t bytes,
			     u64 time)
{
	struct jit_line line = { .time = time };

	if (record->kind == DUMP_LOAD && bytes > offsetof(struct dump_record, load.name)) {
		((char *)record)[bytes - 1] = '\0';
		line.start = record->load.start;
		line.size = record->load.size;
		line.name = record->load.name;
	} else if (record->kind == DUMP_MOVE && bytes >= offsetof(struct dump_record, load.name)) {
		line.start = record->move.start;
		line.size = record->move.size;
		line.moved_from = record->move.from;
	}
	r->take(r->arg, &line);
}

/* The format is that of perf's jitdump specification. */
static void dump_read(int fd, const struct reading *r)
{
	const size_t least = offsetof(struct dump_record, pid);
	struct jit_reader *reader = r->reader;
	struct dump_header header;
	struct dump_record record;
	struct stat status;
	ssize_t length;

	if (fstat(fd, &status) || pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.magic != DUMP_MAGIC)
		return;
	if (!reader->is_dump)
		reader->offset = header.bytes;
	reader->is_dump = true;
	while ((length = pread(fd, &record, sizeof(record), reader->offset)) >= (ssize_t)least &&
	       record.bytes >= least && record.bytes <= status.st_size - reader->offset) {
		/* Cycles, or the times of another clock, are no use here. */
		bool is_dated =
			!(header.flags & DUMP_HAS_CYCLES) && record.time <= clock_monotonic_ns();

		reader->offset += record.bytes;
		reader->latest = is_dated ? record.time : CLOCK_NEVER;
		dump_record_take(r, &record, tl_least(length, record.bytes),
				 is_dated ? record.time : reader->read_time);
	}
}

void jit_files_read(struct binary *binary, struct jit_reader *reader, jit_line_fn *take, void *arg)
{
	struct reading r = { reader, NULL, take, arg };
	const u64 now = clock_monotonic_ns();

	if (binary->jit.dump >= 0)
		dump_read(binary->jit.dump, &r);
	else if (binary->lacks_descriptor)
		binary_set_shortage(binary, SHORTAGE_DESCRIPTORS);
	else
		map_read(binary, &r);
	reader->read_time = now;
}
