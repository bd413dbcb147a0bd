/* Relocations and the layout of thread-local storage, as the psABIs of x86-64 and i386 have them.
 */
#include "translator/arch/x86_64/x86_64.h"
#include "translator/program/linkage.h"

#include <Zydis/Zydis.h>
#include <string.h>

static enum slot_kind slot_kind(unsigned type, bool is_32_bit)
{
	static const struct {
		unsigned types[2];
		enum slot_kind kind;
	} kinds[] = {
		{ { R_X86_64_GLOB_DAT, R_386_GLOB_DAT }, SLOT_ADDRESS },
		{ { R_X86_64_64, R_386_32 }, SLOT_POINTER },
		{ { R_X86_64_RELATIVE, R_386_RELATIVE }, SLOT_POINTER },
		{ { R_X86_64_IRELATIVE, R_386_IRELATIVE }, SLOT_CHOICE },
		{ { R_X86_64_TPOFF64, R_386_TLS_TPOFF }, SLOT_THREAD_OFFSET },
		{ { R_X86_64_DTPMOD64, R_386_TLS_DTPMOD32 }, SLOT_THREAD_MODULE },
		{ { R_X86_64_TLSDESC, R_386_TLS_DESC }, SLOT_THREAD_DESCRIPTOR },
	};

	for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (kinds[i].types[is_32_bit] == type)
			return kinds[i].kind;
	return SLOT_OTHER;
}

/* The block ends as near below the thread pointer as its alignment allows. */
static int64_t executable_block(const GElf_Phdr *segment)
{
	uint64_t padding = -(segment->p_vaddr + segment->p_memsz) & (MAX(segment->p_align, 1) - 1);

	return (int64_t)(0 - segment->p_memsz - padding);
}

static bool code_uses(const struct program *program, uint64_t start, uint64_t end, uint64_t address,
		      uint64_t size)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;
	size_t room;
	const uint8_t *code = linkage_bytes(program, start, &room);

	/* 32-bit code counts from a register, whose value one instruction does not show. */
	if (program->is_32_bit)
		return false;
	room = MIN(room, end - start);
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t at = 0; at < room;) {
		if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at, room - at,
							      &decoded))) {
			at++;
			continue;
		}
		at += decoded.length;
		if (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE && decoded.raw.disp.size &&
		    start + at + decoded.raw.disp.value - address < MAX(size, 1))
			return true;
	}
	return false;
}

enum {
	STUB_BYTES = 16,
	SHORT_STUB_BYTES = 8,
	ENDBR_BYTES = 4,
	BOUND_PREFIX = 0xf2,
	JUMP = 0xff,
	JUMP_ABSOLUTE = 0x25, /* in 64-bit code, from the next instruction */
	JUMP_FROM_EBX = 0xa3,
	JUMP_BYTES = 6,
};

/* Whether a stub starts by saying that it may be jumped to, which makes it longer. */
static bool stub_is_marked(const uint8_t *stub)
{
	return !memcmp(stub, "\xf3\x0f\x1e", ENDBR_BYTES - 1);
}

static size_t stub_size(const char *section, const uint8_t *bytes, size_t size)
{
	return strcmp(section, ".plt.got") != 0 || size < ENDBR_BYTES || stub_is_marked(bytes)
		       ? STUB_BYTES
		       : SHORT_STUB_BYTES;
}

static uint64_t stub_slot(const struct program *program, uint64_t address)
{
	size_t size;
	const char *code =
		binary_bytes(program->binary, binary_spot(program->binary, address), &size);
	uint8_t stub[ENDBR_BYTES + 1 + JUMP_BYTES] = { 0 };
	const uint8_t *jump = stub;
	GElf_Shdr table;
	int32_t operand;

	if (!code)
		return 0;
	memcpy(stub, code, MIN(size, sizeof(stub)));
	jump += stub_is_marked(stub) ? ENDBR_BYTES : 0;
	jump += *jump == BOUND_PREFIX;
	memcpy(&operand, jump + 2, sizeof(operand));
	if (jump[0] == JUMP && jump[1] == JUMP_ABSOLUTE)
		return program->is_32_bit ? (uint32_t)operand
					  : address + (jump - stub) + JUMP_BYTES + operand;
	if (jump[0] == JUMP && jump[1] == JUMP_FROM_EBX &&
	    (section_find(program->binary->elf, ".got.plt", &table) ||
	     section_find(program->binary->elf, ".got", &table)))
		return table.sh_addr + operand;
	return 0;
}

const struct arch_linkage x86_64_linkage = {
	.machines = { EM_X86_64, EM_386 },
	.multiarch = "x86_64-linux-gnu",
	.musl_loaders = { "/lib/ld-musl-x86_64.so.1", "/lib/ld-musl-i386.so.1" },
	.slot_kind = slot_kind,
	.executable_block = executable_block,
	.thread_vector = { WORD, I386_WORD },
	.code_uses = code_uses,
	.stub_size = stub_size,
	.stub_slot = stub_slot,
};
