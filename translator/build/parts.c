#include "translator/build/parts.h"

#include "translator/build/exports.h"
#include "translator/build/trial.h"
#include "translator/build/trim.h"
#include "translator/cache/cache.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/passes.h"
#include "translator/tree/unit.h"

#include <string.h>

#define DIGEST_FILE "digest"
#define PROVIDERS "kernel/provider"
/* The exception table refers to these, so the linker would keep them in every module. */
#define USER_STACKS "kernel/stack/user"
#define FACTS_SOURCE "kernel/facts.c"
#define FACTS_SECTION ".tapline.facts"
/* Others are tried too, since distributions backport much. */
#define OLDEST_SERIES "6.1"
#define NEWEST_SERIES "7.3"

/* Files among the providers' that several of them use. Each is a part of its own. */
static const struct {
	const char *provider, *needs;
} shared_files[] = { { "callee", "kprobe" }, { "perf", "sampler" }, { "watchpoint", "sampler" } };

/* Adds the path of each file in a folder of the runtime, or below it, whose name ends so. */
static void sources_add(struct unit *u, GPtrArray *paths, const char *folder, const char *suffix)
{
	g_autoptr(GPtrArray) names = folder_list(runtime_path(u, folder), "");

	for (guint i = 0; i < names->len; i++) {
		const char *path = path_join(u, folder, names->pdata[i]);

		/* Among our files, only folders have no dot in their names. */
		if (!strchr(names->pdata[i], '.'))
			sources_add(u, paths, path, suffix);
		else if (g_str_has_suffix(path, suffix))
			g_ptr_array_add(paths, (void *)path);
	}
}

static const char *sources_read(struct unit *u)
{
	static const char *const folders[] = { "abi", "arch", "core", "kernel", "protocol" };
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	GChecksum *key = cache_key_new();

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		sources_add(u, paths, folders[i], ".h");
		sources_add(u, paths, folders[i], ".c");
	}
	for (guint i = 0; i < paths->len; i++) {
		cache_key_add(key, paths->pdata[i]);
		cache_key_add_contents(key, runtime_path(u, paths->pdata[i]));
	}
	return cache_key_finish(u, key, "contents");
}

/* A digest of the runtime's sources, which are read again only when their times have changed. */
static const char *sources_digest(struct unit *u)
{
	GChecksum *times = cache_key_new();
	const char *name, *digest;

	cache_key_add_tree(times, path_join(u, data_dir(), "runtime"));
	name = path_join(u, cache_key_finish(u, times, "sources"), DIGEST_FILE);
	digest = cache_note_text(u, name);
	if (!digest) {
		digest = sources_read(u);
		cache_note_keep(u, name, digest, strlen(digest));
	}
	return digest;
}

/* What every part depends on. */
static GChecksum *common_key_new(struct unit *u, const struct parts *parts)
{
	GChecksum *key = cache_key_new();

	cache_key_add(key, strrchr(parts->trial, '/'));
	cache_key_add(key, parts->raw ? TRIM_FLAGS : "");
	cache_key_add(key, sources_digest(u));
	return key;
}

/* Describes the part that is made of those files, and looks for it in the cache. */
static struct part *part_find(struct unit *u, GChecksum *common, const char *name,
			      void *const *paths, guint count)
{
	struct part *part = arena_new(u->arena, struct part);
	GChecksum *key = g_checksum_copy(common);

	part->name = name;
	part->source = "";
	for (guint i = 0; i < count; i++)
		part->source = arena_printf(u->arena, "%s#include \"%s\"\n", part->source,
					    (const char *)paths[i]);
	cache_key_add(key, part->source);
	part->entry = cache_key_finish(u, key, name);
	part->folder = cache_find(u, part->entry);
	return part;
}

/* A provider is one file, or those of a folder. */
static void provider_add(struct unit *u, struct parts *parts, GChecksum *common, const char *name)
{
	const char *folder = path_join(u, PROVIDERS, name);
	const char *part_name = arena_printf(u->arena, "provider_%s", name);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();

	list_each(part, &parts->linked)
		if (!strcmp(part->name, part_name))
			return;
	sources_add(u, paths, folder, ".c");
	if (!paths->len)
		g_ptr_array_add(paths, arena_printf(u->arena, "%s.c", folder));
	list_add(u->arena, &parts->linked,
		 part_find(u, common, part_name, paths->pdata, paths->len));
	for (size_t i = 0; i < G_N_ELEMENTS(shared_files); i++)
		if (!strcmp(shared_files[i].provider, name))
			provider_add(u, parts, common, shared_files[i].needs);
}

static bool source_is_apart(const char *path)
{
	return g_str_has_prefix(path, PROVIDERS "/") || g_str_has_prefix(path, USER_STACKS "/") ||
	       strstr(path, "/" TRIAL_FEATURE_FOLDER "/") || !strcmp(path, FACTS_SOURCE);
}

/*
 * Reading the kernel's headers takes longer than any of our files, and the linker has a high cost
 * for each object, so many files share one. Those may not have the same name for two things.
 */
static void parts_find(struct unit *u, struct parts *parts, const struct generated *code)
{
	g_autoptr(GChecksum) common = common_key_new(u, parts);
	g_autoptr(GPtrArray) kernel = g_ptr_array_new();
	g_autoptr(GPtrArray) stacks = g_ptr_array_new();
	g_autoptr(GPtrArray) core = g_ptr_array_new();

	sources_add(u, kernel, "kernel", ".c");
	sources_add(u, kernel, runtime_arch_folder(u), ".c");
	for (guint i = kernel->len; i--;)
		if (source_is_apart(kernel->pdata[i]))
			g_ptr_array_remove_index(kernel, i);
	sources_add(u, core, "core", ".c");
	parts->facts = *part_find(u, common, "kernel_facts", &(void *){ FACTS_SOURCE }, 1);
	parts->linked.count = 0;
	list_add(u->arena, &parts->linked,
		 part_find(u, common, "kernel", kernel->pdata, kernel->len));
	for (const char **name = code->providers; name && *name; name++)
		provider_add(u, parts, common, *name);
	if (code->takes_user_stacks) {
		sources_add(u, stacks, USER_STACKS, ".c");
		list_add(u->arena, &parts->linked,
			 part_find(u, common, "user_stacks", stacks->pdata, stacks->len));
	}
	list_add(u->arena, &parts->linked, part_find(u, common, "core", core->pdata, core->len));
}

static bool parts_are_built(const struct parts *parts)
{
	list_each(part, &parts->linked)
		if (!part->folder)
			return false;
	return parts->facts.folder != NULL;
}

/* Adds HAVE_EXPORT_name for each such word in the compat headers that names an export. */
static bool features_write(struct unit *u, const struct parts *parts, const char *folder)
{
	static const char prefix[] = "HAVE_EXPORT_";
	g_autoptr(GString) text =
		g_string_new(file_read_text(u, path_join(u, parts->trial, TRIAL_FEATURES)));
	g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
	const char *own = path_join(u, runtime_arch_folder(u), "machine/compat.h");
	g_autofree char *headers =
		g_strconcat(file_read_text(u, runtime_path(u, "kernel/compat.h")),
			    file_read_text(u, runtime_path(u, own)), NULL);
	const char *at = headers;

	while (at && (at = strstr(at, prefix))) {
		at += strlen(prefix);
		g_hash_table_add(wanted, arena_strndup(u->arena, at, strspn(at, NAME_CHARACTERS)));
	}

	struct exports found = exports_find(u, wanted);

	list_each(symbol, &found.list)
		g_string_append_printf(text, "#define %s%s 1\n", prefix, symbol->name);
	return file_write(u, path_join(u, folder, "features.h"), text->str, -1);
}

/* The compiler has worked out the facts, and left them in a section as the text of a header. */
static bool facts_extract(struct unit *u, const char *object, const char *header)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct objfile objfile;
	bool ok = objfile_open(u, &objfile, object, false);
	Elf_Data *data = ok ? objfile_section(&objfile, FACTS_SECTION) : NULL;

	for (size_t i = 0; data && i < data->d_size; i++)
		if (((const char *)data->d_buf)[i])
			g_string_append_c(text, ((const char *)data->d_buf)[i]);
	objfile_close(&objfile);
	return ok && file_write(u, header, text->str, -1);
}

static bool part_order(struct unit *u, struct kbuild *kbuild, const struct part *part,
		       const char *flags)
{
	if (part->folder)
		return true;
	command_add(u, &kbuild->make, arena_printf(u->arena, "%s.o", part->name), NULL);
	return kbuild_add_source(u, kbuild, part->name, part->source, flags);
}

static bool part_keep(struct unit *u, const struct parts *parts, struct part *part,
		      const char *from)
{
	const char *object = arena_printf(u->arena, "%s/%s.o", from, part->name);
	const char *work = part->folder || !file_exists(object) ? NULL : cache_begin(u);
	bool ok;

	if (!work)
		return part->folder != NULL;
	if (part == &parts->facts)
		ok = facts_extract(u, object, path_join(u, work, "facts.h")) &&
		     features_write(u, parts, work);
	else
		ok = (!parts->raw || trim_prepare(u, object)) &&
		     file_copy(u, object, path_join(u, work, PART_OBJECT));
	part->folder = ok ? cache_commit(u, work, part->entry) : NULL;
	return part->folder != NULL;
}

/* If the kernel's age explains a failure, this says so and returns true. */
static bool series_report(struct unit *u, const char *output)
{
	const char *release = u->kernel->release;
	bool old = strverscmp(release, OLDEST_SERIES) < 0;

	if (!old && strverscmp(release, NEWEST_SERIES ".9999") < 0)
		return false;
	diag_verbose(u, 1, "%s", output);
	diag_fail(u, "kernel %s is too %s for this Tapline, which supports %s", release,
		  old ? "old" : "new",
		  old ? OLDEST_SERIES " and later; upgrade the kernel"
		      : "up to " NEWEST_SERIES "; upgrade Tapline");
	return true;
}

static bool parts_compile(struct unit *u, struct parts *parts, struct kbuild *kbuild)
{
	if (parts->raw)
		g_string_append(kbuild->rules, "OBJECT_FILES_NON_STANDARD := y\n");
	list_each(part, &parts->linked)
		if (!part_order(u, kbuild, part, parts->raw ? TRIM_FLAGS : ""))
			return false;
	if (!part_order(u, kbuild, &parts->facts, "-fno-lto") ||
	    !features_write(u, parts, kbuild->folder))
		return false;
	if (kbuild_run(u, kbuild))
		return true;
	if (!kbuild_report_tools(u, kbuild) && !series_report(u, kbuild->make.output))
		command_report(
			u, arena_printf(u->arena, "the runtime for kernel %s", u->kernel->release),
			kbuild->make.output);
	return false;
}

static bool parts_make(struct unit *u, struct parts *parts)
{
	struct kbuild kbuild;
	bool ok;

	if (!kbuild_begin(u, &kbuild))
		return false;
	diag_verbose(u, 1, "compiling the runtime for kernel %s", u->kernel->release);
	ok = parts_compile(u, parts, &kbuild);
	/* What did compile is worth keeping, even if something else did not. */
	ok &= part_keep(u, parts, &parts->facts, kbuild.folder);
	list_each(part, &parts->linked)
		ok &= part_keep(u, parts, part, kbuild.folder);
	kbuild_end(u, &kbuild);
	return ok;
}

bool parts_get(struct unit *u, struct parts *parts, const struct generated *code)
{
	int lock;
	bool ok;

	parts_find(u, parts, code);
	if (parts_are_built(parts))
		return true;

	/* Runs that start together would otherwise each compile the same files. */
	lock = cache_lock(u, parts->facts.entry);
	parts_find(u, parts, code);
	ok = parts_are_built(parts) || parts_make(u, parts);
	cache_unlock(lock);
	return ok;
}
