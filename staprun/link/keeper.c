/*
 * The keeper is a small process that loads the module, waits for staprun to let go of a socket, and
 * removes the module. Since it does the loading, there is no moment at which staprun's death leaves
 * a module that nobody knows of. It has a session of its own, out of reach of signals to staprun's
 * process group. runtime/kernel/device/orphan.c sees to the module if the keeper is killed all the
 * same.
 */
#include "staprun/link/private.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define RETRY_FIRST_US 1000
#define RETRY_LAST_US 500000
#define RENAME_TRIES 100
#define FINISH_SECONDS 60

struct keeper_report {
	int error;
	char name[LINK_NAME_BYTES];
};

/* The module gives us a descriptor, and cannot be removed while that is open. */
static int module_insert(const struct module_image *module)
{
	return syscall(SYS_init_module, module->bytes, module->size, "hold=1") ? errno : 0;
}

static int module_insert_uniquely(struct module_image *module)
{
	char stem[LINK_NAME_BYTES], name[LINK_NAME_BYTES];
	int error = module_insert(module);

	memcpy(stem, module->name, sizeof(stem));
	/* Process numbers repeat only across namespaces. A module that is leaving gives EBUSY. */
	for (int try = 0; (error == EEXIST || error == EBUSY) && try < RENAME_TRIES; try++) {
		snprintf(name, sizeof(name), "%.43s_%d", stem, getpid() + try);
		if (module_image_rename(module, name))
			break;
		error = module_insert(module);
	}
	return error;
}

/*
 * A dying staprun may close the socket before the device. Anybody may also keep one of the filters'
 * files open for as long as they like, which a living staprun is not made to wait for.
 */
static void module_remove(const char *name)
{
	useconds_t pause = RETRY_FIRST_US;

	while (syscall(SYS_delete_module, name, O_NONBLOCK) &&
	       (errno == EAGAIN || errno == EINTR)) {
		usleep(pause);
		if (pause < RETRY_LAST_US)
			pause += pause / 2;
		else
			shutdown(STDIN_FILENO, SHUT_WR);
	}
}

/* Our modules are those with a device in our folder. The kernel refuses to remove any that is held.
 */
static void orphans_remove(void)
{
	FILE *devices = fopen("/proc/misc", "re");
	char *line = NULL, name[LINK_NAME_BYTES];
	size_t size = 0;

	if (!devices)
		return;
	while (getline(&line, &size, devices) > 0)
		if (sscanf(line, "%*d " TL_DEVICE_FOLDER "/%55s", name) == 1)
			syscall(SYS_delete_module, name, O_NONBLOCK);
	free(line);
	fclose(devices);
}

static void keeper_isolate(int channel)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "tapline-keeper");
	dup2(channel, STDIN_FILENO);
	close_range(STDIN_FILENO + 1, ~0U, 0);
}

static void keeper_run(int channel, struct module_image *module, bool may_rename)
{
	struct keeper_report report;
	char byte;

	keeper_isolate(channel);
	orphans_remove();
	report.error = may_rename ? module_insert_uniquely(module) : module_insert(module);
	memcpy(report.name, module->name, sizeof(report.name));
	send(STDIN_FILENO, &report, sizeof(report), MSG_NOSIGNAL);
	if (report.error)
		return;
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		;
	close_range(STDIN_FILENO + 1, ~0U, 0);
	module_remove(report.name);
}

/* By way of a child that exits at once, so that it is no child of ours. */
static int keeper_spawn(int channel, struct module_image *module, bool may_rename)
{
	pid_t child = fork();

	if (child < 0)
		return link_fail(errno, "cannot start a process to load the module: %m");
	if (child == 0) {
		if (fork() == 0)
			keeper_run(channel, module, may_rename);
		_exit(0);
	}
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	return 0;
}

static int keeper_load(struct link *link, struct module_image *module, bool may_rename)
{
	struct keeper_report report;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return link_fail(errno, "cannot start a process to load the module: %m");
	link->keeper = ends[0];
	err = keeper_spawn(ends[1], module, may_rename);
	close(ends[1]);
	if (err)
		return err;
	if (TEMP_FAILURE_RETRY(recv(link->keeper, &report, sizeof(report), 0)) != sizeof(report))
		return link_fail(EIO, "the process that loads the module died; see dmesg");
	memcpy(link->name, report.name, sizeof(link->name));
	return report.error ? module_image_refused(module, report.error) : 0;
}

int keeper_start(struct link *link, const void *image, size_t size, const char *name)
{
	struct module_image module;
	int err = module_image_open(&module, image, size) ?: module_image_check(&module);

	/* A signature covers the name, so stap builds such a module under one that is free. */
	if (!err && name && !module.is_signed)
		err = module_image_rename(&module, name);
	if (!err)
		err = keeper_load(link, &module, !name);
	free(module.bytes);
	return err;
}

/* The keeper's end closes when it has removed the module. If it was killed, that falls to us. */
void keeper_finish(struct link *link, bool leaving)
{
	const struct timeval patience = { .tv_sec = FINISH_SECONDS };
	char byte;

	if (link->keeper < 0)
		return;
	if (link->device >= 0 && recv(link->keeper, &byte, 1, MSG_DONTWAIT) == 0)
		syscall(SYS_delete_module, link->name, O_NONBLOCK);
	shutdown(link->keeper, SHUT_WR);
	setsockopt(link->keeper, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	TEMP_FAILURE_RETRY(recv(link->keeper, &byte, 1, leaving ? MSG_DONTWAIT : 0));
	close(link->keeper);
}
