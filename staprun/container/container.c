#include "staprun/container/container.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi/primitives.h"
#include "staprun/base/message.h"
#include "staprun/container/group.h"
#include "staprun/container/records.h"

/* A container's files go with it, so its names are kept until this many others have been seen. */
#define MOST_REMEMBERED 16384

struct container {
	char id[TL_CONTAINER_SHORT_DIGITS + 1]; /* first, so that it is the tree's key */
	char *facts[TL_CONTAINER_FACTS];
};

static int id_compare(const void *a, const void *b)
{
	return memcmp(a, b, TL_CONTAINER_SHORT_DIGITS);
}

/* `id` has at least the digits of the short form. */
static struct container *container_get(const char *id)
{
	static struct container ring[MOST_REMEMBERED];
	static size_t count;
	static void *tree;
	struct container *const *known = tfind(id, &tree, id_compare), *added;

	if (known)
		return *known;
	added = &ring[count++ % MOST_REMEMBERED];
	if (*added->id)
		tdelete(added, &tree, id_compare);
	for (int fact = 0; fact < TL_CONTAINER_FACTS; fact++)
		free(added->facts[fact]);
	*added = (struct container){ 0 };
	memcpy(added->id, id, TL_CONTAINER_SHORT_DIGITS);
	records_read(added->id, added->facts);
	tsearch(added, &tree, id_compare);
	return added;
}

static void container_learn(const char *id, const char *path, void *data)
{
	(void)path;
	(void)data;
	container_get(id);
}

void tl_containers_learn(struct tl_context *c, struct tl_str group)
{
	char name[NAME_MAX + 1];
	const char *id;

	(void)c;
	snprintf(name, sizeof(name), "%.*s", (int)group.length, group.length ? group.bytes : "");
	if (!*name)
		groups_of_containers(container_learn, NULL);
	else if ((id = tl_container_digits(name)))
		container_get(id);
}

static void fact_put(struct tl_text *t, struct tl_str id, u64 fact)
{
	const struct container *container;
	const char *text = NULL;
	u64 digits = 0;

	while (digits < id.length && id.bytes[digits] && strchr(TL_HEX_DIGITS, id.bytes[digits]))
		digits++;
	if (digits >= TL_CONTAINER_SHORT_DIGITS && fact < TL_CONTAINER_FACTS) {
		container = container_get(id.bytes);
		text = container->facts[fact] ?: fact == TL_CONTAINER_NAME ? container->id : NULL;
	}
	text = text ?: "-";
	tl_put_bytes(t, text, strlen(text));
}

void container_token_put(struct tl_text *t, struct tl_str payload)
{
	if (payload.length)
		fact_put(t, tl_str_from(payload, 1), (u8)payload.bytes[0]);
}

struct tl_str tl_container_fact(struct tl_context *c, struct tl_str id, s64 fact)
{
	struct tl_text t;

	tl_text_begin(c, &t);
	fact_put(&t, id, fact);
	return tl_text_finish(&t);
}

/* As in Docker, a name comes before the start of an id. */
enum fit {
	FIT_NONE,
	FIT_ID,
	FIT_NAME,
};

struct search {
	const char *wanted;
	enum fit fit;
	char id[TL_CONTAINER_DIGITS], path[PATH_MAX];
	bool is_ambiguous;
};

static enum fit container_fit(const char *id, const char *wanted)
{
	char *const *facts = container_get(id)->facts;
	const char *pod = facts[TL_POD_NAME], *name = wanted;

	if (pod && !strncmp(wanted, pod, strlen(pod)) && wanted[strlen(pod)] == '/')
		name += strlen(pod) + 1;
	if (facts[TL_CONTAINER_NAME] && !strcmp(facts[TL_CONTAINER_NAME], name))
		return FIT_NAME;
	return strncmp(id, wanted, strlen(wanted)) ? FIT_NONE : FIT_ID;
}

static void container_consider(const char *id, const char *path, void *data)
{
	struct search *search = data;
	enum fit fit = container_fit(id, search->wanted);

	if (fit > search->fit) {
		*search = (struct search){ .wanted = search->wanted, .fit = fit };
		memcpy(search->id, id, sizeof(search->id));
		snprintf(search->path, sizeof(search->path), "%s", path);
	} else if (fit == search->fit) {
		search->is_ambiguous |= memcmp(id, search->id, sizeof(search->id)) != 0;
	}
}

int container_open(const char *wanted)
{
	struct search search = { .wanted = wanted };

	groups_of_containers(container_consider, &search);
	if (!search.fit)
		message_error("no container '%s' is running; give the name or the id that "
			      "'docker ps', 'podman ps' or 'crictl ps' shows",
			      wanted);
	else if (search.is_ambiguous)
		message_error("'%s' fits several containers; give %s", wanted,
			      search.fit == FIT_ID ? "more of the id" : "POD/NAME, or the id");
	else
		return group_open(search.path);
	return -1;
}
