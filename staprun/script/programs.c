#include "staprun/script/programs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "staprun/base/message.h"
#include "user/proc.h"

struct program {
	struct program *next;
	const char *path;
	dev_t device;
	ino_t inode;
};

static struct program *programs;
static int owner; /* the process in whose root the paths are, or 0 */

static bool program_stat(const char *path, struct stat *status)
{
	char whole[PATH_MAX];

	if (owner)
		snprintf(whole, sizeof(whole), "/proc/%d/root%s", proc_living_thread(owner), path);
	return stat(owner ? whole : path, status) == 0;
}

static bool program_is_noted(const char *path)
{
	for (const struct program *program = programs; program; program = program->next)
		if (!strcmp(program->path, path))
			return true;
	return false;
}

void programs_note(const struct tl_script *script, u64 target)
{
	owner = (int)target;
	for (u32 i = 0; i < script->probe_count; i++) {
		const char *path = script->probes[i].module;
		struct program *program;
		struct stat status;

		/* A file that goes by its link in /proc has been deleted already. */
		if (*path != '/' || !strncmp(path, "/proc/", strlen("/proc/")) ||
		    program_is_noted(path) || !program_stat(path, &status))
			continue;
		program = malloc(sizeof(*program));
		if (!program)
			return;
		*program = (struct program){ programs, path, status.st_dev, status.st_ino };
		programs = program;
	}
}

void programs_check(void)
{
	for (struct program **link = &programs, *program; (program = *link);) {
		struct stat status;

		if (!program_stat(program->path, &status) ||
		    (status.st_dev == program->device && status.st_ino == program->inode)) {
			link = &program->next;
			continue;
		}
		message_warning("%s was replaced, and processes that have started since are not "
				"probed; run the script again",
				program->path);
		*link = program->next;
		free(program);
	}
}
