/* The life of a link: loading, starting, arming, polling and closing. */
#include "staprun/link/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "staprun/arch/arch.h"
#include "user/task.h"

#define MORE_MEMORY "more kernel memory than it may have, or than is free; raise -DMAXMEMORY"

static char last_error[4096];

const char *link_error(void)
{
	return last_error;
}

int link_fail(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_error, sizeof(last_error), format, arguments);
	va_end(arguments);
	return -error;
}

int link_control(struct link *link, unsigned long command, void *argument, const char *what)
{
	if (ioctl(link->device, command, argument) == 0)
		return 0;
	return what ? link_fail(errno, "cannot %s: %m", what) : -errno;
}

/* A container's /dev is a copy that gains no nodes. This mounts the kernel's, attached nowhere. */
static int devices_mount(void)
{
	int context = fsopen("devtmpfs", FSOPEN_CLOEXEC), root = -1;

	if (context < 0)
		return -1;
	if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return root;
}

int node_open(const char *name, int flags)
{
	char path[sizeof(LINK_DEVICES "/") + LINK_NAME_BYTES];
	int node, devices, error;

	snprintf(path, sizeof(path), LINK_DEVICES "/%s", name);
	node = open(path, flags | O_CLOEXEC);
	error = errno;
	if (node < 0 && error == ENOENT && (devices = devices_mount()) >= 0) {
		node = openat(devices, path + strlen("/dev/"), flags | O_CLOEXEC);
		error = errno;
		close(devices);
	}
	errno = error;
	return node;
}

static int device_open(struct link *link)
{
	link->device = node_open(link->name, O_RDONLY);
	if (link->device >= 0)
		return 0;
	return link_fail(errno,
			 "cannot open " LINK_DEVICES "/%s: %m; make this container privileged, "
			 "or run where /dev is the kernel's devtmpfs",
			 link->name);
}

struct link *link_load(const void *image, size_t size, const char *name)
{
	struct link *link = calloc(1, sizeof(*link));

	if (!link) {
		link_fail(ENOMEM, "out of memory");
		return NULL;
	}
	link->keeper = link->device = link->poller = link->bell = -1;
	if (keeper_start(link, image, size, name) == 0 && device_open(link) == 0)
		return link;
	link_close(link, false);
	return NULL;
}

static void descriptor_close(int fd)
{
	if (fd >= 0)
		close(fd);
}

void link_close(struct link *link, bool hurried)
{
	if (!link)
		return;
	link_disarm(link);
	drains_destroy(link);
	descriptor_close(link->poller);
	descriptor_close(link->bell);
	descriptor_close(link->device);
	keeper_finish(link, hurried && link->lingers);
	free(link->note.words);
	free(link->written);
	free(link);
}

const char *link_name(const struct link *link)
{
	return link->name;
}

static int poller_set(struct link *link, int operation, int fd, u32 events)
{
	struct epoll_event event = { .events = events, .data.fd = fd };

	return epoll_ctl(link->poller, operation, fd, &event);
}

static int poller_create(struct link *link)
{
	link->poller = epoll_create1(EPOLL_CLOEXEC);
	link->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (link->poller < 0 || link->bell < 0 ||
	    poller_set(link, EPOLL_CTL_ADD, link->bell, EPOLLIN) ||
	    poller_set(link, EPOLL_CTL_ADD, link->device, EPOLLIN | EPOLLPRI))
		return link_fail(errno, "cannot wait for the module: %m");
	return 0;
}

int link_start(struct link *link, const struct tl_script *script, struct selection selection)
{
	struct tl_start start = {
		.limits = script->limits,
		.abi_version = TL_ABI_VERSION,
		.target = selection.target,
		.selects = script->calls_in_target,
		.group = selection.group,
		.root = selection.root,
	};
	int err = link_control(link, TL_IOC_START, &start, "start the module");

	if (err == -ENOMEM)
		return link_fail(ENOMEM,
				 "the script needs " MORE_MEMORY ", or lower -s or -DBUFFERSIZE");
	if (err == -EMEDIUMTYPE)
		return link_fail(EMEDIUMTYPE, "that cgroup's hierarchy has no controller; name a "
					      "group in one that has, such as pids");
	if (err == -EPERM)
		return link_fail(EPERM,
				 "confidentiality lockdown forbids tracing this kernel; boot "
				 "with lockdown=integrity, or trace a guest with stap --vm");
	if (err)
		return err;
	tl_task_renumber((pid_t)start.own_pid, (pid_t)start.target);
	link->script = script;
	link->cpu_count = start.cpus;
	link->slice_words = start.slice_words;
	link->written = malloc(script->limits.string_bytes + 1);
	if (!link->written)
		return link_fail(ENOMEM, "out of memory; lower -DMAXSTRINGLEN");
	return poller_create(link) ?: drains_create(link, start.streams) ?: procfs_files_add(link);
}

static const char *arm_reason(int error)
{
	switch (error) {
	case ENOENT:
		return "it is not in this kernel";
	case EOPNOTSUPP:
		return "this machine lacks that event, as virtual ones often do";
	case ENOSPC:
		return "the processor has no counter or debug register left for it";
	case EINVAL:
		return "the kernel does not allow a probe there";
	case ESRCH:
		return "it needs a target process, from -c or -x";
	case ENOEXEC:
		return "its program is not on this machine";
	default:
		return strerror(error);
	}
}

static int arm_fail(const struct link *link, const struct tl_arm *arm, int error)
{
	const struct tl_script *script = link->script;
	const struct tl_probe *probe;
	const char *position;

	if (error == ENOMEM)
		return link_fail(error, "to arm its probes the script needs " MORE_MEMORY
					", probe fewer places, or lower .maxactive");
	if (error == ESHUTDOWN)
		return link_fail(error, "cannot probe functions while ftrace is turned off; run "
					"'sysctl kernel.ftrace_enabled=1'");
	if (!arm->failed || arm->failed > script->probe_count)
		return link_fail(error, "cannot arm the probes: %s", strerror(error));
	probe = &script->probes[arm->failed - 1];
	position = probe->position && probe->position < script->position_count
			   ? script->positions[probe->position]
			   : NULL;
	if (error == ESTALE)
		return link_fail(
			error,
			"cannot arm probe %s: its file has changed or gone since the script was translated; run stap again",
			probe->point);
	return link_fail(error, "cannot arm probe %s%s%s: %s; a '?' after it makes it optional",
			 probe->point, position ? " at " : "", position ?: "", arm_reason(error));
}

int link_add_interpreter(struct link *link, const struct tl_interpreter *interpreter)
{
	return link_control(link, TL_IOC_INTERPRETER, (void *)interpreter, NULL);
}

/* The rate of the counter is that of the whole run so far. */
u64 link_time_of(struct link *link, u64 stamp)
{
	const struct tl_moment *first = &link->first_moment, *last = &link->last_moment;

	if (stamp & TL_STAMP_OF_CLOCK)
		return stamp & ~TL_STAMP_OF_CLOCK;
	if (stamp > last->stamp)
		link_control(link, TL_IOC_STAMP, &link->last_moment, NULL);
	if (stamp > last->stamp || stamp <= first->stamp || last->stamp & TL_STAMP_OF_CLOCK)
		return last->time;
	return last->time -
	       (u64)((double)(last->stamp - stamp) * (double)(last->time - first->time) /
		     (double)(last->stamp - first->stamp));
}

int link_arm(struct link *link, const sigset_t *stop_signals)
{
	struct tl_arm arm = { .rehearsal = (uintptr_t)arch_rehearsal };
	int err;

	for (int number = 1; number < SIGRTMIN; number++)
		arm.stop_signals |= (u64)sigismember(stop_signals, number) << (number - 1);
	link_control(link, TL_IOC_STAMP, &link->first_moment, NULL);
	err = link_control(link, TL_IOC_ARM, &arm, NULL);
	if (err)
		return arm_fail(link, &arm, -err);
	arch_rehearse();
	return (int)arm.skipped;
}

void link_stop(struct link *link)
{
	int saved = errno;

	link_control(link, TL_IOC_STOP, NULL, NULL);
	errno = saved;
}

void link_disarm(struct link *link)
{
	if (!atomic_exchange(&link->disarmed, true))
		link->lingers = link_control(link, TL_IOC_DISARM, NULL, NULL) == -EINPROGRESS;
}

int link_fd(const struct link *link)
{
	return link->poller;
}

static unsigned event_news(struct link *link, const struct epoll_event *event)
{
	eventfd_t rings;

	if (event->data.fd == link->bell)
		return eventfd_read(link->bell, &rings) == 0 ? LINK_DATA : 0;
	if (event->events & EPOLLPRI)
		poller_set(link, EPOLL_CTL_MOD, link->device, EPOLLIN);
	return (event->events & EPOLLPRI ? LINK_STOPPED : 0) |
	       (event->events & EPOLLIN ? LINK_REQUEST : 0);
}

unsigned link_poll(struct link *link)
{
	struct epoll_event events[2];
	int count = epoll_wait(link->poller, events, sizeof(events) / sizeof(*events), 0);
	unsigned news = 0;

	for (int i = 0; i < count; i++)
		news |= event_news(link, &events[i]);
	return news;
}

int link_status(struct link *link, struct tl_status *status)
{
	return link_control(link, TL_IOC_STATUS, status, "ask the module for its status");
}

int link_timing(struct link *link, u32 probe, struct tl_timing *timing)
{
	timing->probe = probe;
	return link_control(link, TL_IOC_TIMING, timing, "ask the module for its timings");
}
