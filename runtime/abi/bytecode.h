/*
 * A script's user half, which is data: a struct tl_script and all that it points to, then the
 * offsets of its pointers as u32s, and then a trailer. Each pointer holds an offset until staprun
 * has loaded it. staprun trusts what is in it as it trusts the module around it.
 */
#ifndef TL_ABI_BYTECODE_H
#define TL_ABI_BYTECODE_H

#include <xxhash.h>

#include "abi/opcodes.h"
#include "abi/script.h"

#define TL_DATA_ALIGNMENT 64

struct tl_data_trailer {
	u64 vocabulary;
	u64 sum;   /* XXH3, of all that comes before the trailer */
	u32 bytes; /* before the offsets */
	u32 pointer_count;
};

/* It changes with the tables, and so with what the opcodes mean. */
static inline u64 tl_vocabulary(void)
{
	static const char rows[] =
#define INFIX(...) #__VA_ARGS__
#define FORMULA(...) #__VA_ARGS__
#define OPERATION(...) #__VA_ARGS__
#define PRIMITIVE(...) #__VA_ARGS__
#include "abi/rows.def"
		;

	return XXH3_64bits(rows, sizeof(rows));
}

#define TL_KIND_MEMBER(word, type) type word;

/* A walk takes several, and the words of a key follow its own. */
union tl_cell {
	TL_KINDS(TL_KIND_MEMBER)
	struct tl_store *store;
};

/* A frame has temporaries below its base, and above it parameters, variables and constants. */
struct tl_routine {
	const s32 *code;
	const union tl_cell *start; /* how the last two start, and then further constants */
	u32 temporary_count, parameter_count, start_count;
};

/*
 * An instruction is its opcode and then the words that are listed here. A result or an operand is
 * an offset in the frame, in bytes. A target is a distance in words from where it is written.
 *
 * A row of the tables has a result, even if that is void, and then its operands. An OPERATION that
 * may raise an error ends as TL_DO_CHECK does.
 */
enum tl_instruction {
	TL_DO_COPY = TL_OPERATIONS, /* result, operand */
	TL_DO_FETCH, /* result, and where a constant would be if the frame had all of `start` */
	TL_DO_JUMP,  /* target */
	TL_DO_JUMP_UNLESS, /* operand, target */
	TL_DO_CHECK,	   /* position, and target if there is an error */
	TL_DO_CALL,	   /* result, the callee's distance in bytes from this routine, operands */
	TL_DO_RETURN,	   /* operand */
	TL_DO_END,
	TL_DO_PACK_NUMBERS, /* result, count, operands */
	TL_DO_PACK,	    /* likewise, with an enum tl_packing after each operand */
	TL_DO_PACK_SCRATCH,
	TL_DO_COMPACT,	  /* count, mark, operands */
	TL_DO_INFIX_JUMP, /* plus an INFIX's opcode: that, and then a target if it gives 0 */
};

#define TL_INFIX_WORDS 4

enum tl_packing {
	TL_PACK_NUMBER,
	TL_PACK_STRING,
	TL_PACK_NAME,
	TL_PACK_NAME_STRING,
};

enum tl_conversion {
	TL_CONVERT_NOTHING,
	TL_CONVERT_DECIMAL,
	TL_CONVERT_STRING,
	TL_CONVERT_NAME,
	TL_CONVERT_NUMBER_FIELD,
	TL_CONVERT_STRING_FIELD,
	TL_CONVERT_NAME_FIELD,
};

/* Writes a record's next operand, and then some text. */
struct tl_format_piece {
	u8 conversion; /* enum tl_conversion */
	u8 length;
	struct tl_field field;
	char text[16];
};

/* Formats one record, or runs the primitive that an event queued. */
struct tl_printer {
	const struct tl_routine *routine; /* takes the record's words, and the text to add to */
	const struct tl_format_piece *format, *format_end; /* do the same sooner; or NULL */
	u64 room; /* enough for their texts, and for a number or a name in each */
	/* It uses its context only for tl_expand() and touches nothing else: any thread may run it.
	 */
	bool is_plain;
};

#endif
