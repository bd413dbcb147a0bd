/* The languages whose frames are not those of a file's code. Each has a file of its own. */
#ifndef STAPRUN_SYMBOLS_LANGUAGE_LANGUAGE_H
#define STAPRUN_SYMBOLS_LANGUAGE_LANGUAGE_H

#include <gelf.h>

#include "abi/text.h"
#include "protocol/interpreter.h"

/* Saved files have these numbers. */
enum frame_kind {
	FRAME_NATIVE,
	FRAME_INLINED,
	FRAME_PYTHON,
	FRAME_JAVA,
	FRAME_JAVASCRIPT,
	FRAME_OTHER_JIT,
	FRAME_KINDS,
};

/* A language's runtime, as one file has it. */
struct engine {
	const struct language *language; /* or NULL */
	/* In the file's own addresses. `runtime` is 0 if it has no frames that can be read. */
	struct tl_interpreter interpreter;
	u32 version;
};

/* A function of an interpreter's. Its two names and its lines are one block, in that order. */
struct code {
	const struct language *language;
	const char *name, *file; /* "" if it could not be read */
	u32 first_line, form;
	struct tl_str lines; /* in the interpreter's own encoding */
};

struct language {
	const char *name;
	enum frame_kind kind;
	/* Whether the file is its runtime. `name` has no directory; `elf` is NULL for a small file.
	 */
	bool (*recognize)(const char *name, Elf *elf, struct engine *engine);

	/* An interpreter has these. The first is how the names of its native loop begin. */
	const char *loop;
	u32 (*line_find)(const struct code *code, u64 offset);
	bool (*hides)(const struct code *code);
	/* Says why the frames of this file's interpreter cannot be read. */
	void (*refuse)(const struct engine *engine, const char *path);

	/* A JIT has these. The advice is for a process whose frames have no names. */
	void (*advise)(struct tl_text *t, u32 pid);
	bool rewrites_map; /* whole and on request, where others add a line as they compile */
};

extern const struct language language_python, language_java, language_node, language_other_jit;

/* `code_bytes` is how much code the file has. */
struct engine engine_recognize(const char *path, int fd, u64 code_bytes);

#endif
