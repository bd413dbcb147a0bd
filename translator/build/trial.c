#include "translator/build/trial.h"

#include "translator/cache/cache.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <string.h>

/* Like the runtime it has both entry points, so the object that modpost writes for it suits. */
static const char trial_source[] = "#include <linux/module.h>\n"
				   "static int __init trial_start(void) { return 0; }\n"
				   "static void __exit trial_stop(void) {}\n"
				   "module_init(trial_start);\n"
				   "module_exit(trial_stop);\n"
				   "MODULE_DESCRIPTION(\"trial\");\n"
				   "MODULE_LICENSE(\"GPL\");\n";

static const struct {
	const char *made, *kept;
} products[] = {
	{ ".trial.o.cmd", TRIAL_COMPILE },
	{ "." KBUILD_MODULE ".o.cmd", TRIAL_LINK },
	{ "." KBUILD_MODULE ".ko.cmd", TRIAL_FINISH },
	{ KBUILD_MODULE ".mod.o", TRIAL_MODULE_OBJECT },
	{ ".module-common.o", TRIAL_COMMON_OBJECT },
};

/* The paths of the tests for features: those of any kernel, and those of its architecture. */
static GPtrArray *tests_list(struct unit *u)
{
	const char *owners[] = { "kernel", runtime_arch_folder(u) };
	GPtrArray *paths = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
		const char *folder = runtime_path(u, path_join(u, owners[i], TRIAL_FEATURE_FOLDER));
		g_autoptr(GPtrArray) names = folder_list(folder, ".c");

		for (guint j = 0; j < names->len; j++)
			g_ptr_array_add(paths, (void *)path_join(u, folder, names->pdata[j]));
	}
	return paths;
}

static const char *test_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

static const char *trial_name(struct unit *u)
{
	g_autoptr(GPtrArray) tests = tests_list(u);
	GChecksum *key = kbuild_key_new(u);

	cache_key_add(key, trial_source);
	for (guint i = 0; i < tests->len; i++) {
		cache_key_add(key, test_name(tests->pdata[i]));
		cache_key_add_contents(key, tests->pdata[i]);
	}
	return cache_key_finish(u, key, "trial");
}

/* A test that fails leaves no object, and does not fail the build. */
static bool features_add(struct unit *u, struct kbuild *kbuild, GPtrArray *tests)
{
	for (guint i = 0; i < tests->len; i++) {
		const char *test = test_name(tests->pdata[i]);

		g_string_append_printf(kbuild->rules, "always-y += %s.tried\n", test);
		if (!kbuild_link(u, kbuild, test, tests->pdata[i]))
			return false;
	}
	g_string_append(kbuild->rules, "$(obj)/%.tried: $(obj)/%\n"
				       "\t$(CC) $(c_flags) -c -o $<.passed $< 2>$@ || :\n");
	return true;
}

static bool features_write(struct unit *u, const char *from, GPtrArray *tests, const char *work)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < tests->len; i++) {
		const char *test = test_name(tests->pdata[i]);
		g_autofree char *name = g_ascii_strup(test, (gssize)(strlen(test) - strlen(".c")));

		if (file_exists(arena_printf(u->arena, "%s/%s.passed", from, test)))
			g_string_append_printf(text, "#define HAVE_%s 1\n", name);
	}
	return file_write(u, path_join(u, work, TRIAL_FEATURES), text->str, -1);
}

static const char *trial_keep(struct unit *u, const char *from, GPtrArray *tests)
{
	const char *work = cache_begin(u);
	bool ok = work && features_write(u, from, tests, work);

	for (size_t i = 0; ok && i < G_N_ELEMENTS(products); i++) {
		const char *made = path_join(u, from, products[i].made);

		if (file_exists(made))
			ok = file_copy(u, made, path_join(u, work, products[i].kept));
	}
	/* The name is worked out afresh, as only now may the compiler be known. */
	return ok ? cache_commit(u, work, trial_name(u)) : NULL;
}

static const char *trial_make(struct unit *u)
{
	g_autoptr(GPtrArray) tests = tests_list(u);
	const char *trial = NULL;
	struct kbuild kbuild;

	if (!kbuild_begin(u, &kbuild))
		return NULL;
	diag_verbose(u, 1, "learning how kernel %s builds modules", u->kernel->release);
	command_add(u, &kbuild.make, "modules", NULL);
	if (kbuild_add_source(u, &kbuild, "trial", trial_source, "") &&
	    features_add(u, &kbuild, tests)) {
		if (kbuild_run(u, &kbuild))
			trial = trial_keep(u, kbuild.folder, tests);
		else if (!kbuild_report_tools(u, &kbuild))
			diag_fail(u,
				  "the headers in %s cannot build even an empty module; "
				  "make said:\n%s",
				  u->kernel->build_dir, kbuild.make.output);
	}
	kbuild_end(u, &kbuild);
	return trial;
}

const char *trial_get(struct unit *u)
{
	const char *trial = cache_find(u, trial_name(u));

	return trial ? trial : trial_make(u);
}
