#include "staprun/script/image.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "staprun/base/message.h"

static bool name_has_suffix(const char *name)
{
	size_t length = strlen(name);

	return length > 3 && !strcmp(name + length - 3, ".ko");
}

char *image_name(const char *module)
{
	const char *base = basename(module);

	return strndup(base, strlen(base) - (name_has_suffix(base) ? 3 : 0));
}

static char *image_locate(const char *module)
{
	struct utsname system;
	char *path;

	if (strchr(module, '/') || name_has_suffix(module) || uname(&system))
		return strdup(module);
	if (asprintf(&path, "/lib/modules/%s/systemtap/%s.ko", system.release, module) < 0)
		return NULL;
	return path;
}

/* The file is copied, not mapped, so that rebuilding it cannot disturb a run. */
static bool image_read(struct image *image)
{
	FILE *file = fopen(image->path, "rbe");
	struct stat status;
	bool ok;

	if (!file)
		return message_error("cannot open %s: %m", image->path);
	ok = !fstat(fileno(file), &status);
	if (ok) {
		image->size = status.st_size;
		image->bytes = malloc(image->size + 1);
		ok = image->bytes;
	}
	if (ok) {
		image->size = fread(image->bytes, 1, image->size, file);
		ok = !ferror(file);
	}
	if (!ok)
		message_error("cannot read %s: %m", image->path);
	fclose(file);
	return ok;
}

static Elf_Data *section_find(Elf *elf, const char *wanted)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *s = elf_nextscn(elf, NULL); s; s = elf_nextscn(elf, s)) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(s, &header) || header.sh_type == SHT_NOBITS)
			continue;
		name = elf_strptr(elf, names, header.sh_name);
		if (name && !strcmp(name, wanted))
			return elf_rawdata(s, NULL);
	}
	return NULL;
}

static bool info_read(struct image *image, const Elf_Data *section)
{
	struct tl_info *info = &image->info;

	/* Every release keeps the magic and the version in place, but perhaps nothing else. */
	if (section && section->d_size >= offsetof(struct tl_info, has_kernel_half))
		memcpy(info, section->d_buf,
		       section->d_size < sizeof(*info) ? section->d_size : sizeof(*info));
	if (memcmp(info->magic, TL_INFO_MAGIC, sizeof(info->magic)) != 0)
		return message_error("%s is not a whole Tapline module; build one with stap -p4",
				     image->path);
	if (info->abi_version != TL_ABI_VERSION)
		return message_error("%s was built by another version of stap (ABI %u, and this "
				     "staprun has %u); build it again with this one's",
				     image->path, info->abi_version, TL_ABI_VERSION);
	if (section->d_size < sizeof(*info))
		return message_error("%s is damaged; build it again", image->path);
	info->release[sizeof(info->release) - 1] = '\0';
	return true;
}

static void *library_open(const struct image *image, const Elf_Data *section)
{
	int fd = memfd_create("tapline-script", MFD_CLOEXEC);
	void *library = NULL;
	char path[32];

	if (fd < 0 || write(fd, section->d_buf, section->d_size) != (ssize_t)section->d_size) {
		message_error("cannot unpack %s: %m", image->path);
	} else {
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		library = dlopen(path, RTLD_NOW);
		if (!library)
			message_error("cannot use %s (%s); rebuild it with this version of stap",
				      image->path, dlerror());
	}
	if (fd >= 0)
		close(fd);
	return library;
}

/* The library is never closed: its stores own the tables, which last as long as the process. */
static bool script_open(struct image *image, const Elf_Data *section)
{
	void *library;

	if (section && section->d_size) {
		library = library_open(image, section);
		if (!library)
			return false;
		image->script = dlsym(library, "tl_script");
		image->plain_printers = dlsym(library, "tl_plain_printers");
	}
	return image->script ||
	       message_error("%s has lost its user half; rebuild it, and do not strip it",
			     image->path);
}

bool image_open(struct image *image, const char *module)
{
	Elf *elf;
	bool ok;

	*image = (struct image){ .path = image_locate(module) };
	if (!image->path)
		return message_error("out of memory");
	if (!image_read(image))
		return false;
	elf_version(EV_CURRENT);
	elf = elf_memory(image->bytes, image->size);
	ok = info_read(image, section_find(elf, TL_INFO_SECTION)) &&
	     script_open(image, section_find(elf, TL_USER_SECTION));
	elf_end(elf);
	return ok;
}

void image_close(struct image *image)
{
	free(image->bytes);
	free(image->path);
}
