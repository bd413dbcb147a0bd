#include "translator/front/search.h"
#include "translator/arch/arch.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct search {
	struct unit *u;
	GHashTable *seen; /* "device:inode", since folders overlap and files have several names */
	GPtrArray *subfolders;
	void (*each)(const char *path, bool trusted, void *data);
	void *data;
};

/* The folders that our own libraries are kept in. */
static const char *const subjects[] = { "base",	   "event",    "kernel",  "network", "output",
					"process", "stapstat", "storage", "values" };

/* The most specific first: 6.1.0-9-amd64/x86_64/, 6.1.0-9-amd64/, 6.1.0/x86_64/, and so on. */
static GPtrArray *subfolders_list(const struct unit *u)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *version = g_strdup(u->kernel->release);

	for (char *cut = version; cut;) {
		g_ptr_array_add(list, g_strdup_printf("/%s/%s", version, u->arch->name));
		g_ptr_array_add(list, g_strdup_printf("/%s", version));
		cut = strchr(version, '-');
		cut = cut ? cut : strrchr(version, '.');
		if (cut)
			*cut = '\0';
	}
	g_ptr_array_add(list, g_strdup_printf("/%s", u->arch->name));
	g_ptr_array_add(list, g_strdup(""));
	g_ptr_array_add(list, g_strdup_printf("/linux/%s", u->arch->name));
	g_ptr_array_add(list, g_strdup("/linux"));
	return list;
}

static bool file_is_new(struct search *search, const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) &&
	       g_hash_table_add(search->seen, g_strdup_printf("%jx:%jx", (uintmax_t)st.st_dev,
							      (uintmax_t)st.st_ino));
}

static int entry_is_script(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && (g_str_has_suffix(entry->d_name, ".stp") ||
					   g_str_has_suffix(entry->d_name, ".stpm"));
}

static void folder_read(struct search *search, const char *folder, GPtrArray *paths)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, entry_is_script, NULL);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR)
		diag_warning(search->u, (struct range){ 0 }, "cannot search '%s': %s", folder,
			     g_strerror(errno));
	for (int i = 0; i < count; i++) {
		g_ptr_array_add(paths, g_build_filename(folder, entries[i]->d_name, NULL));
		free(entries[i]);
	}
	free(entries);
}

static int names_compare(const void *a, const void *b)
{
	return strcmp(strrchr(*(char *const *)a, '/'), strrchr(*(char *const *)b, '/'));
}

/* Our subjects count as part of the folder, so it makes no difference which of them has a file. */
static void folder_search(struct search *search, const char *folder, bool trusted, bool by_subject)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	folder_read(search, folder, paths);
	for (size_t i = 0; by_subject && i < G_N_ELEMENTS(subjects); i++) {
		g_autofree char *subject = g_build_filename(folder, subjects[i], NULL);

		folder_read(search, subject, paths);
	}
	g_ptr_array_sort(paths, names_compare);
	for (guint i = 0; i < paths->len; i++)
		if (file_is_new(search, paths->pdata[i]))
			search->each(paths->pdata[i], trusted, search->data);
}

static void tree_search(struct search *search, const char *root, bool trusted)
{
	if (!g_file_test(root, G_FILE_TEST_IS_DIR)) {
		diag_verbose(search->u, 1, "the library directory '%s' does not exist", root);
		return;
	}
	for (unsigned i = 0; i < search->subfolders->len; i++) {
		g_autofree char *folder = g_strconcat(root, search->subfolders->pdata[i], NULL);

		folder_search(search, folder, trusted, trusted && !strcmp(folder, root));
	}
}

void library_search(struct unit *u, void (*each)(const char *path, bool trusted, void *data),
		    void *data)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) subfolders = subfolders_list(u);
	g_autofree char *own = g_build_filename(data_dir(), "tapset", NULL);
	const char *variable = g_getenv("SYSTEMTAP_TAPSET");
	g_auto(GStrv) from_environment = g_strsplit(variable ? variable : "", ":", 0);
	struct search search = { u, seen, subfolders, each, data };

	if (u->options->script_path)
		file_is_new(&search, u->options->script_path);
	tree_search(&search, own, true);
	for (char **root = from_environment; *root; root++)
		tree_search(&search, *root, false);
	for (unsigned i = 0; i < u->options->include_dirs->len; i++)
		tree_search(&search, u->options->include_dirs->pdata[i], false);
}
