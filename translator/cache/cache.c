#include "config.h"

#include "translator/cache/cache.h"

#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define DEFAULT_MEGABYTES 2048
/* Measuring the cache takes a walk, which not every run should pay for. */
#define TRIM_INTERVAL_SECONDS 600
/* An entry that was used this lately may be in use by another run. */
#define GRACE_SECONDS 600
#define STALE_WORK_SECONDS (24L * 3600)
#define DIGEST_DIGITS 24
/* In every key, so that programs which lay entries out differently can share a cache. */
#define LAYOUT "3"
#define SUM_FILE ".sum"

static const char *cache_fail(struct unit *u, const char *path)
{
	diag_fail(u, "cannot make %s: %s; set TAPLINE_CACHE to a directory that you can write",
		  path, strerror(errno));
	return NULL;
}

static const char *folder_get(struct unit *u, const char *name)
{
	const char *root = cache_root(u);

	return root ? path_join(u, root, name) : NULL;
}

GChecksum *cache_key_new(void)
{
	GChecksum *key = g_checksum_new(G_CHECKSUM_SHA256);

	cache_key_add(key, PACKAGE_VERSION " " LAYOUT);
	return key;
}

void cache_key_add(GChecksum *key, const char *text)
{
	g_checksum_update(key, (const guchar *)text, (gssize)strlen(text) + 1);
}

void cache_key_add_file(GChecksum *key, const char *path)
{
	struct stat status;

	if (!path || stat(path, &status) != 0)
		return;

	gint64 facts[] = { status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec };

	cache_key_add(key, path);
	g_checksum_update(key, (const guchar *)facts, sizeof(facts));
}

void cache_key_add_tree(GChecksum *key, const char *path)
{
	g_autoptr(GPtrArray) names = folder_list(path, "");

	for (guint i = 0; i < names->len; i++) {
		g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);

		/* Among our files, only folders have no dot in their names. */
		if (strchr(names->pdata[i], '.'))
			cache_key_add_file(key, child);
		else
			cache_key_add_tree(key, child);
	}
}

void cache_key_add_contents(GChecksum *key, const char *path)
{
	g_autofree char *text = NULL, *digest = NULL;

	/* Nobody chooses these files to collide, and MD5 takes a fifth of the time. */
	if (g_file_get_contents(path, &text, NULL, NULL))
		digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
	cache_key_add(key, digest ? digest : "");
}

void cache_key_add_kernel_code(GChecksum *key, const char *text)
{
	g_autofree char *unique = NULL;

	cache_key_add(key, text);
	/* kbuild searches no folder of the user's, so such a header is named by its path. */
	if (!strstr(text, "include") ||
	    !g_regex_match_simple("#\\s*include\\s*([^\\s<\"]|[<\"](/|\\.\\./))", text, G_REGEX_RAW,
				  0))
		return;
	unique = g_uuid_string_random();
	cache_key_add(key, unique);
}

const char *cache_key_finish(struct unit *u, GChecksum *key, const char *kind)
{
	const char *name =
		arena_printf(u->arena, "%s-%.*s", kind, DIGEST_DIGITS, g_checksum_get_string(key));

	g_checksum_free(key);
	return name;
}

/* The bytes in a folder's files, but for hidden ones. */
static gint64 folder_size(const char *path)
{
	g_autoptr(GPtrArray) names = folder_list(path, "");
	gint64 size = 0;

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *child = g_build_filename(path, name, NULL);
		struct stat status;

		if (name[0] != '.' && lstat(child, &status) == 0)
			size += S_ISDIR(status.st_mode) ? folder_size(child) : status.st_size;
	}
	return size;
}

static GBytes *file_map(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);

	return file ? g_mapped_file_get_bytes(file) : NULL;
}

static uint64_t name_sum(const char *name, uint64_t before)
{
	return XXH3_64bits_withSeed(name, strlen(name), before);
}

/* Of the entry's name, and of the names and contents of its files. NULL if one cannot be read. */
static const char *entry_sum(struct unit *u, const char *folder, const char *name)
{
	g_autoptr(GPtrArray) files = folder_list(folder, "");
	uint64_t sum = name_sum(name, 0);

	for (guint i = 0; i < files->len; i++) {
		if (!strcmp(files->pdata[i], SUM_FILE))
			continue;

		g_autoptr(GBytes) bytes = file_map(path_join(u, folder, files->pdata[i]));

		if (!bytes)
			return NULL;
		sum = XXH3_64bits_withSeed(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
					   name_sum(files->pdata[i], sum));
	}
	return arena_printf(u->arena, "%016" G_GINT64_MODIFIER "x\n", sum);
}

/* An entry's time is that of its last use. */
static void entry_touch(const char *path)
{
	utimensat(AT_FDCWD, path, NULL, 0);
}

/* Nothing is synced to disk, so a crash can leave files short, or full of zeros. */
static bool entry_is_whole(struct unit *u, const char *path, const char *name)
{
	const char *recorded = file_read_text(u, path_join(u, path, SUM_FILE));

	return recorded && g_strcmp0(recorded, entry_sum(u, path, name)) == 0;
}

static const char *entry_path(struct unit *u, const char *root, const char *name)
{
	return arena_printf(u->arena, "%s/entries/%s", root, name);
}

static const char *entry_find(struct unit *u, const char *root, const char *name)
{
	const char *path = root ? entry_path(u, root, name) : NULL;

	if (!path || !entry_is_whole(u, path, name))
		return NULL;
	entry_touch(path);
	return path;
}

/* Where else to look for what the user's own folder lacks, or NULL. */
static const char *spare_root(struct unit *u)
{
	const char *root = cache_root_writable(u);

	return g_strcmp0(root, cache_root_existing(u)) ? root : NULL;
}

const char *cache_find(struct unit *u, const char *name)
{
	return entry_find(u, cache_root_existing(u), name) ?: entry_find(u, spare_root(u), name);
}

const char *cache_begin(struct unit *u)
{
	const char *parent = folder_get(u, "work");
	char *path = parent ? arena_printf(u->arena, "%s/XXXXXX", parent) : NULL;

	if (path && !g_mkdtemp(path))
		return cache_fail(u, path);
	return path;
}

void cache_abandon(struct unit *u, const char *work)
{
	if (u->options->keep_temporaries)
		fprintf(stderr, "stap: keeping temporary files in %s\n", work);
	else
		folder_remove(work);
}

/* An entry goes all at once, as it came. */
static void entry_remove(struct unit *u, const char *path)
{
	const char *grave = cache_begin(u);

	if (!grave)
		return;
	(void)rename(path, path_join(u, grave, "entry"));
	folder_remove(grave);
}

/* In seconds; the greatest if the file is missing. */
static gint64 file_age(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? time(NULL) - status.st_mtime : G_MAXINT64;
}

struct usage {
	const char *path;
	gint64 age;
};

static int usage_compare(const void *a, const void *b)
{
	const struct usage *left = a, *right = b;

	return (left->age > right->age) - (left->age < right->age);
}

/* Keeps the entries that were used last, up to `room` bytes, and any younger than `grace`. */
static void folder_trim(struct unit *u, const char *folder, gint64 room, gint64 grace)
{
	g_autoptr(GPtrArray) names = folder_list(folder, "");
	struct usage *entries = arena_array(u->arena, struct usage, names->len + 1);

	for (guint i = 0; i < names->len; i++) {
		entries[i].path = path_join(u, folder, names->pdata[i]);
		entries[i].age = file_age(entries[i].path);
	}
	qsort(entries, names->len, sizeof(*entries), usage_compare);
	for (guint i = 0; i < names->len; i++) {
		room -= folder_size(entries[i].path);
		if (room <= 0 && entries[i].age > grace)
			entry_remove(u, entries[i].path);
	}
}

static void cache_trim(struct unit *u)
{
	const char *root = cache_root(u);
	const char *stamp = path_join(u, root, "trimmed");
	const char *chosen = g_getenv("TAPLINE_CACHE_MB");
	guint64 megabytes = DEFAULT_MEGABYTES;

	if (file_age(stamp) < TRIM_INTERVAL_SECONDS || !g_file_set_contents(stamp, "", 0, NULL))
		return;
	if (chosen && !g_ascii_string_to_unsigned(chosen, 10, 0, G_MAXINT32, &megabytes, NULL))
		diag_warning(u, (struct range){ 0 },
			     "TAPLINE_CACHE_MB is not a number of megabytes; using %d",
			     DEFAULT_MEGABYTES);
	folder_trim(u, path_join(u, root, "entries"), (gint64)megabytes << 20, GRACE_SECONDS);
	folder_trim(u, path_join(u, root, "work"), 0, STALE_WORK_SECONDS);
}

const char *cache_commit(struct unit *u, const char *work, const char *name)
{
	const char *path = path_join(u, folder_get(u, "entries"), name);

	if (!file_write(u, path_join(u, work, SUM_FILE), entry_sum(u, work, name) ?: "", -1))
		return NULL;
	if (rename(work, path) != 0 && !entry_is_whole(u, path, name)) {
		entry_remove(u, path);
		if (rename(work, path) != 0 && !entry_is_whole(u, path, name))
			return cache_fail(u, path);
	}
	/* It is still there if another run made the same entry first. */
	folder_remove(work);
	cache_trim(u);
	return path;
}

const char *cache_commit_file(struct unit *u, const char *path, const char *file, const char *name)
{
	const char *work = cache_begin(u);

	return work && file_copy(u, path, path_join(u, work, file)) ? cache_commit(u, work, name)
								    : NULL;
}

/* A note's file ends in the sum of its name and of the rest. */
static GBytes *note_find(struct unit *u, const char *root, const char *name)
{
	const char *path = root ? entry_path(u, root, name) : NULL;
	g_autoptr(GBytes) bytes = path ? file_map(path) : NULL;
	gsize size = 0;
	const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
	uint64_t sum;

	if (size < sizeof(sum))
		return NULL;
	size -= sizeof(sum);
	sum = XXH3_64bits_withSeed(data, size, name_sum(name, 0));
	if (memcmp(data + size, &sum, sizeof(sum)) != 0)
		return NULL;
	entry_touch(string_adopt(u, g_path_get_dirname(path)));
	return g_bytes_new_from_bytes(bytes, 0, size);
}

GBytes *cache_note_find(struct unit *u, const char *name)
{
	return note_find(u, cache_root_existing(u), name) ?: note_find(u, spare_root(u), name);
}

const char *cache_note_text(struct unit *u, const char *name)
{
	g_autoptr(GBytes) bytes = cache_note_find(u, name);

	return bytes ? arena_strndup(u->arena, g_bytes_get_data(bytes, NULL) ?: "",
				     g_bytes_get_size(bytes))
		     : NULL;
}

void cache_note_keep(struct unit *u, const char *name, const void *data, size_t size)
{
	const char *root = cache_root_writable(u);
	uint64_t sum = XXH3_64bits_withSeed(data, size, name_sum(name, 0));

	if (!root)
		return;

	const char *path = entry_path(u, root, name);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GByteArray) bytes = g_byte_array_sized_new(size + sizeof(sum));

	g_byte_array_append(bytes, data, size);
	g_byte_array_append(bytes, (const guint8 *)&sum, sizeof(sum));
	(void)mkdir(folder, 0700);
	g_file_set_contents_full(path, (const char *)bytes->data, bytes->len,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0600, NULL);
}

/* Locks are empty files among the work folders, and go when they are as old. */
int cache_lock(struct unit *u, const char *name)
{
	const char *parent = folder_get(u, "work");
	int lock = parent ? open(path_join(u, parent, name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)
			  : -1;

	if (lock >= 0)
		flock(lock, LOCK_EX);
	return lock;
}

void cache_unlock(int lock)
{
	if (lock >= 0)
		close(lock);
}
