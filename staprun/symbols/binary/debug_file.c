#include "staprun/symbols/binary/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/symbols/binary/download.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* How to know the right file: by its build id, or if there is none by its checksum. */
struct wanted {
	const struct binary *binary;
	struct build_id id;
	GElf_Word checksum;
};

struct build_id build_id_make(const void *bytes, ssize_t length)
{
	struct build_id id = { "" };

	for (ssize_t i = 0; length <= BUILD_ID_MOST_BYTES && i < length; i++)
		snprintf(id.digits + 2 * i, sizeof("00"), "%02x", ((const u8 *)bytes)[i]);
	return id;
}

struct build_id elf_build_id(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

	return build_id_make(bytes, length);
}

void debug_file_locate(const struct build_id *id, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id->digits,
		 id->digits + 2);
}

static bool file_fits(int fd, const struct wanted *wanted)
{
	struct stat status;
	bool fits;
	Elf *elf;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    (status.st_dev == wanted->binary->status.st_dev &&
	     status.st_ino == wanted->binary->status.st_ino))
		return false;
	if (!*wanted->id.digits)
		return file_checksum(fd, status.st_size) == wanted->checksum;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	fits = elf && !strcmp(elf_build_id(elf).digits, wanted->id.digits);
	elf_end(elf);
	return fits;
}

static int candidate_open(const char *path, const struct wanted *wanted)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0 || file_fits(fd, wanted))
		return fd;
	close(fd);
	return -1;
}

/* With no link, a file that has the binary's own name may do. */
static int linked_open(const struct wanted *wanted, const char *link)
{
	static const struct {
		const char *root, *below, *ending;
	} places[] = {
		{ "", "", ".debug" },
		{ "", "/.debug", ".debug" },
		{ DEBUG_FOLDER, "", ".debug" },
		{ DEBUG_FOLDER, "", "" },
	};
	const char *own = wanted->binary->path, *slash = strrchr(own, '/');
	char path[2 * PATH_MAX];
	int fd = -1;

	for (size_t i = 0; slash && fd < 0 && i < TL_COUNT_OF(places); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s/%s%s", places[i].root, (int)(slash - own),
			 own, places[i].below, link ?: slash + 1, link ? "" : places[i].ending);
		fd = candidate_open(path, wanted);
	}
	return fd;
}

int debug_file_open(struct binary *binary, Elf *elf)
{
	struct wanted wanted = { binary, elf_build_id(elf), 0 };
	const char *link = dwelf_elf_gnu_debuglink(elf, &wanted.checksum);
	const char *digits = wanted.id.digits;
	char path[PATH_MAX];
	int fd;

	if (!*digits)
		return link ? linked_open(&wanted, link) : -1;
	debug_file_locate(&wanted.id, path);
	fd = candidate_open(path, &wanted);
	if (fd < 0)
		fd = linked_open(&wanted, link);
	return fd >= 0 ? fd : download_open(digits, binary->path, &binary->download);
}
