#include "staprun/symbols/process/tracker.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "staprun/base/array.h"
#include "staprun/base/message.h"
#include "staprun/symbols/binary/jit_files.h"
#include "staprun/symbols/common/sideband.h"
#include "staprun/symbols/process/heap.h"
#include "user/clock.h"
#include "user/proc.h"
#include "user/task.h"

#define RING_BYTES (256 << 10)
#define TRACKER_PRIORITY 1
#define AUDITS_AT_ONCE 4

/* Each ends with the time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 start, length, offset;
		u32 major, minor;
		u64 inode, generation;
		u32 protection, flags;
		char path[];
	} mmap;
	struct {
		struct perf_event_header header;
		u32 pid, parent; /* a change of name has its thread in place of a parent */
		u32 tid;
	} task;
	struct {
		struct perf_event_header header;
		u64 id, count;
	} lost;
	u64 words[(UINT16_MAX + 1) / sizeof(u64)];
};

static struct {
	pthread_mutex_t lock; /* over the rest, the spaces and the binaries */
	struct sideband *rings;
	struct pollfd *sources; /* the rings', and then the bell that ends the thread */
	size_t ring_count;
	pthread_t thread;
	bool running;
	u64 read_up_to; /* no record from before this is left in a ring */
	u64 lost;
	atomic_uint exits;
} tracker = { .lock = PTHREAD_MUTEX_INITIALIZER };

u32 sweep_round;

static void exit_apply(const union record *r)
{
	spaces_add_exit(r->task.pid);
	tracker.exits += r->task.pid == r->task.tid;
}

static void record_apply(const union record *r)
{
	u64 time = r->words[r->header.size / sizeof(u64) - 1];

	if (r->header.type == PERF_RECORD_MMAP2)
		spaces_add_region(&(struct region){ r->mmap.pid, time, r->mmap.start,
						    r->mmap.start + r->mmap.length, r->mmap.offset,
						    makedev(r->mmap.major, r->mmap.minor),
						    r->mmap.inode, r->mmap.path },
				  false);
	else if (r->header.type == PERF_RECORD_FORK && r->task.pid != r->task.parent)
		spaces_add_birth(r->task.pid, time, r->task.parent);
	else if (r->header.type == PERF_RECORD_COMM && r->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		spaces_add_birth(r->task.pid, time, 0);
	else if (r->header.type == PERF_RECORD_EXIT)
		exit_apply(r);
	else if (r->header.type == PERF_RECORD_LOST)
		tracker.lost += r->lost.count;
}

static void ring_read(struct sideband *ring)
{
	static union record record;

	for (size_t left = sideband_unread_bytes(ring); left; left -= record.header.size) {
		sideband_take(ring, &record, sizeof(record));
		record_apply(&record);
	}
}

static void rings_read(void)
{
	do {
		for (size_t i = 0; i < tracker.ring_count; i++)
			ring_read(&tracker.rings[i]);
	} while (binaries_copy_next());
}

/* A line is "START-END r-xp OFFSET MAJOR:MINOR INODE PATH". */
static bool region_parse(char *at, struct region *region)
{
	unsigned major, minor;

	region->start = strtoull(at, &at, 16);
	region->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, 5) < 5 || at[3] != 'x')
		return false;
	region->offset = strtoull(at + 5, &at, 16);
	major = strtoul(at, &at, 16);
	minor = strtoul(at + 1, &at, 16);
	region->device = makedev(major, minor);
	region->inode = strtoull(at, &at, 10);
	region->path = at + strspn(at, " ");
	*strchrnul(at, '\n') = '\0';
	return strcmp(region->path, "[vsyscall]") != 0;
}

/* A region's path lasts until `take` returns. False if they could not all be read and taken. */
static bool regions_each(u32 pid, u64 time, bool (*take)(const struct region *, void *), void *data)
{
	struct region region = { .pid = pid, .time = time };
	char path[32], *line = NULL;
	size_t room = 0;
	bool whole = true;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", proc_living_thread((int)pid));
	maps = fopen(path, "re");
	if (!maps)
		return false;
	while (whole && getline(&line, &room, maps) > 0)
		whole = !region_parse(line, &region) || take(&region, data);
	whole = whole && feof(maps);
	free(line);
	fclose(maps);
	return whole;
}

static bool region_add(const struct region *region, void *unused)
{
	(void)unused;
	spaces_add_region(region, true);
	return true;
}

static void process_scan(u32 pid)
{
	regions_each(pid, clock_monotonic_ns(), region_add, NULL);
}

/* This comes after the rings are open, so that nothing falls between the two. */
static void processes_scan(void)
{
	DIR *proc = opendir("/proc");

	if (!proc)
		return;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		u32 pid = strtoul(entry->d_name, NULL, 10);

		if (pid)
			process_scan(pid);
		rings_read();
	}
	closedir(proc);
}

static int ring_open(int cpu)
{
	const struct perf_event_attr wanted = {
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1
	};
	struct sideband *ring = &tracker.rings[tracker.ring_count];
	int error = sideband_open(ring, wanted, cpu, RING_BYTES);

	if (ring->page)
		tracker.sources[tracker.ring_count++] =
			(struct pollfd){ .fd = ring->fd, .events = POLLIN };
	return error;
}

static int rings_open(void)
{
	int cpus = (int)sysconf(_SC_NPROCESSORS_CONF), error = 0;

	tracker.rings = calloc(cpus, sizeof(*tracker.rings));
	tracker.sources = calloc(cpus + 1, sizeof(*tracker.sources));
	if (!tracker.rings || !tracker.sources)
		return ENOMEM;
	for (int cpu = 0; cpu < cpus && !error; cpu++)
		error = ring_open(cpu);
	return error;
}

static void *tracker_run(void *unused)
{
	while (poll(tracker.sources, tracker.ring_count + 1, -1) < 0 ||
	       !tracker.sources[tracker.ring_count].revents) {
		pthread_mutex_lock(&tracker.lock);
		rings_read();
		pthread_mutex_unlock(&tracker.lock);
	}
	return unused;
}

static int thread_start(void)
{
	int bell = eventfd(0, EFD_CLOEXEC), error;
	pthread_attr_t attributes;
	sigset_t all;

	if (bell < 0)
		return errno;
	tracker.sources[tracker.ring_count] = (struct pollfd){ .fd = bell, .events = POLLIN };
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	error = pthread_create(&tracker.thread, &attributes, tracker_run, NULL);
	pthread_attr_destroy(&attributes);
	tracker.running = !error;
	if (tracker.running)
		pthread_setschedparam(tracker.thread, SCHED_FIFO,
				      &(struct sched_param){ .sched_priority = TRACKER_PRIORITY });
	return error;
}

void tracker_start(void)
{
	int error;

	jit_run_start = clock_monotonic_ns();
	quota_raise_descriptors();
	heap_prepare();
	error = rings_open();
	processes_scan();
	if (!error)
		error = thread_start();
	if (error)
		message_warning("cannot follow what processes map (%s), so those that have exited "
				"may lack names; staprun needs perf_event_open()",
				strerror(error));
}

void tracker_stop(void)
{
	if (!tracker.running)
		return;
	eventfd_write(tracker.sources[tracker.ring_count].fd, 1);
	pthread_join(tracker.thread, NULL);
	tracker.running = false;
	if (tracker.lost)
		message_note("lost %llu records of forks and mappings (they came too fast): "
			     "distrust the names in short-lived processes",
			     tracker.lost);
}

/* A miss may be of code that moved, or whose record was lost or made on a CPU that came later. */
static const struct code_mapping *mapping_find(struct tl_space space, u64 address,
					       enum sought sought)
{
	const struct code_mapping *found;

	if (space.time > tracker.read_up_to)
		rings_read();
	if (space.time > tracker.read_up_to && space.time != SPACE_LATEST)
		tracker.read_up_to = space.time;
	found = spaces_find(space, address, sought);
	if (found || !spaces_take_rescan(space, clock_monotonic_ns()))
		return found;
	process_scan(space.pid);
	rings_read();
	return spaces_find(space, address, sought);
}

static bool mapping_copy(const struct code_mapping *found, struct code_mapping *to)
{
	if (found)
		*to = *found;
	return found;
}

bool tracker_find(struct tl_space space, u64 address, enum sought sought,
		  struct code_mapping *mapping)
{
	bool found;

	pthread_mutex_lock(&tracker.lock);
	found = mapping_copy(mapping_find(space, address, sought), mapping);
	pthread_mutex_unlock(&tracker.lock);
	return found;
}

bool tracker_guess(u64 address, struct code_mapping *mapping)
{
	struct tl_space target = { SPACE_LATEST, tl_local_target() ?: getpid() };
	bool found;

	pthread_mutex_lock(&tracker.lock);
	found = mapping_copy(mapping_find(target, address, SOUGHT_CODE)
				     ?: spaces_find(target, address, SOUGHT_DATA)
				     ?: spaces_find_anywhere(address), mapping);
	pthread_mutex_unlock(&tracker.lock);
	return found;
}

struct region_list {
	struct region *regions;
	size_t count;
};

static bool region_append(const struct region *region, void *data)
{
	struct region_list *list = data;

	if (!array_grow(list->regions, list->count))
		return false;
	list->regions[list->count++] = *region;
	return true;
}

/* A large process takes a while to read, so that is done without the lock. */
static void process_audit(u32 pid)
{
	struct region_list list = { 0 };
	u64 time = clock_monotonic_ns();
	bool whole;

	pthread_mutex_unlock(&tracker.lock);
	whole = regions_each(pid, time, region_append, &list);
	pthread_mutex_lock(&tracker.lock);
	rings_read();
	spaces_confirm(pid, time, list.regions, whole ? list.count : 0);
	free(list.regions);
}

bool tracker_audit(void)
{
	bool any;
	u32 pid;

	pthread_mutex_lock(&tracker.lock);
	for (int i = 0; i < AUDITS_AT_ONCE && (pid = spaces_take_audit(clock_monotonic_ns())); i++)
		process_audit(pid);
	any = spaces_check_exits();
	pthread_mutex_unlock(&tracker.lock);
	return any;
}

void tracker_begin_round(void)
{
	pthread_mutex_lock(&tracker.lock);
	sweep_round++;
	pthread_mutex_unlock(&tracker.lock);
}

void tracker_sweep(u32 target)
{
	u64 complete = clock_monotonic_ns();

	pthread_mutex_lock(&tracker.lock);
	rings_read();
	spaces_sweep(complete, target);
	pthread_mutex_unlock(&tracker.lock);
}

struct binary *tracker_binaries(void)
{
	struct binary *first;

	pthread_mutex_lock(&tracker.lock);
	first = binaries_first();
	pthread_mutex_unlock(&tracker.lock);
	return first;
}

bool tracker_remove(struct binary *binary)
{
	bool unmapped;

	pthread_mutex_lock(&tracker.lock);
	unmapped = binary_is_unmapped(binary);
	if (unmapped)
		binary_remove(binary);
	pthread_mutex_unlock(&tracker.lock);
	return unmapped;
}

struct binary *tracker_adopt(const struct code *code)
{
	struct binary *binary;

	pthread_mutex_lock(&tracker.lock);
	binary = binary_of_code(code);
	pthread_mutex_unlock(&tracker.lock);
	return binary;
}

u32 tracker_take_exits(void)
{
	return atomic_exchange(&tracker.exits, 0);
}
