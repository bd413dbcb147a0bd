/* A snapshot from the module of tasks.stp, which describes the requests and their answers. */
#include <errno.h>
#include <string.h>

#include "stapstat/bulk/bulk.h"
#include "stapstat/lib/error.h"
#include "stapstat/lib/procfs.h"

/* A record that ends an answer. Its pid is where the next batch starts, or 0. */
#define TAG_BATCH 0
/* It stands for a record that would have taken the module too long. Its tid is that one's tag. */
#define TAG_DEFERRED 1
#define ADDED_TAGS_BIT 1u

/* Where a record is in the buffer, which moves as it grows. */
struct entry {
	int32_t pid, rank;
	guint offset;
};

/* The module gives the host's numbers, paths and times, and /proc those of its reader. */
static int namespaces_check(void)
{
	static const char *const kinds[] = { "user", "pid", "cgroup", "time" };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (!namespace_is_first(kinds[i]))
			return error_set(EPERM, "the module cannot see as this %s namespace does",
					 kinds[i]);
	return 0;
}

static int definition_add(struct stapstat *handle, const char *line)
{
	g_autoptr(GByteArray) padded = g_byte_array_new();
	g_autoptr(GString) record = g_string_new(NULL);
	char *names;
	uint64_t tag = g_ascii_strtoull(line, &names, 10);

	for (guint i = 0; i < handle->definitions->len; i++)
		if (((struct stapstat_definition_record *)handle->definitions->pdata[i])->tag ==
		    tag)
			return error_set(EEXIST, "two tapsets add the tag %" G_GUINT64_FORMAT, tag);
	g_string_set_size(record, offsetof(struct stapstat_definition_record, tag));
	g_string_append_len(record, (const char *)&tag, sizeof(tag));
	g_string_append(record, g_strchug(names));
	stream_add(padded, STAPSTAT_TAG_DEFINITION, 0, 0, record->str, record->len + 1);
	g_ptr_array_add(handle->definitions, g_byte_array_steal(padded, NULL));
	return 0;
}

static int definitions_read(struct stapstat *handle)
{
	int err = script_send(handle->bulk, "tags");
	char *line;

	while (!err && (err = script_read_line(handle->bulk, true, &line)) > 0)
		if (!*line || (err = definition_add(handle, line)))
			break;
	return MIN(err, 0);
}

static void module_stop(struct stapstat *handle)
{
	script_stop(g_steal_pointer(&handle->bulk));
	g_ptr_array_set_size(handle->definitions, 0);
}

int bulk_module_start(struct stapstat *handle)
{
	int err = namespaces_check();

	if (!err)
		err = script_start("bulk/tasks", (const char *[]){ "-b", "1", NULL },
				   &handle->bulk);
	if (!err)
		err = definitions_read(handle);
	if (err)
		module_stop(handle);
	return err;
}

static bool tag_is_selected(const struct selection *selection, unsigned tag)
{
	for (guint i = 0; tag >= STAPSTAT_TAG_FIRST_ADDED && i < selection->added->len; i++)
		if (((struct stapstat_definition_record *)selection->added->pdata[i])->tag == tag)
			return true;
	return tag < STAPSTAT_TAG_FIRST_ADDED;
}

/* Appends the next record to `buffer`. */
static int record_read(struct script *script, GByteArray *buffer, struct stapstat_record *header)
{
	int err = script_read(script, header, sizeof(*header));
	guint at = buffer->len;

	if (err)
		return err;
	if (header->size < sizeof(*header) || header->size % 8 || header->size > G_MAXUINT16)
		return error_set(EBADMSG, "the module wrote what is not a record; a tapset that "
					  "adds tags must print only with bulk_put()");
	g_byte_array_set_size(buffer, at + header->size);
	memcpy(buffer->data + at, header, sizeof(*header));
	return script_read(script, buffer->data + at + sizeof(*header),
			   header->size - sizeof(*header));
}

/* Puts what /proc has in the place of the last record. The process may have gone meanwhile. */
static int record_replace(GByteArray *buffer, struct stapstat_record *header)
{
	struct selection selection = { .pid = header->pid, .tags = 1u << (header->tid & 31) };

	g_byte_array_set_size(buffer, buffer->len - header->size);
	header->tid = 0;
	return bulk_proc_read(&selection, buffer);
}

/* Returns where the next batch starts, or 0 after the last. */
static int batch_read(struct script *script, const struct selection *selection, GByteArray *buffer,
		      GArray *entries)
{
	int next = -1;

	for (;;) {
		struct entry entry = { .offset = buffer->len };
		struct stapstat_record header;
		int err = record_read(script, buffer, &header);

		if (!err && header.tag == TAG_DEFERRED)
			err = record_replace(buffer, &header);
		if (err)
			return err;
		if (header.tag == STAPSTAT_TAG_END)
			return next >= 0 ? next
					 : error_set(ENOBUFS, "part of the snapshot was lost");
		entry.pid = header.pid;
		entry.rank = !header.tid ? -1 : header.tid == header.pid ? 0 : header.tid;
		if (header.tag == TAG_BATCH)
			next = header.pid;
		else if (entry.offset < buffer->len && tag_is_selected(selection, header.tag))
			g_array_append_val(entries, entry);
	}
}

static int entry_compare(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->pid != b->pid ? a->pid - b->pid : a->rank - b->rank;
}

/* The module goes by thread number, which mixes the threads of processes. The sort is stable. */
static void entries_append(GArray *entries, const GByteArray *buffer, GByteArray *stream)
{
	const struct entry *entry = (const void *)entries->data;
	guint ordered = 1;

	while (ordered < entries->len && entry_compare(&entry[ordered - 1], &entry[ordered]) <= 0)
		ordered++;
	if (ordered < entries->len)
		g_array_sort(entries, entry_compare);
	for (guint i = 0; i < entries->len; i++) {
		const guint8 *record = buffer->data + entry[i].offset;

		g_byte_array_append(stream, record, ((const struct stapstat_record *)record)->size);
	}
}

int bulk_module_read(struct stapstat *handle, const struct selection *selection, GByteArray *stream)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	g_autoptr(GByteArray) buffer = g_byte_array_new();
	unsigned tags = selection->tags | (selection->added->len ? ADDED_TAGS_BIT : 0);
	int next = 1;

	while (next > 0) {
		int err = script_send(handle->bulk, "%d %d %u", next, selection->pid, tags);

		next = err ? err : batch_read(handle->bulk, selection, buffer, entries);
	}
	/* The rest of a broken answer would pass for the next one. */
	if (next < 0)
		module_stop(handle);
	else
		entries_append(entries, buffer, stream);
	return next;
}
