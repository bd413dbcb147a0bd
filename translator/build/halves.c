#include "translator/build/halves.h"

#include "translator/build/exports.h"
#include "translator/build/trial.h"
#include "translator/build/trim.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#include <string.h>

#define KERNEL_OBJECT "kernel.o"

/* Mistakes that would otherwise compile. */
#define STRICT_FLAGS "-Werror=implicit-function-declaration"
/* A handler may run on top of any other kernel code, and the whole stack is 16 KiB. */
#define FRAME_FLAG "-Werror=frame-larger-than=2048"
#define SCRIPT_FLAGS STRICT_FLAGS " " FRAME_FLAG " -fwrapv -fno-stack-protector"
#define USERS_C_FLAGS "-Wno-unused -Wno-declaration-after-statement"

static void flags_add(struct unit *u, struct command *command, const char *flags)
{
	char *rest = arena_strdup(u->arena, flags);

	for (char *flag; (flag = strsep(&rest, " "));)
		command_add(u, command, flag, NULL);
}

/*
 * Full optimisation takes a time that grows faster than a function does. The kernel's own headers
 * need it.
 */
static const char *script_flags(const struct generated *code)
{
	return code->has_long_routine && !code->needs_kernel_headers ? SCRIPT_FLAGS " -Og"
								     : SCRIPT_FLAGS;
}

static bool kbuild_choose(struct unit *u, struct kernel_half *half, const char *reason)
{
	if (reason)
		diag_verbose(u, 1, "using kbuild, which is slower, for kernel %s: %s",
			     u->kernel->release, reason);
	half->parts.raw = false;
	return parts_get(u, &half->parts, half->code);
}

static bool kernel_is_supported(struct unit *u)
{
	const struct kernel_flaw *flaw = kernel_flaw_find(u);

	if (flaw)
		diag_error(u, (struct range){ 0 }, "kernel %s %s; %s", u->kernel->release,
			   flaw->text, flaw->remedy);
	else if (!file_exists(path_join(u, u->kernel->build_dir, "Module.symvers")))
		diag_error(u, (struct range){ 0 },
			   "%s has no Module.symvers; run 'make modules' there",
			   u->kernel->build_dir);
	else
		return true;
	return false;
}

bool kernel_half_prepare(struct unit *u, struct kernel_half *half, const struct generated *code)
{
	const char *reason;

	*half = (struct kernel_half){ .code = code };
	half->parts.trial = kernel_is_supported(u) ? trial_get(u) : NULL;
	if (!half->parts.trial)
		return false;
	if (u->options->force_kbuild)
		return kbuild_choose(u, half, NULL);
	reason = recipe_read(u, half->parts.trial, code->needs_kernel_headers, &half->recipe);
	if (reason)
		return kbuild_choose(u, half, reason);
	half->parts.raw = true;
	return parts_get(u, &half->parts, code);
}

static bool compile_report(struct unit *u, const struct kernel_half *half, const char *output)
{
	if (strstr(output, "frame-larger-than")) {
		diag_verbose(u, 1, "%s", output);
		diag_error(u, (struct range){ 0 },
			   "a probe handler or function needs more than the 2048 bytes of kernel "
			   "stack that it may use; give it fewer local variables, or split it");
	} else if (half->code->needs_kernel_headers) {
		fputs(output, stderr);
		diag_error(u, (struct range){ 0 },
			   "the script's embedded C does not build for kernel %s",
			   u->kernel->release);
	} else {
		command_report(u, "the script's kernel half", output);
	}
	return false;
}

/* -D reaches embedded C through a file, because make would give its text to a shell. */
static bool defines_write(struct unit *u, const struct kernel_half *half, const char *folder)
{
	g_autoptr(GString) text = g_string_new(NULL);
	GPtrArray *defines = u->options->defines;

	for (guint i = 0; half->code->needs_kernel_headers && i < defines->len; i++) {
		const char *define = defines->pdata[i];
		int length = (int)strcspn(define, "=");

		g_string_append_printf(text, "#undef %.*s\n#define %.*s %s\n",
				       (int)strspn(define, NAME_CHARACTERS), define, length, define,
				       define[length] ? define + length + 1 : "1");
	}
	return file_write(u, path_join(u, folder, "defines.h"), text->str, -1);
}

static bool kbuild_fill(struct unit *u, const struct kernel_half *half, struct kbuild *kbuild)
{
	const char *facts = half->parts.facts.folder;

	list_each(part, &half->parts.linked)
		if (!kbuild_add_object(u, kbuild, arena_printf(u->arena, "runtime_%s", part->name),
				       path_join(u, part->folder, PART_OBJECT)))
			return false;
	command_add(u, &kbuild->make, "modules", NULL);
	return kbuild_link(u, kbuild, "facts.h", path_join(u, facts, "facts.h")) &&
	       kbuild_link(u, kbuild, "features.h", path_join(u, facts, "features.h")) &&
	       defines_write(u, half, kbuild->folder) &&
	       kbuild_add_source(u, kbuild, "kernel", half->code->kernel,
				 arena_printf(u->arena,
					      "%s " USERS_C_FLAGS " -include $(obj)/defines.h",
					      script_flags(half->code)));
}

static bool kbuild_build(struct unit *u, const struct kernel_half *half, const char *module)
{
	struct kbuild kbuild;
	bool ok;

	if (!kbuild_begin(u, &kbuild))
		return false;
	ok = kbuild_fill(u, half, &kbuild);
	if (ok && kbuild_run(u, &kbuild))
		ok = file_copy(u, path_join(u, kbuild.folder, KBUILD_MODULE ".ko"), module);
	else if (ok)
		ok = !kbuild_report_tools(u, &kbuild) &&
		     compile_report(u, half, kbuild.make.output);
	kbuild_end(u, &kbuild);
	return ok;
}

static bool replay_compile(struct unit *u, struct kernel_half *half, const char *work)
{
	struct command *compile = &half->recipe.compile;

	flags_add(u, compile, script_flags(half->code));
	/* The kernel has no vector registers, so looking for a use for them only takes time. */
	flags_add(u, compile, "-fno-tree-vectorize -pipe -DTL_KERNEL");
	if (half->recipe.has_headers) {
		if (!defines_write(u, half, work))
			return false;
		flags_add(u, compile, USERS_C_FLAGS);
		command_add(u, compile, "-include", path_join(u, work, "defines.h"), NULL);
	} else {
		flags_add(u, compile, "-ffreestanding -iwithprefix include");
	}
	command_add(u, compile, "-I", half->parts.facts.folder, "-I",
		    path_join(u, data_dir(), "runtime"), "-I",
		    runtime_path(u, runtime_arch_folder(u)), "-o",
		    path_join(u, work, KERNEL_OBJECT), path_join(u, work, KERNEL_SOURCE), NULL);
	return command_run(u, compile) || compile_report(u, half, compile->output);
}

static bool link_prepare(struct unit *u, struct kernel_half *half, const char *work,
			 const char *linked)
{
	g_autoptr(GPtrArray) objects = g_ptr_array_new();
	const char *script = path_join(u, work, "trim.lds");

	g_ptr_array_add(objects, (void *)path_join(u, work, KERNEL_OBJECT));
	list_each(part, &half->parts.linked)
		g_ptr_array_add(objects, (void *)path_join(u, part->folder, PART_OBJECT));
	command_add(u, &half->recipe.link, "--gc-sections", "-T", script, "-o", linked, NULL);
	for (guint i = 0; i < objects->len; i++)
		command_add(u, &half->recipe.link, objects->pdata[i], NULL);
	return trim_script_write(u, objects, script);
}

/* Returns NULL, or why it failed. */
static const char *replay_link(struct unit *u, struct recipe *recipe, const char *linked,
			       const char *module)
{
	struct command *steps[] = { &recipe->link, &recipe->objtool, &recipe->finish };

	if (recipe->objtool.words.count)
		command_add(u, &recipe->objtool, linked, NULL);
	command_add(u, &recipe->finish, linked, "-o", module, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		if (steps[i]->words.count && !command_run(u, steps[i]))
			return arena_printf(u->arena, "%s failed:\n%s", steps[i]->words.items[0],
					    steps[i]->output);
	return NULL;
}

static const char *replay_bind(struct unit *u, const char *module)
{
	const char *reason = "the module cannot be read";
	struct objfile objfile;

	if (objfile_open(u, &objfile, module, true))
		reason = exports_bind(u, &objfile);
	if (!reason && !objfile_save(u, &objfile))
		reason = "the module cannot be written";
	objfile_close(&objfile);
	return reason;
}

bool kernel_half_build(struct unit *u, struct kernel_half *half, const char *work,
		       const char *module)
{
	const char *linked = path_join(u, work, "linked.o");
	const char *reason;

	if (!half->parts.raw)
		return kbuild_build(u, half, module);
	if (!replay_compile(u, half, work) || !link_prepare(u, half, work, linked))
		return false;
	reason = replay_link(u, &half->recipe, linked, module);
	if (!reason)
		reason = replay_bind(u, module);
	return !reason || (kbuild_choose(u, half, reason) && kbuild_build(u, half, module));
}
