#include "driver/example.h"
#include "driver/flags.h"
#include "translator/os/files.h"
#include "translator/tree/diag.h"

#include <string.h>

#define SUFFIX ".stp"
#define OTHER_NAMES "Also called: "

struct example {
	const char *path;
	GPtrArray *names;  /* the most familiar first, and the file's last */
	GPtrArray *header; /* its lines, without their slashes */
};

static void example_destroy(struct example *example)
{
	g_ptr_array_unref(example->names);
	g_ptr_array_unref(example->header);
	g_free(example);
}

static void header_add(struct example *example, const char *line)
{
	g_ptr_array_add(example->header, g_strdup(line));
	if (!g_str_has_prefix(line, OTHER_NAMES))
		return;

	g_auto(GStrv) names = g_strsplit_set(line + strlen(OTHER_NAMES), ", ", -1);

	for (char **name = names; *name; name++)
		if (**name)
			g_ptr_array_add(example->names, (char *)g_intern_string(*name));
}

static struct example *example_read(const char *folder, const char *file)
{
	g_autofree char *path = g_build_filename(folder, file, NULL), *text = NULL;
	g_autofree char *stem = g_strndup(file, strlen(file) - strlen(SUFFIX));
	g_auto(GStrv) lines =
		g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
	struct example *example = g_new(struct example, 1);
	char **line = lines + (*lines && g_str_has_prefix(*lines, "#!"));

	*example = (struct example){ g_intern_string(path), g_ptr_array_new(),
				     g_ptr_array_new_with_free_func(g_free) };
	for (; *line && g_str_has_prefix(*line, "//"); line++)
		header_add(example, *line + strlen((*line)[2] == ' ' ? "// " : "//"));
	g_ptr_array_add(example->names, (char *)g_intern_string(stem));
	return example;
}

static int example_compare(const void *a, const void *b)
{
	const struct example *const *first = a, *const *second = b;

	return strcmp((*first)->names->pdata[0], (*second)->names->pdata[0]);
}

/* Says so if there are none. */
static GPtrArray *examples_read(void)
{
	g_autofree char *folder = g_build_filename(data_dir(), "examples", NULL);
	g_autoptr(GPtrArray) files = folder_list(folder, SUFFIX);
	GPtrArray *examples = g_ptr_array_new_with_free_func((GDestroyNotify)example_destroy);

	for (unsigned i = 0; i < files->len; i++)
		g_ptr_array_add(examples, example_read(folder, files->pdata[i]));
	g_ptr_array_sort(examples, example_compare);
	if (!examples->len)
		usage_error("there are no examples in %s; install Tapline again", folder);
	return examples;
}

static const struct example *example_choose(const GPtrArray *examples, const char *name)
{
	size_t length = strlen(name) - (g_str_has_suffix(name, SUFFIX) ? strlen(SUFFIX) : 0);
	g_autofree char *stem = g_strndup(name, length);
	struct suggestion suggestion = { .wanted = stem };

	for (unsigned i = 0; i < examples->len; i++) {
		const struct example *example = examples->pdata[i];

		for (unsigned j = 0; j < example->names->len; j++) {
			if (!strcmp(example->names->pdata[j], stem))
				return example;
			suggestion_offer(&suggestion, example->names->pdata[j]);
		}
	}
	if (suggestion.best)
		usage_error("there is no example '%s'; did you mean '%s'?", name, suggestion.best);
	else if (examples->len)
		usage_error("there is no example '%s'; stap --example lists them", name);
	return NULL;
}

const char *example_find(const char *name)
{
	g_autoptr(GPtrArray) examples = examples_read();
	const struct example *example = example_choose(examples, name);

	return example ? example->path : NULL;
}

bool example_explain(const char *name, FILE *out)
{
	g_autoptr(GPtrArray) examples = examples_read();
	const struct example *example = example_choose(examples, name);

	if (!example)
		return false;
	for (unsigned i = 0; i < example->header->len; i++)
		fprintf(out, "%s\n", (const char *)example->header->pdata[i]);
	fprintf(out, "\nThe script is %s.\n", example->path);
	return true;
}

bool examples_list(FILE *out)
{
	g_autoptr(GPtrArray) examples = examples_read();

	for (unsigned i = 0; i < examples->len; i++) {
		const struct example *example = examples->pdata[i];

		fprintf(out, "%-16s %s", (const char *)example->names->pdata[0],
			example->header->len ? (const char *)example->header->pdata[0] : "");
		for (unsigned j = 1; j < example->names->len; j++)
			fprintf(out, " (%s)", (const char *)example->names->pdata[j]);
		fputc('\n', out);
	}
	return examples->len;
}
