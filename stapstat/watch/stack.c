/* The depth of stacks, as __stack_depth() in tapset/process/resource_values.stp defines it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stapstat/watch/gauge.h"

struct mapping {
	uint64_t start, end;
};

static int mappings_read(int folder, GArray **mappings)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int err = procfs_read(text, folder, "maps");

	*mappings = g_array_new(false, false, sizeof(struct mapping));
	for (char *rest = text->str, *line; (line = strsep(&rest, "\n")) && *line;) {
		struct mapping mapping = { .start = strtoull(line, &line, 16) };

		mapping.end = strtoull(line + (*line == '-'), NULL, 16);
		g_array_append_val(*mappings, mapping);
	}
	return err;
}

static int mapping_compare(const void *address, const void *element)
{
	const struct mapping *mapping = element;

	if (*(const uint64_t *)address < mapping->start)
		return -1;
	return *(const uint64_t *)address >= mapping->end;
}

/* The last word but one in its file "syscall". It is 0 while the thread runs, or once it is gone.
 */
static int stack_pointer_read(pid_t tid, const struct subject *subject, uint64_t *pointer)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int err = procfs_read(text, AT_FDCWD, "/proc/%d/task/%d/syscall", subject->pid, tid);
	g_auto(GStrv) words = g_strsplit(text->str, " ", -1);
	unsigned count = g_strv_length(words);

	*pointer = count >= 3 ? strtoull(words[count - 2], NULL, 16) : 0;
	return err == -ENOENT || err == -ESRCH ? 0 : err;
}

static int stack_read(struct sample *sample, pid_t tid, GArray **mappings)
{
	const struct subject *subject = sample->subject;
	const struct mapping *mapping;
	struct sample own = *sample;
	uint64_t pointer, top = 0;
	size_t size;
	int err;

	if (tid == subject->pid)
		return reading_add_part(sample, tid, -1,
					file_number(subject->folder, "status", "VmStk"));
	err = stack_pointer_read(tid, subject, &pointer);
	if (!err && pointer && !*mappings)
		err = mappings_read(subject->folder, mappings);
	if (err || !pointer || !(*mappings)->len)
		return err;
	mapping = bsearch(&pointer, (*mappings)->data, (*mappings)->len, sizeof(*mapping),
			  mapping_compare);
	if (!mapping)
		return 0;
	if (syscall(SYS_get_robust_list, tid, &top, &size) || !top)
		top = mapping->end;
	if (top < pointer || top > mapping->end)
		return 0;
	own.limit = top - mapping->start;
	return reading_add_part(&own, tid, -1, top - pointer);
}

int stacks_read(struct sample *sample)
{
	g_autoptr(GArray) mappings = NULL;
	g_autoptr(GArray) threads = NULL;
	int err = 0;

	if (sample->subject->domain == DOMAIN_THREAD)
		return stack_read(sample, sample->subject->id, &mappings);
	threads = procfs_list(sample->subject->folder, "task");
	if (!threads)
		return -errno;
	for (unsigned i = 0; i < threads->len && !err; i++)
		err = stack_read(sample, g_array_index(threads, int, i), &mappings);
	return err;
}
