/* HotSpot, whose compiled code is named by the perf map that it writes on request. */
#include <string.h>

#include "staprun/base/buffer.h"
#include "staprun/symbols/language/language.h"

static bool java_recognize(const char *name, Elf *elf, struct engine *engine)
{
	(void)elf, (void)engine;
	return !strcmp(name, "libjvm.so");
}

static void java_advise(struct tl_text *t, u32 pid)
{
	buffer_printf(t,
		      "run 'jcmd %u Compiler.perfmap' before the report, or start it with "
		      "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit; whole stacks need "
		      "-XX:+PreserveFramePointer",
		      pid);
}

const struct language language_java = {
	.name = "java",
	.kind = FRAME_JAVA,
	.recognize = java_recognize,
	.advise = java_advise,
	.rewrites_map = true,
};
