#include "translator/image/module_index.h"

#include "translator/base/pattern.h"
#include "translator/cache/cache.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#include <string.h>

struct scan {
	const struct module_index *index;
	const struct arch *arch;
	const void *data;
};

struct job {
	const struct image *image;
	GString *lines;
};

static void module_scan(void *job_data, void *scan_data)
{
	const struct job *job = job_data;
	const struct scan *scan = scan_data;
	struct binary *binary = binary_open(scan->arch, job->image->path, NULL);

	if (binary)
		scan->index->scan(job->image->module, binary, job->lines, scan->data);
	binary_close(binary);
}

/* There may be thousands of modules to unpack. */
static const char *modules_scan(struct unit *u, const struct module_index *index,
				const struct image_list *list)
{
	struct scan scan = { index, u->arch, index->prepare ? index->prepare(u) : NULL };
	struct job *jobs = arena_array(u->arena, struct job, list->images.count);
	GThreadPool *pool =
		g_thread_pool_new(module_scan, &scan, (int)g_get_num_processors(), false, NULL);
	GString *lines = g_string_new(NULL);

	diag_verbose(u, 1, "indexing the %s of %d modules", index->kind, list->images.count);
	for (int i = 0; i < list->images.count; i++) {
		jobs[i] = (struct job){ list->images.items[i], g_string_new(NULL) };
		g_thread_pool_push(pool, &jobs[i], NULL);
	}
	g_thread_pool_free(pool, false, true);
	for (int i = 0; i < list->images.count; i++) {
		g_string_append(lines, jobs[i].lines->str);
		g_string_free(jobs[i].lines, true);
	}
	return string_adopt(u, g_string_free(lines, false));
}

const char *module_index_text(struct unit *u, const struct module_index *index)
{
	const char *cached, *text;
	struct image_list list = { 0 };
	GChecksum *key;

	if (images_match(u, "*", &list))
		return "";
	key = cache_key_new();
	list_each(image, &list.images)
		cache_key_add_file(key, image->path);
	cached = kernel_note_name(u, cache_key_finish(u, key, index->kind));
	text = cache_note_text(u, cached);
	if (!text) {
		text = modules_scan(u, index, &list);
		cache_note_keep(u, cached, text, strlen(text));
	}
	return text;
}

/* One line, "MODULE NAME NAME...". A clone goes by the name of its function. */
static void functions_scan(const char *module, const struct binary *binary, GString *lines,
			   const void *data G_GNUC_UNUSED)
{
	struct symbols symbols = { 0 };

	if (symbols_open(&symbols, symbols_from_binary(binary))) {
		g_string_append(lines, module);
		for (size_t i = 0; i < symbols.count; i++) {
			const char *name = symbol_name(&symbols, &symbols.items[i]);

			if (symbols.items[i].kind != SYMBOL_FUNCTION)
				continue;
			g_string_append_c(lines, ' ');
			g_string_append_len(lines, name, (gssize)strcspn(name, ". \n"));
		}
		g_string_append_c(lines, '\n');
	}
	symbols_close(&symbols);
}

void modules_with_function(struct unit *u, const char *pattern, struct image_list *out)
{
	static const struct module_index functions = { "functions", functions_scan, NULL };
	g_autofree char *text = g_strdup(module_index_text(u, &functions));
	char *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *module = strsep(&line, " "), *name;

		do
			name = strsep(&line, " ");
		while (name && !pattern_matches(pattern, name));
		if (name && image_module(u, module))
			list_add(u->arena, &out->images, image_module(u, module));
	}
}
