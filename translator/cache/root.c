/*
 * Where the cache is. If the user's own folder cannot be written, what it lacks is kept in a spare
 * one among the temporary files, since a module has to outlast the stap that built it.
 */
#include "config.h"

#include "translator/cache/cache.h"

#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* For the largest entry, a guest's memory. */
#define ENOUGH_BYTES (256LL << 20)
#define ENOUGH_FILES 256

struct cache_choice {
	const char *root;
	const char *
		exposed; /* the user's folder that others can write, if that is why there is none */
};

static const char *setting_get(const char *name)
{
	const char *value = g_getenv(name);

	return value && *value ? value : NULL;
}

/* NULL for a user with no home. */
static const char *own_path(struct unit *u)
{
	const char *chosen = setting_get("TAPLINE_CACHE");

	if (!chosen && (setting_get("XDG_CACHE_HOME") || user_has_home()))
		chosen = path_join(u, g_get_user_cache_dir(), PACKAGE_TARNAME);
	return chosen ? string_adopt(u, g_canonicalize_filename(chosen, NULL)) : NULL;
}

/* What is in the cache gets loaded into the kernel, so nobody else may be able to change it. */
static bool folder_is_private(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_uid == geteuid() &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* The first of the cache's folders that is not private, or NULL. */
static const char *exposed_folder(struct unit *u, const char *root)
{
	static const char *const names[] = { "entries", "kernels", "work" };

	if (!folder_is_private(root))
		return root;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const char *path = path_join(u, root, names[i]);

		if (file_exists(path) && !folder_is_private(path))
			return path;
	}
	return NULL;
}

const char *cache_root_existing(struct unit *u)
{
	const char *root = own_path(u);

	return !root || exposed_folder(u, root) ? NULL : root;
}

/* The free bytes, up to enough. A quota shows only in trying. */
static gint64 root_room(struct unit *u, const char *root)
{
	const char *entries = path_join(u, root, "entries"), *work = path_join(u, root, "work");
	char *trial = arena_printf(u->arena, "%s/XXXXXX", work);
	struct statvfs disk;

	if (g_mkdir_with_parents(entries, 0700) || access(entries, W_OK | X_OK) ||
	    g_mkdir_with_parents(work, 0700) || !g_mkdtemp(trial))
		return 0;
	rmdir(trial);
	/* Some filesystems keep no count of blocks, or of files. */
	if (statvfs(root, &disk) || !disk.f_blocks)
		return ENOUGH_BYTES;
	if (disk.f_files && disk.f_favail < ENOUGH_FILES)
		return 1;
	return MIN((gint64)(disk.f_bavail * disk.f_frsize), ENOUGH_BYTES - 1) + 1;
}

/* Anyone may have taken its name first, and could turn a link elsewhere after the check. */
static const char *spare_make(struct unit *u, const char *parent)
{
	g_autofree char *whole = g_canonicalize_filename(parent, NULL);
	char *path = arena_printf(u->arena, "%s/" PACKAGE_TARNAME "-cache-%u", whole, geteuid());

	(void)mkdir(path, 0700);
	if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !exposed_folder(u, path))
		return path;
	return g_mkdtemp(arena_printf(u->arena, "%s-XXXXXX", path));
}

static struct cache_choice root_choose(struct unit *u)
{
	const char *const parents[] = { g_get_tmp_dir(), "/var/tmp" };
	struct cache_choice choice = { 0 };
	const char *own = own_path(u);
	gint64 most = 0;

	if (own && !g_mkdir_with_parents(own, 0700) && !access(own, W_OK)) {
		choice.exposed = exposed_folder(u, own);
		if (choice.exposed)
			return choice;
		most = root_room(u, own);
		choice.root = most ? own : NULL;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(parents) && most < ENOUGH_BYTES; i++) {
		const char *spare = spare_make(u, parents[i]);
		gint64 room = spare ? root_room(u, spare) : 0;

		if (room > most) {
			diag_verbose(u, 1, "the cache is unwritable or short of room; using %s",
				     spare);
			choice.root = spare;
			most = room;
		}
	}
	return choice;
}

const char *cache_root_writable(struct unit *u)
{
	if (!u->cache) {
		u->cache = arena_new(u->arena, struct cache_choice);
		*u->cache = root_choose(u);
	}
	return u->cache->root;
}

const char *cache_root(struct unit *u)
{
	if (cache_root_writable(u))
		return u->cache->root;
	if (u->cache->exposed)
		diag_fail(u,
			  "another user can write to the cache %s; own it and run 'chmod go-w' on "
			  "it, or set TAPLINE_CACHE to a private directory",
			  u->cache->exposed);
	else
		diag_fail(
			u,
			"there is nowhere to build; set TMPDIR to a directory that you can write");
	return NULL;
}
