/* Finding the debug file that matches an image, and relating the two files' symbols. */
#include "translator/image/image_debug.h"

#include "translator/cache/cache.h"
#include "translator/elf/debug_file.h"
#include "translator/kernel/kernel.h"

#include <elfutils/libdwelf.h>
#include <string.h>

static GBytes *build_id_of(const struct binary *binary)
{
	const void *id;
	ssize_t length = binary ? dwelf_elf_gnu_build_id(binary->elf, &id) : 0;

	return length > 0 ? g_bytes_new(id, length) : NULL;
}

/* Cached, since it takes unpacking the image. */
static GBytes *build_id_get(struct unit *u, struct image *image)
{
	const char *cached = image_note_name(u, image, "build-id");
	GBytes *id = cache_note_find(u, cached);

	if (!id && (id = build_id_of(image_binary(u, image))))
		cache_note_keep(u, cached, g_bytes_get_data(id, NULL), g_bytes_get_size(id));
	return id;
}

static void candidates_add(struct unit *u, const struct image *image, GBytes *id,
			   const char *folder, GPtrArray *paths)
{
	const char *release = u->kernel->release;
	const char *installed = image->path ? strstr(image->path, "/lib/modules/") : NULL;
	size_t length = 0;
	const uint8_t *bytes = id ? g_bytes_get_data(id, &length) : NULL;
	g_autoptr(GString) digits = g_string_new(NULL);

	for (size_t i = 0; i < length; i++)
		g_string_append_printf(digits, i == 1 ? "/%02x" : "%02x", bytes[i]);
	g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%s.debug", folder, digits->str));
	if (!*image->module) {
		g_ptr_array_add(paths, g_strdup_printf("%s/boot/vmlinux-%s", folder, release));
		g_ptr_array_add(paths,
				g_strdup_printf("%s/lib/modules/%s/vmlinux", folder, release));
	} else if (installed) {
		int stem = (int)(g_strrstr(installed, ".ko") - installed);

		g_ptr_array_add(paths, g_strdup_printf("%s%.*s.ko", folder, stem, installed));
		g_ptr_array_add(paths, g_strdup_printf("%s%.*s.ko.debug", folder, stem, installed));
	}
}

static bool candidate_fits(struct unit *u, const char *path, GBytes *id)
{
	struct binary *binary = binary_open(u->arch, path, NULL);
	g_autoptr(GBytes) own = build_id_of(binary);
	bool fits = binary && section_find(binary->elf, ".debug_info", NULL) &&
		    (!id || (own && g_bytes_equal(own, id)));

	binary_close(binary);
	return fits;
}

static struct debug *debug_find_installed(struct unit *u, struct image *image, GBytes *id)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) folders = g_strsplit(debug_folders(u), ":", -1);

	for (char **folder = folders; *folder; folder++)
		if (g_path_is_absolute(*folder))
			candidates_add(u, image, id, *folder, paths);
	/* A kernel or a module that was built here is its own debug file. */
	if (image->path && (g_str_has_suffix(image->path, ".ko") || strstr(image->path, "vmlinux")))
		g_ptr_array_add(paths, g_strdup(image->path));
	if (!*image->module && u->kernel->build_dir)
		g_ptr_array_add(paths, g_build_filename(u->kernel->build_dir, "vmlinux", NULL));
	for (unsigned i = 0; i < paths->len; i++)
		if (candidate_fits(u, paths->pdata[i], id))
			return debug_open(u, paths->pdata[i], -1, SPACE_KERNEL);
	return NULL;
}

static struct debug *debug_download(struct unit *u, const struct image *image, GBytes *id)
{
	int fd = id ? debug_fetch(u, image->title, g_bytes_get_data(id, NULL), g_bytes_get_size(id))
		    : -1;

	return fd >= 0 ? debug_open(u, image->title, fd, SPACE_KERNEL) : NULL;
}

static const char *code_find(struct unit *u, void *image, const struct debug_symbol *wanted,
			     size_t *size)
{
	const struct symbol *symbol = image_symbol_for(u, image, wanted);
	const struct binary *binary = symbol ? image_binary(u, image) : NULL;

	if (!binary)
		return NULL;
	return binary_bytes(binary, symbol_spot(binary, symbol), size);
}

struct debug *image_debug(struct unit *u, struct image *image, enum effort effort)
{
	g_autoptr(GBytes) id = NULL;
	struct btf_source *btf;

	if (image->debug || image->debug_efforts & 1U << effort)
		return image->debug;
	id = build_id_get(u, image);
	if (!image->debug_efforts)
		image->debug = debug_find_installed(u, image, id);
	if (!image->debug && effort == EFFORT_EVERYTHING)
		image->debug = debug_download(u, image, id);
	image->debug_efforts |= 1U << effort | 1U << EFFORT_PARAMETERS;
	if (!image->debug)
		return NULL;
	debug_supply_code(image->debug, code_find, image);
	btf = image_btf(u, image);
	if (btf)
		debug_prefer_types(image->debug, btf_source_types(btf));
	return image->debug;
}

static const char *package_name(struct unit *u)
{
	const char *release = u->kernel->release;
	g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_ID);

	if (strstr(release, ".el") || strstr(release, ".fc"))
		return arena_printf(u->arena, "kernel-debuginfo-%s", release);
	return arena_printf(u->arena, "linux-image-%s-%s", release,
			    g_strcmp0(system, "ubuntu") ? "dbg" : "dbgsym");
}

struct ctype_source *image_types(struct unit *u, struct image *image)
{
	struct btf_source *btf = image_btf(u, image);
	struct debug *debug = btf ? NULL : image_debug(u, image, EFFORT_EVERYTHING);

	if (btf)
		return btf_source_types(btf);
	return debug ? debug_types(debug) : NULL;
}

const char *image_debug_lacking(struct unit *u, const struct image *image, const char *what)
{
	bool packaged = !*image->module || strstr(image->path, "/lib/modules/");

	if (!packaged)
		return arena_printf(u->arena, "%s the DWARF of %s: build it with -g", what,
				    image->title);
	return arena_printf(u->arena, "%s DWARF: install %s, or set DEBUGINFOD_URLS", what,
			    package_name(u));
}

const struct symbol *image_symbol_for(struct unit *u, struct image *image,
				      const struct debug_symbol *symbol)
{
	const struct symbols *symbols = image_symbols(u, image);
	size_t count = 0;
	const struct symbol *same = symbols ? symbols_find(symbols, symbol->name, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		if (count == 1 || same[i].address == symbol->value)
			return same[i].kind == SYMBOL_DISCARDED ? NULL : &same[i];
	return NULL;
}

static struct location global_locate(struct unit *u, const struct debug_access *access,
				     struct debug *debug, uint64_t address,
				     const struct ctype *type)
{
	const struct debug_symbol *holder = debug_symbol_at(debug, address);
	const struct symbol *symbol = holder ? image_symbol_for(u, access->data, holder) : NULL;
	struct location location;

	if (!symbol)
		return location_invalid(u, "the running kernel has no symbol for it");
	location = image_locate(u, access->data, symbol, type);
	if (location_found(&location))
		location.expr->number += (int64_t)(address - holder->address);
	return location;
}

struct debug_access image_access(struct image *image, int regs)
{
	return (struct debug_access){ .regs = regs, .global = global_locate, .data = image };
}
