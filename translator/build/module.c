/* The last pass: from a script's two halves to one .ko file. */
#include "abi/script.h"
#include "translator/build/halves.h"
#include "translator/build/objfile.h"
#include "translator/build/sign.h"
#include "translator/cache/cache.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#include <string.h>

#define NAME_LIMIT (sizeof(KBUILD_MODULE) - 1)

struct build {
	const struct generated *code;
	struct kernel_half half;
	struct signer signer;
	const char *entry;	/* its name in the cache */
	const char *given_name; /* or NULL */
	const char *name;
	const char *file; /* NAME.ko */
	int copy;	  /* tells apart builds that differ only in their names */
};

/* -m takes NAME or NAME.ko. */
static const char *name_check(struct unit *u, const char *given)
{
	size_t length = strlen(given) - (g_str_has_suffix(given, ".ko") ? strlen(".ko") : 0);

	if (length && length <= NAME_LIMIT && strspn(given, NAME_CHARACTERS) == length)
		return arena_strndup(u->arena, given, length);
	diag_error(u, (struct range){ 0 },
		   "'%s' cannot name a module; give -m up to %zu letters, digits and underscores",
		   given, NAME_LIMIT);
	return NULL;
}

static void key_add_kernel_half(struct unit *u, GChecksum *key, const struct build *build)
{
	GPtrArray *defines = u->options->defines;

	cache_key_add_tree(key, path_join(u, data_dir(), "runtime"));
	if (build->code->needs_kernel_headers)
		cache_key_add_kernel_code(key, build->code->kernel);
	else
		cache_key_add(key, build->code->kernel);
	cache_key_add(key, u->options->force_kbuild ? "kbuild" : "");
	cache_key_add(key, arena_printf(u->arena, "%d", build->copy));
	cache_key_add_file(key, build->signer.key);
	cache_key_add_file(key, build->signer.certificate);
	for (guint i = 0; build->code->needs_kernel_headers && i < defines->len; i++)
		cache_key_add(key, defines->pdata[i]);
}

/* A repeated script should cost next to nothing, so this reads no source of the runtime. */
static void build_name(struct unit *u, struct build *build)
{
	GChecksum *key = build->code->kernel ? kbuild_key_new(u) : cache_key_new();

	/* The flags and the layout of the file are in this program. */
	cache_key_add_file(key, "/proc/self/exe");
	cache_key_add(key, build->given_name ? build->given_name : "");
	g_checksum_update(key, build->code->user, (gssize)build->code->user_bytes);
	if (build->code->kernel)
		key_add_kernel_half(u, key, build);
	build->entry = cache_key_finish(u, key, "module");
	build->name = build->given_name;
	if (!build->name)
		build->name = arena_printf(u->arena, "stap_%.16s", strchr(build->entry, '-') + 1);
	build->file = arena_printf(u->arena, "%s.ko", build->name);
}

/* The kernel skips the NULs that pad a shorter name. */
static bool name_patch(struct unit *u, struct objfile *objfile, const char *section,
		       const char *name)
{
	Elf_Data *data = objfile_section(objfile, section);
	char *place = data ? memmem(data->d_buf, data->d_size, KBUILD_MODULE, NAME_LIMIT) : NULL;

	if (!place) {
		command_report(u, "the module", "its name is not where it should be\n");
		return false;
	}
	memset(place, 0, NAME_LIMIT);
	g_strlcpy(place, name, NAME_LIMIT + 1);
	return true;
}

/* Names the module and adds our sections. With no kernel half, they are all that it has. */
static bool module_pack(struct unit *u, const struct build *build, const char *work)
{
	const char *path = path_join(u, work, build->file);
	struct tl_info info = { .magic = TL_INFO_MAGIC, .abi_version = TL_ABI_VERSION };
	struct objfile objfile;
	bool ok;

	if (build->code->kernel) {
		info.has_kernel_half = true;
		g_strlcpy(info.release, u->kernel->release, sizeof(info.release));
		ok = objfile_open(u, &objfile, path, true) &&
		     name_patch(u, &objfile, ".gnu.linkonce.this_module", build->name) &&
		     name_patch(u, &objfile, ".modinfo", build->name);
	} else {
		ok = objfile_create(u, &objfile, path);
	}
	if (ok) {
		objfile_add_section(&objfile, TL_INFO_SECTION, &info, sizeof(info));
		objfile_add_section(&objfile, TL_USER_SECTION, build->code->user,
				    build->code->user_bytes);
		ok = objfile_save(u, &objfile);
	}
	objfile_close(&objfile);
	return ok;
}

static bool kernel_half_compile(struct unit *u, struct build *build, const char *work)
{
	return !build->code->kernel ||
	       (file_write(u, path_join(u, work, KERNEL_SOURCE), build->code->kernel, -1) &&
		kernel_half_build(u, &build->half, work, path_join(u, work, build->file)));
}

/* Returns the folder of the new entry, which holds the module alone. */
static const char *module_make(struct unit *u, struct build *build)
{
	const char *entry = NULL;
	const char *work;

	if (build->code->kernel) {
		if (!kernel_half_prepare(u, &build->half, build->code))
			return NULL;
		/* On first use, only now is the kernel's compiler known. */
		build_name(u, build);
	}
	work = cache_begin(u);
	if (!work)
		return NULL;
	if (kernel_half_compile(u, build, work) && module_pack(u, build, work) &&
	    (!build->signer.key || signer_sign(u, &build->signer, path_join(u, work, build->file))))
		entry = cache_commit_file(u, path_join(u, work, build->file), build->file,
					  build->entry);
	cache_abandon(u, work);
	return entry;
}

/* staprun renames a module whose name is in use, unless a signature covers the name. */
static bool name_is_taken(struct unit *u, const struct build *build)
{
	return build->signer.key && !build->given_name && u->kernel->running &&
	       file_exists(path_join(u, "/sys/module", build->name));
}

static bool build_plan(struct unit *u, struct build *build)
{
	const char *given = u->options->module_name;

	build->given_name = given ? name_check(u, given) : NULL;
	if ((given && !build->given_name) || !cache_root(u))
		return false;
	if (build->code->kernel && (!kernel_require_headers(u) ||
				    !signer_choose(u, &build->signer, u->options->sign_module)))
		return false;
	for (build_name(u, build); name_is_taken(u, build); build_name(u, build))
		build->copy++;
	return true;
}

const char *build_module(struct unit *u, const struct generated *code)
{
	struct build build = { .code = code };
	const char *folder, *path;

	if (!build_plan(u, &build))
		return NULL;
	/* -k is there to show the temporary files, so they have to be made. */
	folder = u->options->keep_temporaries ? NULL : cache_find(u, build.entry);
	if (folder)
		diag_verbose(u, 1, "using the cached module %s", build.file);
	else
		folder = module_make(u, &build);
	if (!folder)
		return NULL;
	path = path_join(u, folder, build.file);
	if (!u->options->module_name || u->options->last_pass != 4)
		return path;
	return file_copy(u, path, build.file) ? build.file : NULL;
}
