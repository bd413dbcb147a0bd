/* The kernel's boot image and its system calls. */
#include "abi/syscall.h"
#include "translator/arch/x86_64/x86_64.h"

#include <string.h>

/* The setup header of a bzImage: the kernel's Documentation/arch/x86/boot.rst. */
enum {
	BOOT_SECTOR = 512,
	BOOT_SETUP_SECTORS = 0x1f1,
	BOOT_MAGIC = 0x202,
	BOOT_PAYLOAD_OFFSET = 0x248,
	BOOT_PAYLOAD_LENGTH = 0x24c,
	BOOT_HEADER_END = 0x250,
};

static const uint8_t *payload_find(const uint8_t *file, size_t *size)
{
	uint32_t offset, length;
	size_t start;

	if (*size < BOOT_HEADER_END || memcmp(file + BOOT_MAGIC, "HdrS", 4) != 0)
		return file;
	memcpy(&offset, file + BOOT_PAYLOAD_OFFSET, sizeof(offset));
	memcpy(&length, file + BOOT_PAYLOAD_LENGTH, sizeof(length));
	start = (size_t)(file[BOOT_SETUP_SECTORS] + 1) * BOOT_SECTOR + offset;
	if (start + length > *size || length < sizeof(uint32_t))
		return file;
	/* The unpacked size follows the stream, except in gzip, whose stream ends with it. */
	*size = file[start] == 0x1f ? length : length - sizeof(uint32_t);
	return file + start;
}

static const struct syscall_row syscall_rows[] = {
#define SYSCALL(name, native, compat, aliases, arguments) \
	{ #name, native, compat, aliases, arguments },
#include "arch/x86_64/machine/syscall_table.h"
	{ 0 },
};

static const struct syscall_detour syscall_detours[] = {
#define SYSCALL(name, native, compat, aliases, arguments)
#define DETOUR(name, through, selector, sources) { #name, #through, selector, sources },
#include "arch/x86_64/machine/syscall_table.h"
	{ 0 },
};

const struct arch_kernel x86_64_kernel = {
	.folder = "x86",
	.option = "CONFIG_X86_64",
	.boot_image = "arch/x86/boot/bzImage",
	.payload_find = payload_find,
	/* It only lets a kernel with one CPU remove lock prefixes. */
	.spare_section = ".smp_locks",
	.syscalls = syscall_rows,
	.detours = syscall_detours,
	.sources_clause = "i386 ",
};
