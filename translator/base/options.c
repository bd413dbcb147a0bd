#include "translator/base/options.h"

void options_init(struct options *options)
{
	*options = (struct options){
		.extra_scripts = g_ptr_array_new_with_free_func(g_free),
		.arguments = g_ptr_array_new_with_free_func(g_free),
		.include_dirs = g_ptr_array_new_with_free_func(g_free),
		.defines = g_ptr_array_new_with_free_func(g_free),
		.assignments = g_ptr_array_new_with_free_func(g_free),
		.filters = g_ptr_array_new_with_free_func(g_free),
		.staprun_args = g_ptr_array_new_with_free_func(g_free),
		.remotes = g_ptr_array_new_with_free_func(g_free),
		.last_pass = PASS_COUNT,
	};
}

void options_clear(struct options *options)
{
	g_ptr_array_unref(options->extra_scripts);
	g_ptr_array_unref(options->arguments);
	g_ptr_array_unref(options->include_dirs);
	g_ptr_array_unref(options->defines);
	g_ptr_array_unref(options->assignments);
	g_ptr_array_unref(options->filters);
	g_ptr_array_unref(options->staprun_args);
	g_ptr_array_unref(options->remotes);
}
