/* staprun: runs a script that stap has built. */
#include "config.h"

#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/container.h"
#include "staprun/background/client.h"
#include "staprun/background/daemon.h"
#include "staprun/background/tether.h"
#include "staprun/base/message.h"
#include "staprun/container/container.h"
#include "staprun/container/group.h"
#include "staprun/link/link.h"
#include "staprun/save/merge.h"
#include "staprun/session/session.h"
#include "staprun/symbols/binary/download.h"

/* Otherwise the next file opened would take a closed stream's place, and get its text. */
static void streams_reserve(void)
{
	int fd;

	do
		fd = open(_PATH_DEVNULL, O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static char *name_choose(const struct options *options)
{
	char *name = image_name(options->module), *unique;

	if (!name || !options->rename)
		return name;
	/* A module's name has at most 55 bytes. */
	if (asprintf(&unique, "%.44s_%d", name, getpid()) < 0)
		unique = NULL;
	free(name);
	return unique;
}

static int script_start(const struct options *options, const char *name)
{
	static struct image image;
	int status = EXIT_FAILURE;

	if (image_open(&image, options->module) &&
	    (options->mode == MODE_RUN || daemon_fork(options, name, &status))) {
		status = session_run(options, &image, name);
		daemon_close(status);
	}
	image_close(&image);
	return status;
}

static int filters_change(const struct options *options, const char *name)
{
	for (int i = 0; i < options->filter_count; i++) {
		if (link_filter_running(name, options->filters[i])) {
			message_error("%s", link_error());
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}

static int container_member_print(const char *container)
{
	int group = container_open(container);

	if (group < 0)
		return EXIT_FAILURE;
	printf("%d\n", group_process(group));
	close(group);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct options options;
	int status = EXIT_FAILURE;
	char *name;

	streams_reserve();
	if (argc == 3 && !strcmp(argv[1], DOWNLOAD_OPTION))
		return download_run(argv[2]);
	if (argc == 3 && !strcmp(argv[1], TL_MEMBER_OPTION))
		return container_member_print(argv[2]);
	if (!options_parse(&options, argc, argv))
		return EXIT_FAILURE;
	if (options.mode == MODE_HELP || options.mode == MODE_VERSION) {
		if (options.mode == MODE_HELP)
			options_print_help();
		else
			puts("staprun (" PACKAGE_NAME ") " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	message_configure(options.verbosity, options.warnings, options.colour);
	if (options.mode == MODE_MERGE)
		return merge_run(&options);
	if (options.tether && !tether_fork(&options, &status))
		return status;
	name = name_choose(&options);
	if (!name)
		message_error("out of memory");
	else if (options.mode == MODE_ATTACH)
		status = client_attach(&options, name);
	else if (options.mode == MODE_DELETE)
		status = client_delete(&options, name);
	else if (options.mode == MODE_FILTER)
		status = filters_change(&options, name);
	else
		status = script_start(&options, name);
	free(name);
	return status;
}
