/* Node.js, whose V8 names its code in a perf map or a jitdump file if it is told to. */
#include <fnmatch.h>

#include "core/put.h"
#include "staprun/symbols/language/language.h"

static bool node_recognize(const char *name, Elf *elf, struct engine *engine)
{
	(void)elf, (void)engine;
	return !fnmatch("@(node?(js|?(-)+([0-9]))|libnode.so*)", name, FNM_EXTMATCH);
}

static void node_advise(struct tl_text *t, u32 pid)
{
	(void)pid;
	tl_put_c_string(t, "start it with --perf-basic-prof --interpreted-frames-native-stack");
}

const struct language language_node = {
	.name = "node",
	.kind = FRAME_JAVASCRIPT,
	.recognize = node_recognize,
	.advise = node_advise,
};
