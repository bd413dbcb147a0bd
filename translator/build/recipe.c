#include "translator/build/recipe.h"

#include "translator/arch/arch.h"
#include "translator/build/trial.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <string.h>

/* What kernel headers need, warnings, and hardening that generated code has no use for. */
static const char *const dropped_flags[] = {
	"-I",
	"-D",
	"-U",
	"-Wp,",
	"-g",
	"-fplugin",
	"-fstack-protector",
	"-ftrivial-auto-var-init",
	"-fzero-call-used-regs",
	"-fconserve-stack",
	"-fmacro-prefix-map",
	NULL,
};

/* With this, objects are not machine code yet. */
#define LINK_TIME_FLAG "-flto"

static bool word_has_prefix(const char *word, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(word, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

static bool word_is_file(const char *word)
{
	return word[0] == '@' || g_str_has_suffix(word, ".o") || g_str_has_suffix(word, ".c");
}

/* The trial's own headers were in a folder that has gone, and that anyone might make again. */
static bool word_is_the_trials(struct unit *u, const char *word, char **words)
{
	g_autofree char *folder = g_path_get_dirname(words[g_strv_length(words) - 1]);

	return g_str_has_prefix(word, "-Wp,") ||
	       (*folder == '/' && g_str_has_prefix(word, arena_printf(u->arena, "-I%s", folder)));
}

static const char *compile_adopt(struct unit *u, struct recipe *recipe, char **words)
{
	for (char **word = words; *word; word++) {
		bool warning = g_str_has_prefix(*word, "-W") && !g_str_has_prefix(*word, "-Wa,");
		const char *kept = arena_strdup(u->arena, *word);

		if (g_str_has_prefix(*word, LINK_TIME_FLAG))
			return arena_printf(u->arena, "it is compiled with %s", *word);
		if (word[1] &&
		    (!strcmp(*word, "-o") || (!recipe->has_headers && !strcmp(*word, "-include"))))
			word++;
		else if (word_is_file(*word))
			continue;
		else if (recipe->has_headers ? !word_is_the_trials(u, *word, words)
					     : !warning && !word_has_prefix(*word, dropped_flags))
			command_add(u, &recipe->compile, kept, NULL);
	}
	return NULL;
}

static const char *link_adopt(struct unit *u, struct command *command, char **words,
			      const char *trial)
{
	for (char **word = words; *word; word++) {
		if (word[1] && !strcmp(*word, "-o"))
			word++;
		else if (!word_is_file(*word))
			command_add(u, command, arena_strdup(u->arena, *word), NULL);
		else if (g_str_has_suffix(*word, KBUILD_MODULE ".mod.o"))
			command_add(u, command, path_join(u, trial, TRIAL_MODULE_OBJECT), NULL);
		else if (g_str_has_suffix(*word, ".module-common.o"))
			command_add(u, command, path_join(u, trial, TRIAL_COMMON_OBJECT), NULL);
		else if (!strstr(*word, KBUILD_MODULE) && !g_str_has_suffix(*word, "trial.o"))
			return arena_printf(u->arena, "its modules are linked with %s", *word);
	}
	return NULL;
}

/*
 * Some kernels run objtool on each object and some on the linked module. We always do the latter,
 * and once: it ignores code that is added to what it has processed, and it seals against
 * indirect calls each function whose address it does not see taken.
 */
static const char *objtool_adopt(struct unit *u, struct command *command, char **words)
{
	if (command->words.count)
		return "it runs objtool twice";
	if (!words[1] || words[1][0] != '-')
		return "its objtool cannot process a linked module";
	for (char **word = words; *word; word++)
		if (!word_is_file(*word) && strcmp(*word, "--link") != 0)
			command_add(u, command, arena_strdup(u->arena, *word), NULL);
	command_add(u, command, "--link", NULL);
	/* Debian's is a wrapper that picks the real one by this. */
	command->setting = arena_printf(u->arena, "SRCARCH=%s", u->arch->kernel->folder);
	return NULL;
}

/* A command that follows the main one of a step. */
static const char *sequel_adopt(struct unit *u, struct recipe *recipe, const char *text,
				char **words)
{
	if (g_str_has_suffix(words[0], "/objtool"))
		return objtool_adopt(u, &recipe->objtool, words);
	/* The post-link step acts on vmlinux alone. */
	if (!strcmp(words[0], "true") ||
	    strstr(text,
		   arena_printf(u->arena, "arch/%s/Makefile.postlink", u->arch->kernel->folder)))
		return NULL;
	return arena_printf(u->arena, "it also runs %s", words[0]);
}

/* The file's first line is "cmd_TARGET := COMMAND; COMMAND". */
static const char *step_read(struct unit *u, struct recipe *recipe, struct command *step,
			     const char *trial, const char *file)
{
	const char *text = file_read_text(u, path_join(u, trial, file));
	const char *line = text ? strstr(text, ":=") : NULL;
	const char *reason = NULL;
	char *rest;

	if (!line)
		return "kbuild did not record its commands";
	rest = arena_strndup(u->arena, line + 2, strcspn(line + 2, "\n"));
	if (strpbrk(rest, "$`|&<>"))
		return "its commands need a shell";
	for (char *command; !reason && (command = strsep(&rest, ";"));) {
		g_auto(GStrv) words = NULL;

		if (!*g_strstrip(command))
			continue;
		if (!g_shell_parse_argv(command, NULL, &words, NULL))
			reason = "its commands need a shell";
		else if (step->words.count)
			reason = sequel_adopt(u, recipe, command, words);
		else if (step == &recipe->compile)
			reason = compile_adopt(u, recipe, words);
		else
			reason = link_adopt(u, step, words, trial);
	}
	return reason || step->words.count ? reason : "kbuild did not record its commands";
}

const char *recipe_read(struct unit *u, const char *trial, bool has_headers, struct recipe *recipe)
{
	/* Names that are still relative, such as the linker script's, start from here. */
	const struct command blank = { .folder = u->kernel->build_dir };
	const char *reason;

	*recipe = (struct recipe){ blank, blank, blank, blank, has_headers };
	reason = step_read(u, recipe, &recipe->compile, trial, TRIAL_COMPILE);
	if (!reason)
		reason = step_read(u, recipe, &recipe->link, trial, TRIAL_LINK);
	if (!reason)
		reason = step_read(u, recipe, &recipe->finish, trial, TRIAL_FINISH);
	return reason;
}
