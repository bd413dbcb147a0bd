/* /tmp/perf-PID.map, to which a JIT appends a line "START SIZE NAME" for each function. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "staprun/symbols/binary/symtab.h"

#define SETTLE_LINES 4096

static size_t name_weight(const char *name)
{
	return 2 * sizeof(struct function) + strlen(name) + 1;
}

static void name_free(const char *name)
{
	quota_return(name_weight(name));
	free((char *)name);
}

/* Code may be written where other code was, so a later line outranks an earlier one. */
static void line_add(struct binary *binary, char *line)
{
	u64 start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
	struct symtab *table = binary->jit_symbols;
	char *name;

	line += strspn(line, " \t");
	line[strcspn(line, "\r\n")] = '\0';
	if (!size || !*line)
		return;
	if (!quota_take_spare(name_weight(line))) {
		binary_set_shortage(binary, SHORTAGE_MEMORY);
		return;
	}
	name = strdup(line);
	if (name && symtab_add(table, start, size, name, table->count))
		return;
	quota_return(name_weight(line));
	free(name);
}

/* Leaves one line for each address, which any that are added will outrank. */
static void lines_settle(struct symtab *table)
{
	size_t kept = 0;

	symtab_sort(table);
	for (size_t i = 0; i < table->count; i++) {
		struct function *f = &table->functions[i];

		f->rank = 0;
		if (i + 1 < table->count && f[1].start == f->start)
			name_free(f->name);
		else
			table->functions[kept++] = *f;
	}
	table->count = kept;
}

/* The binary's st_size is how far the whole lines that have been read go. */
static void lines_read(struct binary *binary, FILE *file)
{
	char *line = NULL;
	size_t room = 0, settled = binary->jit_symbols->count;
	ssize_t length;

	fseeko(file, binary->status.st_size, SEEK_SET);
	while ((length = getline(&line, &room, file)) > 0) {
		if (line[length - 1] == '\n')
			binary->status.st_size += length;
		line_add(binary, line);
		if (binary->jit_symbols->count > 2 * settled + SETTLE_LINES) {
			lines_settle(binary->jit_symbols);
			settled = binary->jit_symbols->count;
		}
	}
	free(line);
	lines_settle(binary->jit_symbols);
}

/* Anybody can write in that folder, so only a plain file will do. */
static void map_read(struct binary *binary)
{
	struct stat status;
	FILE *file = NULL;
	char path[32];
	int fd;

	if (binary->lacks_descriptor) {
		binary_set_shortage(binary, SHORTAGE_DESCRIPTORS);
		return;
	}
	snprintf(path, sizeof(path), "%sperf-%u.map", binary->held < 0 ? "/tmp/" : "",
		 binary->own_pid);
	fd = openat(binary->held, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size > binary->status.st_size)
		file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return;
	}
	lines_read(binary, file);
	fclose(file);
}

bool jit_function(struct binary *binary, u64 address, struct function *function)
{
	const struct function *nearest;

	if (!binary->jit_symbols)
		binary->jit_symbols = calloc(1, sizeof(*binary->jit_symbols));
	if (!binary->jit_symbols)
		return false;
	map_read(binary);
	nearest = symtab_nearest(binary->jit_symbols, address);
	if (!nearest || address - nearest->start >= nearest->size)
		return false;
	*function = *nearest;
	function->name = strdup(nearest->name);
	return function->name;
}

void jit_unload(struct binary *binary)
{
	if (!binary->jit_symbols)
		return;
	for (size_t i = 0; i < binary->jit_symbols->count; i++)
		name_free(binary->jit_symbols->functions[i].name);
	symtab_destroy(binary->jit_symbols);
	binary->jit_symbols = NULL;
	binary->status.st_size = 0;
}
