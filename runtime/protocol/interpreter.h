/* An interpreter as staprun describes it to the kernel half, and the frames that come back. */
#ifndef TL_PROTOCOL_INTERPRETER_H
#define TL_PROTOCOL_INTERPRETER_H

#include "abi/base.h"

/* How a release of CPython tells which of its frames each call of its loop is running. */
enum tl_python_form {
	TL_PYTHON_PAIRED,  /* a C frame for each, in a list of their own */
	TL_PYTHON_GROUPED, /* each C frame has the innermost */
	TL_PYTHON_MARKED,  /* the loop puts a frame with no code among them, on the C stack */
};

/* An offset in anything but the runtime or an interpreter is below this. */
#define TL_PYTHON_OFFSET_LIMIT 2048

/* Offsets in CPython's structures, named after those. One that a release lacks is 0. */
struct tl_python {
	u16 form;
	u16 runtime_interpreters;
	u16 interpreter_next, interpreter_threads;
	u16 thread_next, thread_id, thread_frame, thread_cframe;
	u16 cframe_frame, cframe_previous;
	u16 frame_previous, frame_code, frame_place, frame_owner;
	u16 frame_copy, code_copies; /* where each thread has its own copy of the bytecode */
	u16 code_name, code_file, code_lines, code_first_line;
	u16 code_bytes; /* its type's basic size, after which the bytecode starts */
	u16 object_type, object_size;
	u16 ascii_bytes, text_bytes; /* before the characters of the two kinds of string */
	u16 text_kind_shift;
};

/* It holds for the process, and for those that it forks, until they execute something else. */
struct tl_interpreter {
	u64 runtime; /* the address of _PyRuntime */
	u32 pid;
	struct tl_python python;
};

#define TL_FRAMES_TAG 0xfffffffeu
#define TL_MOST_FRAMES 1000

/* What an item is, unless it is a frame. Then it is its code's number, which is none of these. */
enum tl_item_kind {
	/* The frames since the last are run by the native frame that has the address `detail`. */
	TL_ITEM_ANCHOR,
	/* The next frame's code follows, as a struct tl_code of `detail` bytes. */
	TL_ITEM_CODE,
	TL_ITEM_CUT,
};

#define TL_CODE_MARK (1ULL << 63)

struct tl_item {
	u64 what;
	s64 detail; /* of a frame: how many bytes into the bytecode it is */
};

/*
 * The words of a record with TL_FRAMES_TAG, which comes just before its snapshot. A context sends
 * the code that a number stands for at least once in each era in which it uses that number.
 */
struct tl_frames {
	u64 snapshot; /* its id */
	u32 era;
	u32 form;
	struct tl_item items[]; /* innermost first */
};

enum tl_code_part {
	TL_CODE_NAME,
	TL_CODE_FILE,
	TL_CODE_LINES,
	TL_CODE_PARTS,
};

struct tl_code {
	u32 first_line;
	u32 unused;
	struct tl_part {
		u32 bytes; /* 0 if it could not be read */
		u32 width; /* of a character: 1, 2 or 4 */
	} parts[TL_CODE_PARTS];
	u64 data[]; /* each part, in whole words */
};

#endif
