/* The script's procfs files, and the reads and writes that wait for its handlers. */
#include "staprun/link/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_PATH "/proc/vmallocinfo"

static const struct tl_probe *report_file(const struct tl_script *script, u32 index)
{
	const struct tl_report *report = &script->reports[index];

	if (report->trigger != TL_TRIGGER_PROCFS_READ && report->trigger != TL_TRIGGER_PROCFS_WRITE)
		return NULL;
	return &script->probes[report->probe];
}

/* Gathers the probes on one path. False if a report before `first` has done that. */
static bool file_describe(const struct tl_script *script, u32 first, struct tl_procfs_file *file)
{
	const char *path = report_file(script, first)->symbol;

	*file = (struct tl_procfs_file){ .read_probe = TL_NO_PROBE, .write_probe = TL_NO_PROBE };
	/* A path that is too long stays unterminated, and the module refuses it. */
	memcpy(file->path, path, strnlen(path, sizeof(file->path)));
	for (u32 i = 0; i < script->report_count; i++) {
		const struct tl_probe *probe = report_file(script, i);
		bool reads = script->reports[i].trigger == TL_TRIGGER_PROCFS_READ;
		u32 *slot = reads ? &file->read_probe : &file->write_probe;

		if (!probe || strcmp(probe->symbol, path) != 0)
			continue;
		if (i < first)
			return false;
		if (*slot == TL_NO_PROBE)
			*slot = script->reports[i].probe;
		file->mode |= (reads ? 0444 : 0222) & ~probe->parameters[0];
	}
	return true;
}

/*
 * All scripts share /proc/systemtap, and the first has to make it. They take turns by a lock on a
 * file that only root can open, so that no other user can hold them up.
 */
static int file_add(struct link *link, struct tl_procfs_file *file, const char *path)
{
	int lock = open(LOCK_PATH, O_RDONLY | O_CLOEXEC), err;

	if (lock < 0)
		return link_fail(errno, "cannot open " LOCK_PATH ": %m");
	TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
	err = link_control(link, TL_IOC_PROCFS_ADD, file, NULL);
	close(lock);
	if (!err)
		return 0;
	return link_fail(-err, "cannot make /proc/systemtap/%s/%s: %s", link->name, path,
			 strerror(-err));
}

int procfs_files_add(struct link *link)
{
	const struct tl_script *script = link->script;
	struct tl_procfs_file file;
	int err = 0;

	for (u32 i = 0; i < script->report_count && !err; i++)
		if (report_file(script, i) && file_describe(script, i, &file))
			err = file_add(link, &file, report_file(script, i)->symbol);
	return err;
}

bool link_request(struct link *link, struct link_request *request)
{
	struct tl_procfs_message message = {
		.bytes = (uintptr_t)link->written,
		.length = link->script->limits.string_bytes,
	};

	if (link_control(link, TL_IOC_PROCFS_TAKE, &message, NULL))
		return false;
	/* A NUL would pass for a token. */
	*request = (struct link_request){
		.id = message.id,
		.probe = message.probe,
		.value = { link->written, strnlen(link->written, message.length) },
	};
	return true;
}

void link_answer(struct link *link, u64 id, struct tl_str value)
{
	struct tl_procfs_message message = {
		.id = id,
		.bytes = (uintptr_t)value.bytes,
		.length = value.length < UINT32_MAX ? value.length : UINT32_MAX,
	};

	link_control(link, TL_IOC_PROCFS_ANSWER, &message, NULL);
}
