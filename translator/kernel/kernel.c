#include "translator/kernel/kernel.h"

#include "translator/arch/arch.h"
#include "translator/cache/cache.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Where distributions put a kernel's files, as what comes before and after its release. */
struct place {
	const char *folder, *prefix, *suffix;
};

static const struct place module_places[] = {
	{ "lib/modules", "", "" },
	{ "usr/lib/modules", "", "" },
	{ 0 },
};

static const struct place header_places[] = {
	{ "lib/modules", "", "/build" },
	{ "usr/lib/modules", "", "/build" },
	{ "usr/src", "linux-headers-", "" },
	{ "usr/src/kernels", "", "" },
	{ 0 },
};

static const struct place image_places[] = {
	{ "boot", "vmlinuz-", "" },
	{ "usr/lib/modules", "", "/vmlinuz" },
	{ "usr/lib/modules", "", "/vmlinuz.unsigned" },
	{ "lib/modules", "", "/vmlinuz" },
	{ "lib/modules", "", "/vmlinuz.unsigned" },
	{ 0 },
};

static const struct place config_places[] = {
	{ "boot", "config-", "" },
	{ "usr/lib/modules", "", "/config" },
	{ 0 },
};

/* The first of the places that exists and has `inside`, which is "" or "/NAME". */
static const char *place_find(struct unit *u, const struct kernel *kernel,
			      const struct place *places, const char *inside)
{
	for (const struct place *place = places; place->folder; place++) {
		const char *path =
			arena_printf(u->arena, "%s/%s/%s%s%s", kernel->root, place->folder,
				     place->prefix, kernel->release, place->suffix);
		g_autofree char *target = g_file_read_link(path, NULL);

		/* An absolute link in another machine's tree means a file of that tree. */
		if (target && target[0] == '/' && !g_str_has_prefix(target, kernel->root))
			path = arena_printf(u->arena, "%s%s", kernel->root, target);
		if (file_exists(arena_printf(u->arena, "%s%s", path, inside)))
			return path;
	}
	return NULL;
}

static struct kernel *kernel_new(struct unit *u, const char *root, const char *release)
{
	struct kernel *kernel = arena_new(u->arena, struct kernel);

	kernel->release = arena_strdup(u->arena, release);
	kernel->root = root;
	return kernel;
}

static struct kernel *kernel_installed(struct unit *u, const char *root, const char *release)
{
	struct kernel *kernel = kernel_new(u, root, release);

	kernel->modules_dir = place_find(u, kernel, module_places, "");
	kernel->build_dir = place_find(u, kernel, header_places, "/include/config/auto.conf");
	kernel->image = place_find(u, kernel, image_places, "");
	return kernel;
}

static const char *system_root(struct unit *u)
{
	const char *sysroot = u->options->sysroot;
	const char *root = string_adopt(u, g_canonicalize_filename(sysroot ? sysroot : "/", NULL));

	return strcmp(root, "/") == 0 ? "" : root;
}

static bool kernel_is_listed(GPtrArray *list, const char *root, const char *release)
{
	for (guint i = 0; i < list->len; i++) {
		const struct kernel *kernel = list->pdata[i];

		if (kernel->root == root && strcmp(kernel->release, release) == 0)
			return true;
	}
	return false;
}

static void places_scan(struct unit *u, GPtrArray *list, const char *root,
			const struct place *places)
{
	for (const struct place *place = places; place->folder; place++) {
		g_autoptr(GPtrArray) names = folder_list(path_join(u, root, place->folder), "");

		for (guint i = 0; i < names->len; i++) {
			const char *release = names->pdata[i];
			struct kernel *kernel;

			if (!g_str_has_prefix(release, place->prefix))
				continue;
			release += strlen(place->prefix);
			if (kernel_is_listed(list, root, release))
				continue;
			kernel = kernel_installed(u, root, release);
			if (kernel->build_dir || kernel->image)
				g_ptr_array_add(list, kernel);
		}
	}
}

static void root_scan(struct unit *u, GPtrArray *list, const char *root)
{
	places_scan(u, list, root, header_places);
	places_scan(u, list, root, image_places);
}

static int kernel_compare(const void *a, const void *b)
{
	return strverscmp((*(struct kernel *const *)b)->release,
			  (*(struct kernel *const *)a)->release);
}

GPtrArray *kernel_list(struct unit *u)
{
	GPtrArray *list = g_ptr_array_new();
	const char *cache = cache_root_existing(u);

	root_scan(u, list, system_root(u));
	if (cache) {
		const char *folder = path_join(u, cache, "kernels");
		g_autoptr(GPtrArray) names = folder_list(folder, "");

		for (guint i = 0; i < names->len; i++)
			if (g_ascii_isdigit(*(char *)names->pdata[i]))
				root_scan(u, list, path_join(u, folder, names->pdata[i]));
	}
	/* The sort is stable, so an installed kernel stays ahead of its copy in the cache. */
	g_ptr_array_sort(list, kernel_compare);
	return list;
}

/* "6.1" matches 6.1.0-9 but not 6.12.3. */
static bool release_matches(const char *release, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(release, prefix, length) == 0 &&
	       !(length && g_ascii_isdigit(prefix[length - 1]) && g_ascii_isdigit(release[length]));
}

static bool kernel_is_usable(struct unit *u, const struct kernel *kernel)
{
	return kernel->build_dir &&
	       (!u->options->vm || (kernel->image && access(kernel->image, R_OK) == 0));
}

/* The newest match. An exact one comes first, and then one that has all that this run needs. */
static struct kernel *kernel_match(struct unit *u, GPtrArray *list, const char *wanted)
{
	struct kernel *best = NULL;
	int best_score = -1;

	for (guint i = 0; i < list->len; i++) {
		struct kernel *kernel = list->pdata[i];
		int score =
			2 * (strcmp(kernel->release, wanted) == 0) + kernel_is_usable(u, kernel);

		if (release_matches(kernel->release, wanted) && score > best_score) {
			best = kernel;
			best_score = score;
		}
	}
	return best;
}

static struct kernel *kernel_in_tree(struct unit *u, const char *path)
{
	const char *tree = string_adopt(u, g_canonicalize_filename(path, NULL));
	const char *header =
		file_read_text(u, path_join(u, tree, "include/generated/utsrelease.h"));
	g_auto(GStrv) parts = g_strsplit(header ? header : "", "\"", 3);
	struct kernel *kernel;

	if (g_strv_length(parts) < 3)
		return kernel_new(u, system_root(u), path);

	/* A headers package is a build tree too, and its image is installed or in the cache. */
	g_autoptr(GPtrArray) list = kernel_list(u);

	kernel = kernel_match(u, list, parts[1]);
	if (!kernel || strcmp(kernel->release, parts[1]) != 0)
		kernel = kernel_installed(u, system_root(u), parts[1]);
	kernel->build_dir = tree;
	if (file_exists(path_join(u, tree, u->arch->kernel->boot_image)))
		kernel->image = path_join(u, tree, u->arch->kernel->boot_image);
	return kernel;
}

static struct kernel *kernel_choose(struct unit *u, const char *running)
{
	const struct options *options = u->options;
	const char *wanted = options->release ? options->release : running;
	struct kernel *kernel, *other;

	if (strchr(wanted, '/') || strcmp(wanted, ".") == 0)
		return kernel_in_tree(u, wanted);
	kernel = kernel_installed(u, system_root(u), wanted);
	if (kernel_is_usable(u, kernel))
		return kernel;

	g_autoptr(GPtrArray) list = kernel_list(u);

	other = kernel_match(u, list, wanted);
	if (options->release ||
	    (other && kernel_is_usable(u, other) && strcmp(other->release, running) == 0))
		return other ? other : kernel;
	other = options->vm || options->sysroot ? kernel_match(u, list, "") : NULL;
	return other && kernel_is_usable(u, other) ? other : kernel;
}

struct kernel *kernel_find(struct unit *u)
{
	struct utsname host;
	struct kernel *kernel;

	uname(&host);
	kernel = kernel_choose(u, host.release);
	kernel->running =
		!u->options->vm && !*system_root(u) && strcmp(kernel->release, host.release) == 0;
	return kernel;
}

/* "; -r can name A, B", or "". */
static const char *alternatives_hint(struct unit *u)
{
	g_autoptr(GPtrArray) list = kernel_list(u);
	GString *hint = g_string_new(NULL);

	for (guint i = 0; i < list->len; i++) {
		const struct kernel *kernel = list->pdata[i];

		if (kernel->build_dir)
			g_string_append_printf(hint, "%s%s",
					       hint->len ? ", " : ", or choose another with -r: ",
					       kernel->release);
	}
	return string_adopt(u, g_string_free(hint, false));
}

bool kernel_require_headers(struct unit *u)
{
	const char *release = u->kernel->release;

	if (u->kernel->build_dir)
		return true;
	if (strchr(release, '/'))
		diag_fail(u, "%s is not a built kernel tree; run make there, or give -r a release",
			  release);
	else if (u->kernel->running && !file_exists("/proc/modules"))
		diag_fail(u, "this machine's kernel cannot load modules; trace a guest with --vm");
	else
		diag_fail(u,
			  "the headers of kernel %s are missing; install linux-headers-%s "
			  "(Debian) or kernel-devel-%s (Fedora)%s",
			  release, release, release, alternatives_hint(u));
	return false;
}

const char *kernel_image_refusal(struct unit *u)
{
	return arena_printf(u->arena,
			    "you may not read %s; run stap under sudo, or allow it with "
			    "'sudo setfacl -m u:$USER:r %s'",
			    u->kernel->image, u->kernel->image);
}

static const char *config_read(struct unit *u)
{
	const char *tree = u->kernel->build_dir;
	const char *path =
		tree ? path_join(u, tree, ".config") : place_find(u, u->kernel, config_places, "");

	if (tree && !file_exists(path))
		path = path_join(u, tree, "include/config/auto.conf");
	return path ? file_read_text(u, path) : NULL;
}

/* A script asks about a few of some ten thousand lines, so they are searched and not indexed. */
const char *kernel_config(struct unit *u, const char *name)
{
	const char *start = arena_printf(u->arena, "\n%s=", name), *text, *value;
	size_t length;

	if (!u->kernel->config)
		u->kernel->config = config_read(u);
	text = u->kernel->config;
	if (!text)
		return NULL;
	value = g_str_has_prefix(text, start + 1) ? text : strstr(text, start);
	if (!value)
		return "";
	value = strchr(value, '=') + 1;
	length = strcspn(value, "\n");
	if (length >= 2 && value[0] == '"' && value[length - 1] == '"')
		return arena_strndup(u->arena, value + 1, length - 2);
	return arena_strndup(u->arena, value, length);
}

void kernel_identify(struct unit *u, GChecksum *key)
{
	static const char *const products[] = { "include/config/auto.conf", "Module.symvers",
						"vmlinux" };
	const struct kernel *kernel = u->kernel;
	struct utsname host;

	cache_key_add(key, kernel->release);
	cache_key_add_file(key, kernel->image);
	for (size_t i = 0; kernel->build_dir && i < G_N_ELEMENTS(products); i++)
		cache_key_add_file(key, path_join(u, kernel->build_dir, products[i]));
	/* A package can be upgraded under a kernel that goes on running. */
	if (kernel->running && uname(&host) == 0)
		cache_key_add(key, host.version);
}

const char *kernel_note_name(struct unit *u, const char *name)
{
	if (!u->kernel->notes) {
		GChecksum *key = cache_key_new();

		kernel_identify(u, key);
		u->kernel->notes = cache_key_finish(u, key, "kernel");
	}
	return path_join(u, u->kernel->notes, name);
}

bool kernel_has(struct unit *u, const char *option)
{
	return !g_strcmp0(kernel_config(u, option), "y");
}

static const struct kernel_flaw *foreign_flaw(struct unit *u)
{
	struct kernel_flaw *flaw = arena_new(u->arena, struct kernel_flaw);

	flaw->text =
		arena_printf(u->arena, "is not for %s, the only processor that Tapline supports",
			     u->arch->title);
	flaw->remedy =
		arena_printf(u->arena, "use one that is built with %s", u->arch->kernel->option);
	return flaw;
}

const struct kernel_flaw *kernel_flaw_find(struct unit *u)
{
	static const struct kernel_flaw untyped = {
		"checks the types of indirect calls (kCFI), and would crash when it called a handler",
		"use one that is built without CONFIG_CFI_CLANG or CONFIG_CFI"
	};
	static const struct kernel_flaw closed = {
		"cannot load and unload modules",
		"use one that is built with CONFIG_MODULES and CONFIG_MODULE_UNLOAD"
	};

	if (!kernel_has(u, u->arch->kernel->option))
		return foreign_flaw(u);
	if (!kernel_has(u, "CONFIG_MODULE_UNLOAD"))
		return &closed;
	return kernel_has(u, "CONFIG_CFI_CLANG") || kernel_has(u, "CONFIG_CFI") ? &untyped : NULL;
}
