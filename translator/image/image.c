/* Finding the kernel's and the modules' files, and caching what is unpacked from them. */
#include "translator/image/image.h"

#include "abi/target.h"
#include "translator/base/pattern.h"
#include "translator/cache/cache.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/tree.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct image *image_kernel(struct unit *u)
{
	struct open_images *images = u->images;

	if (!images->kernel) {
		images->kernel = arena_new(u->arena, struct image);
		images->kernel->module = "";
		images->kernel->title = arena_printf(u->arena, "kernel %s", u->kernel->release);
		images->kernel->path = u->kernel->image;
	}
	return images->kernel;
}

/* NULL unless the file is named like a module, compressed or not. */
static struct image *module_create(struct unit *u, const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *suffix = g_strrstr(file, ".ko");
	struct image *image;

	if (!suffix || (suffix[3] && suffix[3] != '.'))
		return NULL;
	image = arena_new(u->arena, struct image);
	image->module = g_strdelimit(arena_strndup(u->arena, file, suffix - file), "-,", '_');
	image->title = arena_printf(u->arena, "module %s", image->module);
	image->path = arena_strdup(u->arena, path);
	return image;
}

/* The folder itself is read, since an unpacked package has no modules.dep. */
static GTree *modules_installed(struct unit *u)
{
	struct open_images *images = u->images;
	char *roots[] = { (char *)u->kernel->modules_dir, NULL };
	const FTSENT *entry;
	FTS *walk;

	if (images->modules)
		return images->modules;
	images->modules = arena_adopt(u->arena, g_tree_new((GCompareFunc)strcmp),
				      (GDestroyNotify)g_tree_unref);
	walk = roots[0] ? fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
				   NULL)
			: NULL;
	while (walk && (entry = fts_read(walk))) {
		struct image *image = module_create(u, entry->fts_path);

		/* As for depmod, what is in updates/ replaces the kernel's own. */
		if (image && (!g_tree_lookup(images->modules, image->module) ||
			      strstr(image->path, "/updates/")))
			g_tree_replace(images->modules, (char *)image->module, image);
	}
	g_clear_pointer(&walk, fts_close);
	return images->modules;
}

struct image *image_module(struct unit *u, const char *name)
{
	GHashTable *files = u->images->files;
	struct image *image;

	if (!strchr(name, '/') && !g_str_has_suffix(name, ".ko"))
		return g_tree_lookup(modules_installed(u),
				     g_strdelimit(arena_strdup(u->arena, name), "-", '_'));
	image = g_hash_table_lookup(files, name);
	if (!image && !access(name, R_OK) && (image = module_create(u, name)))
		g_hash_table_insert(files, (char *)image->path, image);
	return image;
}

const char *images_match(struct unit *u, const char *pattern, struct image_list *out)
{
	struct suggestion nearest = { .wanted = pattern };
	struct image *named = image_module(u, pattern);

	if (named) {
		list_add(u->arena, &out->images, named);
		return NULL;
	}
	if (strchr(pattern, '/'))
		return arena_printf(u->arena, "'%s' is not a readable module file", pattern);
	for (GTreeNode *node = g_tree_node_first(modules_installed(u)); node;
	     node = g_tree_node_next(node)) {
		struct image *image = g_tree_node_value(node);

		if (pattern_matches(pattern, image->module))
			list_add(u->arena, &out->images, image);
		else if (!pattern_is_wild(pattern))
			suggestion_offer(&nearest, image->module);
	}
	if (out->images.count)
		return NULL;
	return arena_printf(u->arena, "%s has no module '%s'%s", image_kernel(u)->title, pattern,
			    nearest.best ? suggestion_hint(u, &nearest, "")
					 : "; name one from elsewhere by the path of its .ko file");
}

const struct binary *image_binary(struct unit *u, struct image *image)
{
	g_autoptr(GError) error = NULL;

	if (image->binary || image->binary_failure)
		return image->binary;
	if (!image->path) {
		image->binary_failure =
			arena_printf(u->arena, "the image of %s is missing; install linux-image-%s",
				     image->title, u->kernel->release);
		return NULL;
	}
	image->binary = arena_adopt(u->arena, binary_open(u->arch, image->path, &error),
				    (GDestroyNotify)binary_close);
	if (!*image->module && g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_ACCES))
		image->binary_failure = kernel_image_refusal(u);
	else if (!image->binary)
		image->binary_failure =
			arena_printf(u->arena, "cannot read %s: %s", image->path, error->message);
	return image->binary;
}

const char *image_note_name(struct unit *u, const struct image *image, const char *kind)
{
	GChecksum *key = cache_key_new();

	cache_key_add_file(key, image->path);
	return kernel_note_name(u, cache_key_finish(u, key, kind));
}

static GBytes *symbols_extract(struct unit *u, struct image *image, const char *cached)
{
	const struct binary *binary = image_binary(u, image);
	GBytes *bytes = binary ? symbols_from_binary(binary) : NULL;

	if (bytes)
		cache_note_keep(u, cached, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	if (!bytes && u->kernel->running && !*image->module)
		return symbols_from_running_kernel();
	return bytes;
}

const struct symbols *image_symbols(struct unit *u, struct image *image)
{
	const char *cached;

	if (image->symbols.count || image->symbols_failure)
		return image->symbols_failure ? NULL : &image->symbols;
	arena_adopt(u->arena, &image->symbols, (GDestroyNotify)symbols_close);
	cached = image_note_name(u, image, "symbol-list");
	if (symbols_open(&image->symbols, cache_note_find(u, cached)))
		return &image->symbols;
	symbols_close(&image->symbols);
	if (symbols_open(&image->symbols, symbols_extract(u, image, cached)))
		return &image->symbols;
	image->symbols_failure = image->binary_failure;
	if (!image->symbols_failure)
		image->symbols_failure = arena_printf(
			u->arena, "%s has no symbols; it needs CONFIG_KALLSYMS", image->path);
	return NULL;
}

/* `note` may be NULL. Sets errno on failure. */
static struct btf_source *btf_read(struct unit *u, const char *path, struct btf_source *base,
				   const char *note)
{
	GBytes *bytes = btf_source_prepare(path, base);

	if (bytes && note)
		cache_note_keep(u, note, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	return btf_source_open(u, bytes, base);
}

/* Before 1.4, libbpf takes a module's BTF only from a file. */
static struct btf_source *btf_read_data(struct unit *u, const Elf_Data *data,
					struct btf_source *base, const char *note)
{
	int fd = memfd_create("btf", MFD_CLOEXEC), error;
	struct btf_source *btf = NULL;

	if (fd < 0)
		return NULL;
	if (write(fd, data->d_buf, data->d_size) == (ssize_t)data->d_size)
		btf = btf_read(u, arena_printf(u->arena, "/proc/self/fd/%d", fd), base, note);
	error = errno;
	close(fd);
	errno = error;
	return btf;
}

static const char *btf_outcome(struct unit *u, const struct image *image, struct btf_source *btf)
{
	return btf ? NULL
		   : arena_printf(u->arena, "cannot read the BTF of %s: %s", image->title,
				  g_strerror(errno));
}

/*
 * The BTF of a module from outside the kernel's tree may continue not the kernel's, but an outline
 * of the types that it takes from there. An empty note says that there is none.
 */
static const char *outline_load(struct unit *u, struct image *image, struct btf_source *kernel)
{
	const char *note = image_note_name(u, image, "btf-outline");
	GBytes *kept = cache_note_find(u, note);
	const Elf_Data *data;

	if (kept) {
		image->btf_outline = btf_source_open(u, kept, NULL);
	} else if (!image_binary(u, image)) {
		return image->binary_failure;
	} else if ((data = elf_getdata(section_find(image->binary->elf, ".BTF.base", NULL),
				       NULL))) {
		image->btf_outline = btf_read_data(u, data, NULL, note);
		if (!image->btf_outline)
			return btf_outcome(u, image, NULL);
	} else {
		cache_note_keep(u, note, "", 0);
	}
	if (image->btf_outline)
		btf_source_outline(image->btf_outline, kernel);
	return NULL;
}

/* `live` is the running kernel's copy, or NULL. */
static const char *btf_load_on(struct unit *u, struct image *image, struct btf_source *base,
			       const char *live)
{
	/* The module that is loaded need not be the one in the file. */
	const char *note = live && base ? NULL : image_note_name(u, image, "btf-table");
	const Elf_Data *data;

	image->btf = note ? btf_source_open(u, cache_note_find(u, note), base) : NULL;
	if (image->btf)
		return NULL;
	if (live)
		image->btf = btf_read(u, live, base, note);
	else if (!image_binary(u, image))
		return image->binary_failure;
	else if ((data = elf_getdata(section_find(image->binary->elf, ".BTF", NULL), NULL)))
		image->btf = btf_read_data(u, data, base, note);
	else
		return arena_printf(u->arena, "%s has no BTF; it needs CONFIG_DEBUG_INFO_BTF",
				    image->title);
	return btf_outcome(u, image, image->btf);
}

static const char *btf_load(struct unit *u, struct image *image)
{
	const char *live =
		path_join(u, "/sys/kernel/btf", *image->module ? image->module : "vmlinux");
	struct btf_source *kernel = *image->module ? image_btf(u, image_kernel(u)) : NULL;
	const char *failure;

	if (*image->module && !kernel)
		return image_kernel(u)->btf_failure;
	if (u->kernel->running && !access(live, R_OK))
		return btf_load_on(u, image, kernel, live);
	failure = kernel ? outline_load(u, image, kernel) : NULL;
	return failure ?: btf_load_on(u, image, image->btf_outline ?: kernel, NULL);
}

struct btf_source *image_btf(struct unit *u, struct image *image)
{
	if (!image->btf && !image->btf_failure)
		image->btf_failure = btf_load(u, image);
	return image->btf;
}

int64_t image_locator(struct unit *u, struct image *image, const struct symbol *symbol)
{
	const struct symbols *symbols = image_symbols(u, image);
	const struct symbol *first = symbols_find(symbols, symbol_name(symbols, symbol), NULL);
	const struct symbol *anchor;
	int64_t rank = 0;

	if (*image->module) {
		for (; first <= symbol; first++)
			rank += first->kind != SYMBOL_DISCARDED;
		return rank;
	}
	anchor = symbols_find(symbols, G_STRINGIFY(TL_SYMBOL_ANCHOR), NULL);
	return anchor ? (int64_t)(symbol->address - anchor->address) : 0;
}

const char *image_symbol_names(struct unit *u, struct image *image, const struct symbol *symbol)
{
	const struct symbols *symbols = image_symbols(u, image);
	const char *names = symbol_name(symbols, symbol);

	if (*image->module || !symbol->has_aliases)
		return names;
	for (const struct symbol *other = symbols->items; other < symbols->items + symbols->count;
	     other++)
		if (other != symbol && other->address == symbol->address)
			names = arena_printf(u->arena, "%s %s", names, symbol_name(symbols, other));
	return names;
}

struct location image_locate(struct unit *u, struct image *image, const struct symbol *symbol,
			     const struct ctype *type)
{
	struct symbol_reference *reference = arena_new(u->arena, struct symbol_reference);
	struct location location =
		location_memory(type, SPACE_KERNEL, expr_number(u, (struct range){ 0 }, 0));

	*reference = (struct symbol_reference){ .module = image->module,
						.name = image_symbol_names(u, image, symbol),
						.locator = image_locator(u, image, symbol),
						.per_cpu = symbol->kind == SYMBOL_PER_CPU };
	if (!reference->locator)
		return location_invalid(u, "only root may see where '%s' is, since %s",
					reference->name, image->binary_failure);
	/* Until Linux 6.15 the kernel's per-CPU variables count from 0, wherever it is loaded. */
	if (reference->per_cpu && !*image->module && (int64_t)symbol->address >= 0) {
		reference->name = "";
		location.expr->number = (int64_t)symbol->address;
	}
	location.symbol = reference;
	return location;
}
