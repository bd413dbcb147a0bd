#include "staprun/script/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "abi/bytecode.h"
#include "staprun/base/message.h"
#include "user/section.h"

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

static Elf_Data *section_read(Elf *elf, const char *name)
{
	Elf_Data *data = elf_rawdata(section_find(elf, name, NULL), NULL);

	return data && data->d_buf ? data : NULL;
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

/* Turns the offsets in a user half into pointers. False if it is not laid out as it says. */
static bool script_relocate(char *data, u64 size, const struct tl_data_trailer *trailer)
{
	const u32 *places = (const u32 *)(data + trailer->bytes);

	if (trailer->bytes < sizeof(struct tl_script) || trailer->bytes % sizeof(u64) ||
	    trailer->bytes + trailer->pointer_count * sizeof(u32) != size)
		return false;
	for (u32 i = 0; i < trailer->pointer_count; i++) {
		if (places[i] % sizeof(u64) || places[i] >= trailer->bytes)
			return false;
		*(u64 *)(data + places[i]) += (u64)data;
	}
	return true;
}

static bool script_open(struct image *image, const Elf_Data *section)
{
	struct tl_data_trailer trailer;
	u64 size;

	if (!section || section->d_size < sizeof(trailer))
		return message_error("%s has lost its user half; rebuild it, and do not strip it",
				     image->path);
	size = section->d_size - sizeof(trailer);
	memcpy(&trailer, (const char *)section->d_buf + size, sizeof(trailer));
	if (posix_memalign((void **)&image->script, TL_DATA_ALIGNMENT, section->d_size))
		return message_error("out of memory");
	memcpy(image->script, section->d_buf, size);
	if (trailer.sum != XXH3_64bits(image->script, size) ||
	    !script_relocate((char *)image->script, size, &trailer))
		return message_error("%s is damaged; build it again", image->path);
	return trailer.vocabulary == tl_vocabulary() ||
	       message_error(
		       "%s was built by another version of stap; build it again with this one's",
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
	ok = info_read(image, section_read(elf, TL_INFO_SECTION)) &&
	     script_open(image, section_read(elf, TL_USER_SECTION));
	elf_end(elf);
	return ok;
}

void image_close(struct image *image)
{
	free(image->bytes);
	free(image->path);
}
