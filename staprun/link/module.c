/* A .ko image on its way into the kernel: its name, and why a kernel would not have it. */
#include "staprun/link/private.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "user/section.h"

/* A struct module starts with its state and a list head. */
#define MODULE_NAME_OFFSET 24
#define SIGNATURE_MARK "~Module signature appended~\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool room_is_clear(const char *name, const char *end)
{
	if (end - name < LINK_NAME_BYTES)
		return false;
	for (size_t i = strlen(name); i < LINK_NAME_BYTES; i++)
		if (name[i])
			return false;
	return true;
}

static void info_read(struct module_image *module, char *entry, const char *end)
{
	for (; entry < end && memchr(entry, '\0', end - entry); entry += strlen(entry) + 1) {
		if (strncmp(entry, "name=", 5) == 0 && room_is_clear(entry + 5, end))
			module->info_name = entry + 5;
		if (strncmp(entry, "vermagic=", 9) == 0)
			module->vermagic = entry + 9;
	}
}

static void sections_read(struct module_image *module, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = section_name(elf, elf_ndxscn(section));
		GElf_Shdr header;
		char *start;

		if (!gelf_getshdr(section, &header) || header.sh_offset > module->size ||
		    header.sh_size > module->size - header.sh_offset)
			continue;
		start = module->bytes + header.sh_offset;
		if (strcmp(name, ".modinfo") == 0)
			info_read(module, start, start + header.sh_size);
		if (strcmp(name, ".gnu.linkonce.this_module") == 0 &&
		    header.sh_size >= MODULE_NAME_OFFSET + LINK_NAME_BYTES &&
		    !start[MODULE_NAME_OFFSET + LINK_NAME_BYTES - 1])
			module->name = start + MODULE_NAME_OFFSET;
	}
}

int module_image_open(struct module_image *module, const void *image, size_t size)
{
	const size_t mark = strlen(SIGNATURE_MARK);
	Elf *elf;

	*module = (struct module_image){ .bytes = malloc(size), .size = size };
	if (!module->bytes)
		return link_fail(ENOMEM, "out of memory");
	memcpy(module->bytes, image, size);
	module->is_signed =
		size >= mark && memcmp(module->bytes + size - mark, SIGNATURE_MARK, mark) == 0;
	elf_version(EV_CURRENT);
	elf = elf_memory(module->bytes, size);
	sections_read(module, elf);
	elf_end(elf);
	if (module->name && module->info_name && module->vermagic)
		return 0;
	return link_fail(ENOEXEC, "the module is damaged; build it again");
}

int module_image_rename(struct module_image *module, const char *name)
{
	size_t length = strlen(name);

	if (strcmp(name, module->name) == 0)
		return 0;
	if (!length || length >= LINK_NAME_BYTES || strspn(name, NAME_CHARACTERS) != length)
		return link_fail(EINVAL,
				 "'%s' cannot name a module; use up to %d letters, digits and '_'",
				 name, LINK_NAME_BYTES - 1);
	if (module->is_signed)
		return link_fail(EINVAL,
				 "a signed module cannot be renamed; build it with -m NAME");
	memset(module->name, 0, LINK_NAME_BYTES);
	memcpy(module->name, name, length + 1);
	memcpy(module->info_name, module->name, LINK_NAME_BYTES);
	return 0;
}

static bool we_may_load(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, data) == 0 &&
	       data[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE);
}

static const char *refusal_sentence(int error)
{
	switch (error) {
	case EPERM:
	case EACCES:
		if (!we_may_load())
			return "loading a module needs root (CAP_SYS_MODULE); use sudo, "
			       "or trace a guest with stap --vm";
		return "this kernel refuses the module (lockdown wants it built with --sign-module; "
		       "kernel.modules_disabled or a container may forbid any); stap --check says which";
	case ENOSYS:
		return "this kernel cannot load modules; trace a guest with stap --vm";
	case EKEYREJECTED:
	case ENOKEY:
		return "this kernel loads only modules that an enrolled key has signed; build the "
		       "script again with --sign-module";
	case ENOEXEC:
	case ENOENT:
	case EINVAL:
		return "the module does not match this build of the kernel (dmesg has details); "
		       "install its own headers, and build the script again";
	default:
		return NULL;
	}
}

/* A kernel with symbol versions ignores the release, but a script has its structures' layouts. */
int module_image_check(const struct module_image *module)
{
	int length = (int)strcspn(module->vermagic, " ");
	struct utsname system;

	uname(&system);
	if (strncmp(system.release, module->vermagic, length) == 0 && !system.release[length])
		return 0;
	return link_fail(ENOEXEC,
			 "the module was built for Linux %.*s, but this is %s; "
			 "build it again with -r %s",
			 length, module->vermagic, system.release, system.release);
}

int module_image_refused(const struct module_image *module, int error)
{
	const char *sentence = refusal_sentence(error);

	if (error == EEXIST)
		return link_fail(error, "a module named %s is loaded already; choose another name",
				 module->name);
	if (sentence)
		return link_fail(error, "%s", sentence);
	return link_fail(error, "cannot load the module: %s", strerror(error));
}
