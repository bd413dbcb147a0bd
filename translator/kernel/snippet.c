#include "translator/kernel/snippet.h"

#include "translator/cache/cache.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#define SNIPPET_OBJECT "snippet.o"

static const char *kernel_entry_name(struct unit *u, const char *text)
{
	GChecksum *key = kbuild_key_new(u);

	cache_key_add_kernel_code(key, text);
	return cache_key_finish(u, key, "snippet");
}

static const char *kernel_snippet_get(struct unit *u, const char *text, const char **log)
{
	const char *folder = cache_find(u, kernel_entry_name(u, text));
	struct kbuild kbuild;

	if (folder || !kbuild_begin(u, &kbuild))
		return folder;
	g_string_append(kbuild.rules, "OBJECT_FILES_NON_STANDARD := y\n");
	/* The last word on debug data is the command line's, so it is given again there. */
	command_add(u, &kbuild.make, "CFLAGS_MODULE=-g", SNIPPET_OBJECT, NULL);
	if (kbuild_add_source(u, &kbuild, "snippet", text,
			      "-fno-eliminate-unused-debug-types -fno-lto")) {
		if (kbuild_run(u, &kbuild))
			folder = cache_commit_file(u, path_join(u, kbuild.folder, SNIPPET_OBJECT),
						   SNIPPET_OBJECT, kernel_entry_name(u, text));
		else if (!kbuild_report_tools(u, &kbuild))
			*log = kbuild.make.output;
	}
	kbuild_end(u, &kbuild);
	return folder;
}

/* Headers are looked for from the current folder, as the script's author would expect. */
static bool user_compile(struct unit *u, const char *mode, const char *from, const char *to,
			 const char **log)
{
	struct command compiler = { 0 };

	if (!command_add_host_compiler(u, &compiler))
		return false;
	command_add(u, &compiler, mode, "-P", "-g", "-fno-eliminate-unused-debug-types",
		    "-fno-working-directory", "-idirafter", ".", "-o", to, from, NULL);
	if (u->options->sysroot)
		command_add(u, &compiler, "--sysroot", u->options->sysroot, NULL);
	if (command_run(u, &compiler))
		return true;
	*log = compiler.output;
	return false;
}

/* A user's headers may change at any time, so the key is the text with them included. */
static const char *user_snippet_build(struct unit *u, const char *work, const char *text,
				      const char **log)
{
	const char *source = path_join(u, work, "snippet.c");
	const char *expanded = path_join(u, work, "snippet.i");
	const char *object = path_join(u, work, SNIPPET_OBJECT);
	const char *name, *folder;
	GChecksum *key;

	if (!file_write(u, source, text, -1) || !user_compile(u, "-E", source, expanded, log))
		return NULL;
	key = cache_key_new();
	cache_key_add_contents(key, expanded);
	name = cache_key_finish(u, key, "snippet");
	folder = cache_find(u, name);
	if (folder || !user_compile(u, "-c", source, object, log))
		return folder;
	return cache_commit_file(u, object, SNIPPET_OBJECT, name);
}

const char *snippet_compile(struct unit *u, const char *text, bool kernel, const char **log)
{
	const char *folder = NULL, *work = kernel ? NULL : cache_begin(u);

	*log = NULL;
	if (work) {
		folder = user_snippet_build(u, work, text, log);
		cache_abandon(u, work);
	} else if (kernel && kernel_require_headers(u)) {
		folder = kernel_snippet_get(u, text, log);
	}
	return folder ? path_join(u, folder, SNIPPET_OBJECT) : NULL;
}
