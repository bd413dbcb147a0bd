#include "staprun/symbols/language/language.h"

#include <string.h>

#include "core/bytes.h"
#include "staprun/base/buffer.h"

/* No runtime is smaller, which spares a look into most files. */
#define LEAST_ENGINE_BYTES (1 << 20)

static void other_advise(struct tl_text *t, u32 pid)
{
	buffer_printf(t,
		      "have it write /tmp/perf-%u.map or a jitdump file, and keep frame pointers",
		      pid);
}

const struct language language_other_jit = {
	.name = "jit",
	.kind = FRAME_OTHER_JIT,
	.advise = other_advise,
};

struct engine engine_recognize(const char *path, int fd, u64 code_bytes)
{
	static const struct language *const languages[] = { &language_java, &language_node,
							    &language_python };
	Elf *elf = code_bytes < LEAST_ENGINE_BYTES ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	struct engine engine = { 0 };

	for (size_t i = 0; i < TL_COUNT_OF(languages) && !engine.language; i++)
		if (languages[i]->recognize(basename(path), elf, &engine))
			engine.language = languages[i];
	elf_end(elf);
	return engine;
}
