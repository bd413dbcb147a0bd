#include "staprun/container/container.h"

#include <limits.h>
#include <stdio.h>

#include "core/container.h"
#include "staprun/base/message.h"
#include "staprun/container/group.h"

struct search {
	const char *wanted;
	char id[TL_CONTAINER_DIGITS + 1], path[PATH_MAX];
	bool is_ambiguous;
};

static void container_consider(const char *id, const char *path, void *data)
{
	struct search *search = data;

	if (strncmp(id, search->wanted, strlen(search->wanted)) != 0)
		return;
	if (*search->id) {
		search->is_ambiguous |= memcmp(id, search->id, TL_CONTAINER_DIGITS) != 0;
		return;
	}
	memcpy(search->id, id, TL_CONTAINER_DIGITS);
	snprintf(search->path, sizeof(search->path), "%s", path);
}

int container_open(const char *wanted)
{
	struct search search = { .wanted = wanted };

	groups_of_containers(container_consider, &search);
	if (!*search.id)
		message_error("no container '%s' is running", wanted);
	else if (search.is_ambiguous)
		message_error("'%s' fits several containers; give more of the id", wanted);
	else
		return group_open(search.path);
	return -1;
}
