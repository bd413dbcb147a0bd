#include "staprun/container/records.h"

#include <glob.h>
#include <json.h>
#include <limits.h>
#include <stdio.h>

#define DOCKER_SETTINGS "/etc/docker/daemon.json"
#define DOCKER_ROOT "/var/lib/docker"
#define STORAGE "containers/storage/*-containers"

/* The labels or annotations that give each fact. The kubelet's come first, and then containerd's.
 */
static const char *const labels[TL_CONTAINER_FACTS][4] = {
	[TL_CONTAINER_NAME] = { "io.kubernetes.container.name", "io.kubernetes.cri.container-name",
				"nerdctl/name" },
	[TL_POD_NAME] = { "io.kubernetes.pod.name", "io.kubernetes.cri.sandbox-name" },
	[TL_POD_NAMESPACE] = { "io.kubernetes.pod.namespace",
			       "io.kubernetes.cri.sandbox-namespace" },
};

struct reading {
	const char *id;
	char **facts;
};

/* These take any value, or NULL, and give NULL for what is not there. */
static json_object *member(json_object *object, const char *key)
{
	json_object *value;

	return json_object_object_get_ex(object, key, &value) ? value : NULL;
}

static json_object *element(json_object *array, size_t index)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index)
							   : NULL;
}

static const char *text_of(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static void fact_offer(struct reading *r, enum tl_container_fact fact, const char *text)
{
	if (text && *text && !r->facts[fact])
		r->facts[fact] = strdup(text);
}

static void labels_take(struct reading *r, json_object *object)
{
	for (int fact = 0; fact < TL_CONTAINER_FACTS; fact++)
		for (const char *const *key = labels[fact]; *key; key++)
			fact_offer(r, fact, text_of(member(object, *key)));
}

static void docker_take(struct reading *r, json_object *container)
{
	const char *name = text_of(member(container, "Name"));

	labels_take(r, member(member(container, "Config"), "Labels"));
	fact_offer(r, TL_CONTAINER_NAME, name ? name + (*name == '/') : NULL);
}

/* An OCI runtime's configuration. */
static void bundle_take(struct reading *r, json_object *bundle)
{
	labels_take(r, member(bundle, "annotations"));
}

/* Podman's list of all its containers. */
static void list_take(struct reading *r, json_object *list)
{
	json_object *container;

	for (size_t i = 0; (container = element(list, i)); i++)
		if (!strncmp(text_of(member(container, "id")) ?: "", r->id, strlen(r->id)))
			fact_offer(r, TL_CONTAINER_NAME,
				   text_of(element(member(container, "names"), 0)));
}

/* Reads the files that `before`, any id that starts with `id`, and `after` name together. */
static void files_read(struct reading *r, void (*take)(struct reading *, json_object *),
		       const char *before, const char *id, const char *after)
{
	char pattern[PATH_MAX];
	glob_t found;

	if (r->facts[TL_CONTAINER_NAME])
		return;
	snprintf(pattern, sizeof(pattern), "%s/%s*%s", before, id, after);
	if (glob(pattern, GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		json_object *contents = json_object_from_file(found.gl_pathv[i]);

		take(r, contents);
		json_object_put(contents);
	}
	globfree(&found);
}

void records_read(const char *id, char *facts[TL_CONTAINER_FACTS])
{
	json_object *settings = json_object_from_file(DOCKER_SETTINGS);
	struct reading r = { id, facts };
	char docker[PATH_MAX];

	snprintf(docker, sizeof(docker), "%s/containers",
		 text_of(member(settings, "data-root")) ?: DOCKER_ROOT);
	json_object_put(settings);
	files_read(&r, docker_take, docker, id, "/config.v2.json");
	files_read(&r, bundle_take, "/run{,/k3s}/containerd/io.containerd.runtime.v2.task/*", id,
		   "/config.json");
	files_read(&r, bundle_take, "/run/" STORAGE, id, "/userdata/config.json");
	files_read(&r, list_take, "{/var/lib,/run}/" STORAGE, "", "containers.json");
}
