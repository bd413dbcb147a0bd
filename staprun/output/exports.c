#include "staprun/output/exports.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "staprun/base/message.h"
#include "staprun/output/flamegraph.h"
#include "staprun/output/pprof.h"
#include "user/context.h"

static struct export_file {
	const char *what;
	int (*write)(FILE *file, struct profile *p);
	bool roots; /* of several tables, each one's name leads its paths */
	const char *path;
	FILE *file;
} flamegraph = { .what = "flame graph", .write = flamegraph_write, .roots = true },
  pprof = { .what = "profile", .write = pprof_write };

struct choice {
	struct profile profile;
	bool stacks_only, roots;
	u32 count;
};

static bool export_fail(const struct export_file *e, int err)
{
	return message_error("cannot write the %s %s: %s", e->what, e->path, strerror(err));
}

static bool export_open(struct export_file *e, const char *path)
{
	e->path = path;
	e->file = path ? fopen(path, "ae") : NULL;
	return !path || e->file || export_fail(e, errno);
}

bool exports_open(const struct options *options)
{
	return export_open(&flamegraph, options->flamegraph) && export_open(&pprof, options->pprof);
}

static bool table_is_chosen(const struct choice *choice, const struct table *table)
{
	return choice->stacks_only ? table_has_stacks(table) : table->global->aggregate;
}

static void table_count(const struct table *table, void *data)
{
	struct choice *choice = data;

	choice->count += table_is_chosen(choice, table);
}

static void table_gather(const struct table *table, void *data)
{
	struct choice *choice = data;

	if (table_is_chosen(choice, table))
		profile_add(&choice->profile, table,
			    choice->roots && choice->count > 1 ? table->global->name : NULL);
}

static void arrays_visit(struct tl_context *c, const struct tl_script *script,
			 table_visit_fn *visit, struct choice *choice)
{
	for (u32 id = 0; id < script->store_count && !c->error; id++)
		if (script->stores[id]->global->key_count)
			table_visit(c, script->stores[id], TL_S64_MAX, visit, choice);
}

static void tables_gather(struct tl_context *c, const struct tl_script *script,
			  struct choice *choice)
{
	context_prepare(c, NULL);
	arrays_visit(c, script, table_count, choice);
	if (!choice->count) {
		choice->stacks_only = false;
		arrays_visit(c, script, table_count, choice);
	}
	arrays_visit(c, script, table_gather, choice);
}

/* Returns an errno, or 0. */
static int file_replace(const struct export_file *e, struct profile *p)
{
	if (p->failed)
		return ENOMEM;
	/* A pipe or a terminal has no old contents to drop. */
	if (ftruncate(fileno(e->file), 0) && errno != EINVAL)
		return errno;
	return e->write(e->file, p) ?: (fflush(e->file) || ferror(e->file) ? errno : 0);
}

static bool export_write(struct export_file *e, struct tl_context *c,
			 const struct tl_script *script)
{
	struct choice choice = { .stacks_only = true, .roots = e->roots };
	int err;

	if (!e->file)
		return true;
	tables_gather(c, script, &choice);
	err = c->error ? EINTR : file_replace(e, &choice.profile);
	if (fclose(e->file) && !err)
		err = errno;
	e->file = NULL;
	if (!err && !choice.profile.path_count)
		message_warning("the %s is empty: no table had a stack when the run ended; "
				"count by one, as in @[ubacktrace(), backtrace()] = @count()",
				e->what);
	profile_clear(&choice.profile);
	return !err || export_fail(e, err);
}

bool exports_write(struct tl_context *c, const struct tl_script *script)
{
	bool drawn = export_write(&flamegraph, c, script);

	return export_write(&pprof, c, script) && drawn;
}
