#include "translator/kernel/kbuild.h"

#include "translator/arch/arch.h"
#include "translator/cache/cache.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Our own code must not be traced through ftrace, and nothing reads its debug data. */
static const char first_rules[] = "$(file >$(obj)/compiler,$(lastword $(filter-out -%,$(CC))))\n"
				  "obj-m := " KBUILD_MODULE ".o\n"
				  "ccflags-y := -I$(src) -I$(src)/runtime -DTL_KERNEL -Wno-error\n"
				  "ccflags-remove-y := $(CC_FLAGS_FTRACE) $(DEBUG_CFLAGS) -g\n";

const char *runtime_path(struct unit *u, const char *name)
{
	return arena_printf(u->arena, "%s/runtime/%s", data_dir(), name);
}

const char *runtime_arch_folder(struct unit *u)
{
	return path_join(u, "arch", u->arch->name);
}

/* make and its shell take spaces, colons and the like in a folder's name for syntax. */
static bool path_suits_make(const char *path)
{
	return !path[strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._+-")];
}

static const char *folder_make(struct unit *u)
{
	const char *root = cache_root(u);
	char *path;

	if (!root || path_suits_make(root))
		return root ? cache_begin(u) : NULL;
	path = arena_printf(u->arena, "%s/tapline-XXXXXX",
			    path_suits_make(g_get_tmp_dir()) ? g_get_tmp_dir() : "/tmp");
	if (g_mkdtemp(path))
		return path;
	diag_fail(u, "cannot make %s: %s", path, strerror(errno));
	return NULL;
}

/* A headers package's Makefile may include the real one by its path on the target machine. */
static bool makefile_reroot(struct unit *u, struct kbuild *kbuild)
{
	const char *root = u->kernel->root;
	const char *text = file_read_text(u, path_join(u, u->kernel->build_dir, "Makefile"));
	const char *copy = path_join(u, kbuild->folder, "Makefile.sysroot");

	if (!*root || !text || !strstr(text, "include /usr/src/") || strstr(text, root))
		return true;

	g_auto(GStrv) pieces = g_strsplit(text, "/usr/src/", -1);

	command_add(u, &kbuild->make, "-f", copy, NULL);
	return file_write(u, copy,
			  string_adopt(u, g_strjoinv(path_join(u, root, "usr/src/"), pieces)), -1);
}

static void make_prepare(struct unit *u, struct kbuild *kbuild)
{
	command_add(u, &kbuild->make, "make", "-s", "-k",
		    arena_printf(u->arena, "-j%u", g_get_num_processors()), "-C",
		    u->kernel->build_dir, arena_printf(u->arena, "M=%s", kbuild->folder),
		    "CONFIG_DEBUG_INFO_BTF_MODULES=", "CFLAGS_MODULE=-g0", NULL);
	if (kernel_has(u, "CONFIG_CC_IS_CLANG"))
		command_add(u, &kbuild->make,
			    kernel_has(u, "CONFIG_LD_IS_LLD") ? "LLVM=1" : "CC=clang", NULL);
}

bool kbuild_begin(struct unit *u, struct kbuild *kbuild)
{
	*kbuild = (struct kbuild){ .folder = kernel_require_headers(u) ? folder_make(u) : NULL };
	if (!kbuild->folder)
		return false;
	kbuild->rules = g_string_new(first_rules);
	g_string_append_printf(kbuild->rules, "ccflags-y += -I$(src)/runtime/%s\n",
			       runtime_arch_folder(u));
	make_prepare(u, kbuild);
	if (makefile_reroot(u, kbuild) &&
	    kbuild_link(u, kbuild, "runtime", path_join(u, data_dir(), "runtime")))
		return true;
	kbuild_end(u, kbuild);
	return false;
}

void kbuild_end(struct unit *u, struct kbuild *kbuild)
{
	g_string_free(kbuild->rules, true);
	cache_abandon(u, kbuild->folder);
}

bool kbuild_link(struct unit *u, struct kbuild *kbuild, const char *name, const char *path)
{
	if (symlink(path, path_join(u, kbuild->folder, name)) == 0)
		return true;
	return diag_fail(u, "cannot write in %s: %s", kbuild->folder, strerror(errno));
}

bool kbuild_add_source(struct unit *u, struct kbuild *kbuild, const char *name, const char *text,
		       const char *flags)
{
	g_string_append_printf(kbuild->rules, KBUILD_MODULE "-y += %s.o\nCFLAGS_%s.o := %s\n", name,
			       name, flags);
	return file_write(u, arena_printf(u->arena, "%s/%s.c", kbuild->folder, name), text, -1);
}

bool kbuild_add_object(struct unit *u, struct kbuild *kbuild, const char *name, const char *path)
{
	g_string_append_printf(kbuild->rules, KBUILD_MODULE "-y += %s.o\n", name);
	/* modpost reads a command file for each object. */
	return kbuild_link(u, kbuild, arena_printf(u->arena, "%s.o", name), path) &&
	       file_write(u, arena_printf(u->arena, "%s/.%s.o.cmd", kbuild->folder, name), "\n",
			  -1);
}

static const char *compiler_read(struct unit *u, const char *folder)
{
	char *name = (char *)file_read_text(u, path_join(u, folder, "compiler"));

	return name ? g_strchomp(name) : NULL;
}

const char *kbuild_compiler(struct unit *u)
{
	return cache_note_text(u, kernel_note_name(u, "compiler"));
}

const char *compiler_package(const char *compiler)
{
	const char *name = g_strrstr(compiler, "gcc");

	return name ? name : compiler;
}

/* After an error make names each goal and each level, which would bury the compiler's words. */
static void output_tidy(struct unit *u, struct command *make)
{
	g_autoptr(GRegex) noise =
		g_regex_new("^make.*(not remade because of errors\\.|\\] Error \\d+)\n",
			    G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *valid = g_utf8_make_valid(make->output, -1);
	g_autofree char *rest = g_regex_replace_literal(noise, valid, -1, 0, "", 0, NULL);

	make->output = arena_strdup(u->arena, rest);
}

bool kbuild_run(struct unit *u, struct kbuild *kbuild)
{
	const char *compiler;
	bool ok;

	kbuild->make.output = arena_strdup(u->arena, "");
	if (!file_write(u, path_join(u, kbuild->folder, "Kbuild"), kbuild->rules->str, -1))
		return false;
	ok = command_run(u, &kbuild->make);
	output_tidy(u, &kbuild->make);
	compiler = compiler_read(u, kbuild->folder);
	if (compiler && g_strcmp0(compiler, kbuild_compiler(u)))
		cache_note_keep(u, kernel_note_name(u, "compiler"), compiler, strlen(compiler));
	return ok;
}

static const char *program_find(struct unit *u, const char *name)
{
	return string_adopt(u, g_find_program_in_path(name));
}

bool kbuild_report_tools(struct unit *u, const struct kbuild *kbuild)
{
	const char *compiler = compiler_read(u, kbuild->folder);

	if (!program_find(u, "make"))
		diag_fail(u, "building a module needs make; install it");
	else if (compiler && !program_find(u, compiler))
		diag_fail(u, "modules for kernel %s need the compiler %s; install the package %s",
			  u->kernel->release, compiler, compiler_package(compiler));
	else if (!compiler)
		diag_fail(u, "the headers in %s cannot build a module (%.*s); reinstall them",
			  u->kernel->build_dir, (int)strcspn(kbuild->make.output, "\n"),
			  kbuild->make.output);
	else
		return false;
	return true;
}

GChecksum *kbuild_key_new(struct unit *u)
{
	GChecksum *key = cache_key_new();
	const char *compiler = kbuild_compiler(u);

	kernel_identify(u, key);
	cache_key_add(key, first_rules);
	if (compiler)
		cache_key_add_file(key, program_find(u, compiler));
	return key;
}
