/* CPython: where each release keeps what core/python.h reads, and its tables of lines. */
#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/symbols/language/language.h"
#include "user/section.h"

#define VERSION(minor) (0x03000000u | (minor) << 16)
#define VERSION_MINOR(version) ((version) >> 16 & 0xff)
#define VERSION_IS_FINAL(version) (((version)&0xf0) == 0xf0)
#define FIRST_MINOR 10
#define FIRST_PUBLISHING_MINOR 13
/* 3.10 does not give its version, and no later release has so small a runtime. */
#define SMALL_RUNTIME_BYTES 4096
#define PUBLISHED_WORDS 96

/* Which word of _Py_DebugOffsets has each offset, from 3.13 on. */
static const struct tl_python published[] = {
	{ .runtime_interpreters = 5,
	  .interpreter_next = 8,
	  .interpreter_threads = 9,
	  .thread_next = 21,
	  .thread_frame = 23,
	  .thread_id = 24,
	  .frame_previous = 29,
	  .frame_code = 30,
	  .frame_place = 31,
	  .frame_owner = 33,
	  .code_file = 35,
	  .code_name = 37,
	  .code_lines = 38,
	  .code_first_line = 39,
	  .code_bytes = 43,
	  .object_type = 45,
	  .object_size = 69,
	  .ascii_bytes = 70 },
	{ .runtime_interpreters = 5,
	  .interpreter_next = 8,
	  .interpreter_threads = 9,
	  .thread_next = 24,
	  .thread_frame = 26,
	  .thread_id = 27,
	  .frame_previous = 32,
	  .frame_code = 33,
	  .frame_place = 34,
	  .frame_owner = 36,
	  .frame_copy = 38,
	  .code_file = 40,
	  .code_name = 42,
	  .code_lines = 43,
	  .code_first_line = 44,
	  .code_bytes = 48,
	  .code_copies = 49,
	  .object_type = 51,
	  .object_size = 79,
	  .ascii_bytes = 80 },
};

struct debug_offsets {
	char cookie[8];
	u64 version, is_free_threaded;
	u64 rest[PUBLISHED_WORDS - 3];
};

static bool offsets_take(struct tl_python *py, const struct debug_offsets *offsets)
{
	const u32 minor = VERSION_MINOR(offsets->version);
	u16 fields[sizeof(*py) / sizeof(u16)];
	u64 words[PUBLISHED_WORDS];

	if (minor - FIRST_PUBLISHING_MINOR >= TL_COUNT_OF(published))
		return false;
	memcpy(words, offsets, sizeof(words));
	memcpy(fields, &published[minor - FIRST_PUBLISHING_MINOR], sizeof(fields));
	for (size_t i = 0; i < TL_COUNT_OF(fields); i++) {
		if (fields[i] && words[fields[i]] > UINT16_MAX)
			return false;
		fields[i] = fields[i] ? words[fields[i]] : 0;
	}
	memcpy(py, fields, sizeof(fields));
	py->form = TL_PYTHON_MARKED;
	py->text_bytes = py->ascii_bytes + 2 * sizeof(u64);
	py->text_kind_shift = offsets->is_free_threaded && minor > FIRST_PUBLISHING_MINOR ? 8 : 2;
	return true;
}

static bool section_read(Elf *elf, Elf_Scn *section, u64 address, void *to, size_t bytes)
{
	const Elf_Data *data = NULL;
	GElf_Shdr header;

	if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS)
		data = elf_getdata_rawchunk(elf, (s64)(header.sh_offset + address - header.sh_addr),
					    bytes, ELF_T_BYTE);
	return data && memcpy(to, data->d_buf, bytes);
}

static bool symbol_find(Elf *elf, const char *name, GElf_Sym *symbol)
{
	GElf_Shdr header;

	for (Elf_Scn *table = NULL; (table = elf_nextscn(elf, table));) {
		if (!gelf_getshdr(table, &header) ||
		    (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, symbol); i++)
			if (symbol->st_shndx &&
			    !strcmp(elf_strptr(elf, header.sh_link, symbol->st_name) ?: "", name))
				return true;
	}
	return false;
}

static u32 version_find(Elf *elf, u64 runtime_bytes)
{
	GElf_Sym symbol;
	u32 version = 0;

	if (runtime_bytes < SMALL_RUNTIME_BYTES)
		return VERSION(FIRST_MINOR) | 0xf0;
	if (symbol_find(elf, "Py_Version", &symbol))
		section_read(elf, elf_getscn(elf, symbol.st_shndx), symbol.st_value, &version,
			     sizeof(version));
	return version;
}

/* Before a release is final, its structures may still change. */
static bool layout_find(Elf *elf, Elf_Scn *runtime, const GElf_Shdr *header, struct engine *engine)
{
	struct debug_offsets offsets;
	u32 index;

	if (section_read(elf, runtime, header->sh_addr, &offsets, sizeof(offsets)) &&
	    !memcmp(offsets.cookie, "xdebugpy", sizeof(offsets.cookie))) {
		engine->version = offsets.version;
		return VERSION_IS_FINAL(engine->version) &&
		       offsets_take(&engine->interpreter.python, &offsets);
	}
	engine->version = version_find(elf, header->sh_size);
	index = VERSION_MINOR(engine->version) - FIRST_MINOR;
	if (index >= TL_COUNT_OF(tl_python_fixed) || !VERSION_IS_FINAL(engine->version))
		return false;
	engine->interpreter.python = tl_python_fixed[index];
	return true;
}

/* Releases before 3.10 have no section for their runtime, and are only known by their names. */
static bool python_recognize(const char *name, Elf *elf, struct engine *engine)
{
	GElf_Shdr header;
	Elf_Scn *runtime = elf ? section_find(elf, ".PyRuntime", &header) : NULL;

	if (!runtime)
		return elf && !fnmatch("?(lib)python*", name, FNM_EXTMATCH) &&
		       symbol_find(elf, "Py_GetVersion", &(GElf_Sym){ 0 });
	if (gelf_getclass(elf) == ELFCLASS64 && layout_find(elf, runtime, &header, engine))
		engine->interpreter.runtime = header.sh_addr;
	return true;
}

static void python_refuse(const struct engine *engine, const char *path)
{
	char version[32] = "";

	if (engine->version)
		snprintf(version, sizeof(version), " %u.%u%s", engine->version >> 24,
			 VERSION_MINOR(engine->version),
			 VERSION_IS_FINAL(engine->version) ? "" : " (a preview)");
	message_warning(
		"the Python%s in %s shows only native frames: Tapline reads those of 64-bit "
		"CPython 3.%d to 3.%zu",
		version, path, FIRST_MINOR, FIRST_PUBLISHING_MINOR + TL_COUNT_OF(published) - 1);
}

/* 3.10 has pairs: the bytes of a stretch of code, and how far its line is from the last. */
static u32 line_in_pairs(const struct code *code, u64 offset)
{
	const u8 *at = (const u8 *)code->lines.bytes, *end = at + code->lines.length;
	u32 line = code->first_line;

	for (u64 passed = 0; end - at >= 2; at += 2) {
		const bool has_line = (s8)at[1] != INT8_MIN;

		line += has_line ? (s8)at[1] : 0;
		passed += at[0];
		if (offset < passed)
			return has_line ? line : 0;
	}
	return 0;
}

/* Six bits to a byte, the lowest first, with the sign in the lowest of all. */
static s32 varint_read(const u8 *at, const u8 *end)
{
	u32 value = 0;

	for (u32 shift = 0; at < end && shift < 32; shift += 6) {
		value |= (*at & 0x3fu) << shift;
		if (!(*at++ & 0x40))
			break;
	}
	return value & 1 ? -(s32)(value >> 1) : (s32)(value >> 1);
}

/* In later releases an entry starts with a byte whose top bit is set, with its kind and length. */
static u32 line_in_entries(const struct code *code, u64 offset)
{
	enum {
		SAME_LINE = 10,
		TWO_LINES_ON = 12,
		NO_COLUMNS,
		LONG,
		NO_LINE
	};
	const u8 *at = (const u8 *)code->lines.bytes, *end = at + code->lines.length;
	u32 line = code->first_line;

	for (u64 passed = 0; at < end; at++) {
		const u8 kind = *at >> 3 & 0xf;

		if (!(*at & 0x80))
			continue;
		if (kind >= SAME_LINE && kind <= TWO_LINES_ON)
			line += kind - SAME_LINE;
		else if (kind == NO_COLUMNS || kind == LONG)
			line += varint_read(at + 1, end);
		passed += ((*at & 7) + 1) * sizeof(u16);
		if (offset < passed)
			return kind == NO_LINE ? 0 : line;
	}
	return 0;
}

static u32 python_line_find(const struct code *code, u64 offset)
{
	return (code->form == TL_PYTHON_PAIRED ? line_in_pairs : line_in_entries)(code, offset);
}

/* From 3.13 a shim calls __init__, and Python's own tracebacks leave that out. */
static bool python_hides(const struct code *code)
{
	return !code->first_line && !strcmp(code->file, "__init__");
}

const struct language language_python = {
	.name = "python",
	.kind = FRAME_PYTHON,
	.recognize = python_recognize,
	.loop = "_PyEval_EvalFrameDefault",
	.line_find = python_line_find,
	.hides = python_hides,
	.refuse = python_refuse,
};
