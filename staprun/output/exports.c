#include "staprun/output/exports.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "staprun/base/message.h"
#include "staprun/output/profile.h"
#include "user/context.h"

static struct export_file {
	const char *what;
	int (*write)(FILE *file, struct profile *p);
	bool roots; /* of several tables, each one's name leads its paths */
	enum profile_detail detail;
	const char *path;
	FILE *file;
} flamegraph = { .what = "flame graph", .write = flamegraph_write, .roots = true },
  pprof = { .what = "profile", .write = pprof_write, .detail = PROFILE_SOURCES };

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

/* Counts the arrays that have stacks, or else are aggregations, and adds them to any `p`. */
static u32 arrays_gather(struct tl_context *c, const struct tl_script *script, bool stacks,
			 struct profile *p, bool roots)
{
	u32 count = 0;

	for (u32 id = 0; id < script->store_count && !c->error; id++) {
		const struct tl_global *g = script->stores[id]->global;
		struct table table;

		if (!g->key_count)
			continue;
		table = table_open(c, script->stores[id], TL_S64_MAX);
		if (stacks ? table_has_stacks(&table) : g->aggregate) {
			count++;
			if (p)
				profile_add(p, &table, roots ? g->name : NULL);
		}
		table_close(&table);
	}
	return count;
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
	struct profile profile = { .detail = e->detail };
	u32 stacks, count;
	int err;

	if (!e->file)
		return true;
	context_prepare(c, NULL);
	stacks = arrays_gather(c, script, true, NULL, false);
	count = stacks ?: arrays_gather(c, script, false, NULL, false);
	arrays_gather(c, script, stacks, &profile, e->roots && count > 1);
	err = c->error ? EINTR : file_replace(e, &profile);
	if (fclose(e->file) && !err)
		err = errno;
	e->file = NULL;
	if (!err && !profile.path_count)
		message_warning("the %s is empty: no table had a stack when the run ended; "
				"count by one, as in @[ubacktrace(), backtrace()] = @count()",
				e->what);
	profile_clear(&profile);
	return !err || export_fail(e, err);
}

bool exports_write(struct tl_context *c, const struct tl_script *script)
{
	bool drawn = export_write(&flamegraph, c, script);

	return export_write(&pprof, c, script) && drawn;
}
