#include "translator/os/files.h"

#include "translator/tree/unit.h"

#include <ftw.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *path_join(struct unit *u, const char *folder, const char *name)
{
	return arena_printf(u->arena, "%s/%s", folder, name);
}

const char *string_adopt(struct unit *u, char *text)
{
	const char *copy = text ? arena_strdup(u->arena, text) : NULL;

	g_free(text);
	return copy;
}

static int name_compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_list(const char *path, const char *suffix)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		if (g_str_has_suffix(name, suffix))
			g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, name_compare);
	return names;
}

static int entry_remove(const char *path, const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	(void)remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, entry_remove, 16, FTW_DEPTH | FTW_PHYS);
}

const char *file_read_text(struct unit *u, const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return string_adopt(u, text);
}

bool file_exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool user_has_home(void)
{
	return g_getenv("HOME") || getpwuid(getuid());
}

GBytes *file_read(struct unit *u, const char *path)
{
	g_autoptr(GError) error = NULL;
	char *bytes;
	gsize length;

	if (g_file_get_contents(path, &bytes, &length, &error))
		return g_bytes_new_take(bytes, length);
	diag_fail(u, "%s", error->message);
	return NULL;
}

bool file_write(struct unit *u, const char *path, const void *bytes, gssize length)
{
	g_autoptr(GError) error = NULL;

	if (g_file_set_contents_full(path, bytes, length,
				     G_FILE_SET_CONTENTS_CONSISTENT |
					     G_FILE_SET_CONTENTS_ONLY_EXISTING,
				     0666, &error))
		return true;
	return diag_fail(u, "cannot write %s: %s", path, error->message);
}

bool file_copy(struct unit *u, const char *from, const char *to)
{
	g_autoptr(GBytes) bytes = file_read(u, from);

	return bytes &&
	       file_write(u, to, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}
