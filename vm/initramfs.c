/* The guest's first file system: busybox, our init script, and the drivers that reach the host. */

#include <archive.h>
#include <archive_entry.h>

#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "vm/machine.h"

static const struct driver {
	const char *module;
	const char *option;
} drivers[] = {
	{ "virtio_pci", "CONFIG_VIRTIO_PCI" },	    { "virtio_console", "CONFIG_VIRTIO_CONSOLE" },
	{ "9pnet_virtio", "CONFIG_NET_9P_VIRTIO" }, { "9p", "CONFIG_9P_FS" },
	{ "overlay", "CONFIG_OVERLAY_FS" },
};

struct image {
	struct unit *u;
	struct archive *archive;
	GPtrArray *modules; /* paths below modules_dir, in the order of loading */
};

const char *initramfs_init_path(struct unit *u)
{
	return arena_printf(u->arena, "%s/vm/init.sh", data_dir());
}

/* Copies a file, uncompressed: busybox and the kernel each know only some of the formats. */
static bool image_add(struct image *image, const char *name, const char *path)
{
	struct archive *input = archive_read_new();
	struct archive_entry *entry;
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	guint8 block[1 << 16];
	la_ssize_t length = -1;
	bool written;

	archive_read_support_filter_all(input);
	archive_read_support_format_raw(input);
	if (archive_read_open_filename(input, path, sizeof(block)) == ARCHIVE_OK &&
	    archive_read_next_header(input, &entry) == ARCHIVE_OK)
		while ((length = archive_read_data(input, block, sizeof(block))) > 0)
			g_byte_array_append(bytes, block, length);
	if (length < 0)
		diag_fail(image->u, "cannot read %s: %s", path, archive_error_string(input));
	archive_read_free(input);
	if (length < 0)
		return false;

	entry = archive_entry_new();
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, AE_IFREG | 0755);
	archive_entry_set_size(entry, bytes->len);
	written = archive_write_header(image->archive, entry) == ARCHIVE_OK &&
		  archive_write_data(image->archive, bytes->data, bytes->len) == bytes->len;
	archive_entry_free(entry);
	return written;
}

/* A line of modules.dep is "PATH: DEPENDENCY...", to be loaded from right to left. */
static bool driver_find(struct image *image, const struct driver *driver, const char *dependencies)
{
	const char *pattern = arena_printf(image->u->arena, "^\\S*/%s\\.ko\\S*:.*", driver->module);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(regex, dependencies, 0, &match))
		return false;

	g_autofree char *line = g_match_info_fetch(match, 0);
	g_auto(GStrv) paths = g_strsplit_set(line, ": ", -1);

	for (guint i = g_strv_length(paths); i-- > 0;)
		if (*paths[i] &&
		    !g_ptr_array_find_with_equal_func(image->modules, paths[i], g_str_equal, NULL))
			g_ptr_array_add(image->modules, g_strdup(paths[i]));
	return true;
}

static bool drivers_find(struct image *image)
{
	struct unit *u = image->u;
	const char *folder = u->kernel->modules_dir;
	/* A kernel that has every driver built in needs no list. */
	const char *dependencies =
		folder ? file_read_text(u, path_join(u, folder, "modules.dep")) : NULL;
	bool ok = true;

	for (const struct driver *d = drivers; d < drivers + G_N_ELEMENTS(drivers); d++) {
		if (kernel_has(u, d->option) ||
		    (dependencies && driver_find(image, d, dependencies)))
			continue;
		diag_fail(
			u,
			"kernel %s cannot be a guest without its %s module; install it and run depmod, or build the kernel with %s=y",
			u->kernel->release, d->module, d->option);
		ok = false;
	}
	return ok;
}

static bool image_fill(struct image *image)
{
	struct unit *u = image->u;
	g_autofree char *busybox = g_find_program_in_path("busybox");

	if (!busybox)
		return diag_fail(u, "a guest needs busybox; install busybox-static");
	if (!drivers_find(image) || !image_add(image, "busybox", busybox) ||
	    !image_add(image, "init", initramfs_init_path(u)))
		return false;
	for (guint i = 0; i < image->modules->len; i++)
		if (!image_add(image, arena_printf(u->arena, "%02u.ko", i),
			       path_join(u, u->kernel->modules_dir, image->modules->pdata[i])))
			return false;
	return true;
}

bool initramfs_write(struct unit *u, const char *path)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
	struct image image = { u, archive_write_new(), modules };
	bool ok;

	archive_write_set_format_cpio_newc(image.archive);
	ok = archive_write_open_filename(image.archive, path) == ARCHIVE_OK && image_fill(&image) &&
	     archive_write_close(image.archive) == ARCHIVE_OK;
	if (!ok && archive_error_string(image.archive))
		diag_fail(u, "cannot write %s: %s", path, archive_error_string(image.archive));
	archive_write_free(image.archive);
	return ok;
}
