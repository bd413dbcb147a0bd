/*
 * All that the translator knows of one kind of processor. Each has a folder that fills this in, and
 * setup/architectures.c lists them. Registers go by DWARF's numbers for 64-bit code, and a set of
 * them has a bit for each. An array of two is for 64-bit programs, and then for 32-bit ones.
 */
#ifndef TRANSLATOR_ARCH_ARCH_H
#define TRANSLATOR_ARCH_ARCH_H

#include "translator/arch/instruction.h"
#include "translator/ctype/shape.h"
#include "translator/location/scope.h"

#include <gelf.h>

struct code_point;
struct provenance;

struct arch_registers {
	unsigned stack, frame;
	/* The general ones come first, and last any in a stack, whose numbers change with each
	 * push. */
	unsigned general_count, first_vector, first_stacked, count;
	unsigned vector_bytes;		  /* that can be read of each */
	const unsigned char *saved_words; /* which word of struct pt_regs holds each general one */
	unsigned (*from_32_bit)(unsigned number);
	/* The member of struct pt_regs that a script means by a name. */
	const char *(*member_name)(const char *name);
	const char *instruction_member;
};

struct signature {
	struct shape result;
	LIST(struct shape) parameters;
	bool is_32_bit, is_llvms;
};

/* In each of these, the handler's argument number `regs` is a struct pt_regs *. */
struct arch_convention {
	/* Where C and C++ have each parameter at the function's first instruction. */
	void (*assign)(struct unit *u, const struct signature *signature, int regs,
		       struct location *out);
	/* Where they have the result once it has been returned. With a type if it has been widened.
	 */
	struct location (*result)(struct unit *u, const struct signature *signature, int regs);
	/*
	 * Go's parameters at the entry, and then its results after the return. Gives the size of
	 * the arguments' part of the caller's frame.
	 */
	uint64_t (*assign_go)(struct unit *u, const struct signature *signature, int first_result,
			      bool has_registers, int regs, struct location *out);
	/* The first or the second register that a result of this kind goes in. */
	unsigned (*output)(enum leaf_kind kind, int index);
	uint64_t inputs[2]; /* those that may bring parameters, in any usual convention but Go's */
	uint64_t kept[2];   /* those that a call leaves as they were */
	unsigned result_input; /* has the address for a result in memory */
	int integer_inputs;    /* how many the usual convention has */
	/* Gcc does not mark the other conventions: the registers that show them, and what they
	 * copy. */
	uint64_t rival_inputs[2];
	bool (*rival_copies)(uint64_t size);
	/* The format of a binary floating-point type. */
	enum ctype_real (*real)(const char *name, uint64_t size);
};

struct arch_code {
	/* What is no instruction is taken as one plain and unlikely byte. */
	struct instruction (*decode)(const void *bytes, size_t size, uint64_t address,
				     bool is_32_bit);
	struct register_use (*register_use)(const void *bytes, size_t size, bool is_32_bit,
					    int number);
	struct memory_use (*memory_use)(const void *bytes, size_t size, bool is_32_bit);
	/* Whether a frame's address is so defined where a function has nothing on the stack. */
	bool (*frame_is_bare)(uint64_t dwarf_register, uint64_t offset, bool is_32_bit);
	/* Follows a function from its entry to `end`. False if it cannot. */
	bool (*prologue_follow)(struct provenance *p, const struct code_point *function,
				uint64_t end);
	/* Each struct result of a small function, for the caller to free. NULL if it does not show.
	 */
	GArray *(*results)(const struct program *program, uint64_t address, uint64_t size);
	/* A marker's operand, in the assembler's syntax. `program` is NULL in the kernel. */
	struct location (*operand)(struct unit *u, struct program *program,
				   const struct debug_access *access, uint64_t address,
				   const char *text);
};

/* What the loader puts in a slot. */
enum slot_kind {
	SLOT_OTHER,
	SLOT_ADDRESS,	    /* of the symbol's first definition, for the file's code to use */
	SLOT_POINTER,	    /* the same or an address of the file's, as data starts out */
	SLOT_CHOICE,	    /* what the IFUNC resolver at the addend returns */
	SLOT_THREAD_OFFSET, /* from the thread pointer to a variable */
	SLOT_THREAD_MODULE, /* the number of a variable's file; its offset is in the next word */
	SLOT_THREAD_DESCRIPTOR,
};

struct arch_linkage {
	unsigned machines[2];  /* as an ELF file's header has them */
	const char *multiarch; /* Debian's folder for its libraries */
	const char *musl_loaders[2];
	enum slot_kind (*slot_kind)(unsigned relocation, bool is_32_bit);
	/* From the thread pointer to an executable's variables, and to the pointer to libraries'.
	 */
	int64_t (*executable_block)(const GElf_Phdr *segment);
	int64_t thread_vector[2];
	/* Whether an instruction from `start` to `end` has an address in the object for an operand.
	 */
	bool (*code_uses)(const struct program *program, uint64_t start, uint64_t end,
			  uint64_t address, uint64_t size);
	/* Of each stub in a section of the linkage table, which holds these bytes. */
	size_t (*stub_size)(const char *section, const uint8_t *bytes, size_t size);
	/* The slot that the code there jumps through at once, or 0. */
	uint64_t (*stub_slot)(const struct program *program, uint64_t address);
};

struct syscall_row {
	const char *name;
	int native, compat; /* TL_SYSCALL_NONE where there is no such call */
	const char *aliases, *arguments;
};

/* Another way for a 32-bit program to make a call: through socketcall or ipc. */
struct syscall_detour {
	const char *name, *through;
	int selector;
	const char *sources;
};

struct arch_kernel {
	const char *folder;	/* under arch/ in its sources */
	const char *option;	/* that its configuration sets */
	const char *boot_image; /* in a build tree */
	/* The compressed kernel inside such an image, or else the whole file. */
	const uint8_t *(*payload_find)(const uint8_t *file, size_t *size);
	const char
		*spare_section; /* lists much of a module's code, and the module runs without it */
	/* Both end in a row with no name. */
	const struct syscall_row *syscalls;
	const struct syscall_detour *detours;
	const char *sources_clause; /* what starts a row's clause for the 32-bit call */
};

struct arch_guest {
	const char *qemu, *qemu_package;
	const char *parameters; /* for its kernel */
	/* To emulate. With the second, a careless read of user memory faults as on hardware. */
	const char *plain_cpu, *strict_cpu;
	const char *kvm_pattern; /* matches /proc/cpuinfo if this machine can run it natively */
};

struct arch {
	const char *name; /* for -a, for scripts, and of its folders in the runtime and tapsets */
	const char *machine; /* as uname has it */
	const char *title;   /* for messages */
	const struct arch_registers *registers;
	const struct arch_convention *convention;
	const struct arch_code *code;
	const struct arch_linkage *linkage;
	const struct arch_kernel *kernel;
	const struct arch_guest *guest;
};

#endif
