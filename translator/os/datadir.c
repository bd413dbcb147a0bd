/* Finds our own files, starting from where the program is. */
#include "translator/os/files.h"
#include "translator/os/paths.h"

static char *data_dir_find(void)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(program ? program : "/");
	g_autofree char *marker = g_build_filename(folder, "tapline-srcdir", NULL);
	g_autofree char *sources = NULL;
	g_autofree char *moved = g_canonicalize_filename(PKGDATADIR_FROM_BINDIR, folder);

	/* Only a build folder has this file, so an installed program knows of no checkout. */
	if (g_file_get_contents(marker, &sources, NULL, NULL))
		return g_canonicalize_filename(g_strchomp(sources), folder);
	return g_strdup(g_file_test(moved, G_FILE_TEST_IS_DIR) ? moved : PKGDATADIR);
}

const char *data_dir(void)
{
	static char *path;

	if (!path)
		path = data_dir_find();
	return path;
}
