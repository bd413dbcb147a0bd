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

#define TL_PYTHON_SHARED .thread_next = 8, .object_type = 8, .object_size = 16, .text_kind_shift = 2

/* 3.10 to 3.12, which do not publish theirs. Only the first two have their forms. */
static const struct tl_python tl_python_fixed[] = {
	{ TL_PYTHON_SHARED, .form = TL_PYTHON_PAIRED, .runtime_interpreters = 32,
	  .interpreter_threads = 8, .thread_id = 176, .thread_frame = 24, .thread_cframe = 48,
	  .cframe_previous = 8, .frame_previous = 24, .frame_code = 32, .frame_place = 96,
	  .code_name = 112, .code_file = 104, .code_lines = 120, .code_first_line = 40,
	  .code_bytes = 176, .ascii_bytes = 48, .text_bytes = 72 },
	{ TL_PYTHON_SHARED, .form = TL_PYTHON_GROUPED, .runtime_interpreters = 40,
	  .interpreter_threads = 16, .thread_id = 152, .thread_cframe = 56, .cframe_frame = 8,
	  .cframe_previous = 16, .frame_previous = 48, .frame_code = 32, .frame_place = 56,
	  .code_name = 128, .code_file = 112, .code_lines = 136, .code_first_line = 72,
	  .code_bytes = 184, .ascii_bytes = 48, .text_bytes = 72 },
	{ TL_PYTHON_SHARED, .form = TL_PYTHON_MARKED, .runtime_interpreters = 40,
	  .interpreter_threads = 72, .thread_id = 136, .thread_cframe = 56, .frame_previous = 8,
	  .frame_place = 56, .frame_owner = 70, .code_name = 128, .code_file = 112,
	  .code_lines = 136, .code_first_line = 68, .code_bytes = 192, .ascii_bytes = 40,
	  .text_bytes = 56 },
};

/* It holds for the process, and for those that it forks, until they execute something else. */
struct tl_interpreter {
	u64 runtime; /* the address of _PyRuntime */
	u32 pid;
	struct tl_python python;
};

#define TL_FRAMES_TAG 0xfffffffeu
#define TL_MOST_ITEMS 2048 /* besides those of code */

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
 * The words of a record with TL_FRAMES_TAG, which comes just before its snapshot. A number is
 * used for one era, and each context first sends the code that it stands for.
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
