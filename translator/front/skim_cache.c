/* Keeping records between runs. Each ends in a NUL. */
#include "translator/front/skim.h"

#include "translator/cache/cache.h"
#include "translator/os/files.h"

#include <string.h>

#define RECORDS_FILE "records"

const char *skims_name(struct unit *u, const GPtrArray *paths)
{
	GChecksum *key = cache_key_new();

	cache_key_add_file(key, "/proc/self/exe");
	for (guint i = 0; i < paths->len; i++)
		cache_key_add_file(key, paths->pdata[i]);
	return path_join(u, cache_key_finish(u, key, "library"), RECORDS_FILE);
}

const char **skims_find(struct unit *u, const char *name, unsigned count)
{
	const char **records = arena_array(u->arena, const char *, count + 1);
	g_autoptr(GBytes) bytes = cache_note_find(u, name);
	gsize length = 0, at = 0;
	const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;

	if (!bytes)
		return NULL;
	for (unsigned i = 0; i < count; i++) {
		if (at >= length)
			return NULL;
		records[i] = arena_strdup(u->arena, text + at);
		at += strlen(records[i]) + 1;
	}
	return records;
}

void skims_keep(struct unit *u, const char *name, const char **records, unsigned count)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned i = 0; i < count; i++)
		g_string_append_len(text, records[i], (gssize)strlen(records[i]) + 1);
	cache_note_keep(u, name, text->str, text->len);
}
