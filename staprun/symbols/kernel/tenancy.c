#include "staprun/symbols/kernel/tenancy.h"

#include <errno.h>
#include <linux/bpf.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/symbols/common/quota.h"
#include "staprun/symbols/common/sideband.h"
#include "staprun/symbols/kernel/tenants.h"
#include "user/clock.h"

#define RING_BYTES (32 << 10)
#define LONGEST_NAME 512
#define MOST_SUBPROGRAMS 257
#define KERNEL_UEVENTS 1 /* the group; udev sends to another */

struct record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type, flags;
	char name[LONGEST_NAME + sizeof(u64)];
};

static const char bpf[] = "bpf", ftrace[] = "__builtin__ftrace", kprobes[] = "__builtin__kprobes";

static struct {
	int fd; /* an epoll of the rest */
	int uevents;
	struct sideband *rings;
	int cpus;
	bool is_followed, missed_code, missed_modules;
	u64 modules; /* a hash of those loaded */
	u64 edition;
} news = { .fd = -1, .uevents = -1 };

const char *tenancy_pseudo_module(const char *module)
{
	static const char *const names[] = { bpf, ftrace, kprobes };

	for (size_t i = 0; i < TL_COUNT_OF(names); i++)
		if (!strcmp(module, names[i]))
			return names[i];
	return NULL;
}

static void code_miss(void)
{
	news.missed_code = true;
	news.edition++;
}

static bool source_add(int fd)
{
	return !epoll_ctl(news.fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

static bool ring_open(int cpu)
{
	struct sideband *ring = &news.rings[cpu];

	sideband_close(ring);
	return !sideband_open(ring, (struct perf_event_attr){ .ksymbol = 1 }, cpu, RING_BYTES) &&
	       (!ring->page || source_add(ring->fd));
}

static bool rings_open(void)
{
	int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);

	news.rings = calloc(cpus, sizeof(*news.rings));
	for (; news.rings && news.cpus < cpus; news.cpus++)
		if (!ring_open(news.cpus))
			return false;
	return news.rings;
}

static bool uevents_open(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	news.uevents = quota_admit(socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
					  NETLINK_KOBJECT_UEVENT),
				   KEEPING_READ);
	return news.uevents >= 0 &&
	       !bind(news.uevents, (struct sockaddr *)&address, sizeof(address)) &&
	       source_add(news.uevents);
}

void tenancy_follow(void)
{
	quota_raise_descriptors();
	news.fd = quota_admit(epoll_create1(EPOLL_CLOEXEC), KEEPING_READ);
	news.is_followed = news.fd >= 0 && rings_open();
	/* A census that came before this is out of date. */
	if (!news.is_followed || news.edition)
		code_miss();
	if (news.fd >= 0)
		uevents_open();
	tenancy_read(true);
}

int tenancy_fd(void)
{
	return news.fd;
}

static void record_apply(const struct record *r)
{
	struct symbol tenant = { r->address, r->size, r->name, bpf, true };

	if (r->header.type != PERF_RECORD_KSYMBOL || !r->size)
		return;
	if (r->type != PERF_RECORD_KSYMBOL_TYPE_BPF)
		tenant.module = strstr(r->name, "ftrace") ? ftrace : kprobes;
	if (r->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		tenants_remove(&tenant);
	else
		tenants_add(&tenant);
}

/* The ring whose first record is the earliest, and not after `latest`. */
static struct sideband *ring_choose(u64 latest)
{
	struct sideband *chosen = NULL;

	for (struct sideband *ring = news.rings; ring < news.rings + news.cpus; ring++) {
		size_t unread = sideband_unread_bytes(ring);

		/* perf tells of a loss only with the record after it, which may never come. */
		if (unread > RING_BYTES - 2 * sizeof(struct record))
			code_miss();
		if (unread && sideband_next_time(ring) <= latest) {
			latest = sideband_next_time(ring);
			chosen = ring;
		}
	}
	return chosen;
}

/* Whatever led to a record from before now is in a ring already, so none is taken out of order. */
void tenancy_read_code(void)
{
	u64 now = news.cpus ? clock_monotonic_ns() : 0;
	struct record record;

	for (struct sideband *ring; news.cpus && (ring = ring_choose(now));) {
		sideband_take(ring, &record, sizeof(record));
		record_apply(&record);
	}
}

/* A CPU that goes offline ends its ring. */
static void ring_renew(long cpu)
{
	tenancy_read_code();
	if (cpu >= 0 && cpu < news.cpus && !ring_open((int)cpu))
		news.is_followed = false;
	code_miss();
}

/* Each starts with "ACTION@PATH". Returns whether any was about a module. */
static bool uevents_read(void)
{
	static const char online[] = "online@/devices/system/cpu/cpu";
	char text[128];
	bool any = false;

	while (news.uevents >= 0) {
		ssize_t length = recv(news.uevents, text, sizeof(text) - 1, 0);

		if (length < 0 && errno != ENOBUFS)
			break;
		if (length < 0) {
			any = news.missed_modules = true;
			continue;
		}
		text[length] = '\0';
		if (!strncmp(text, online, strlen(online)))
			ring_renew(strtol(text + strlen(online), NULL, 10));
		any |= strstr(text, "@/module/") != NULL;
		/* It may have come since the last census, and it has no address by now. */
		news.missed_modules |= strstr(text, "remove@/module/") != NULL;
	}
	return any;
}

/* The hash leaves out each module's count of users. Its state tells if it still has init code. */
static void modules_take_census(void)
{
	FILE *file = fopen("/proc/modules", "re");
	char name[64], size[32], state[16], address[32];
	u64 hash = 1;

	if (!file)
		return;
	while (fscanf(file, "%63s %31s %*s %*s %15s %31s%*[^\n]", name, size, state, address) ==
	       4) {
		struct symbol module = { strtoull(address, NULL, 16), strtoull(size, NULL, 10),
					 NULL, name, true };

		if (module.address)
			tenants_show(&module, news.missed_modules);
		hash += module.address + state[1];
		for (const char *at = name; *at; at++)
			hash = hash * 31 + *at;
	}
	fclose(file);
	tenants_end_census(true, true);
	news.edition += hash != news.modules || news.missed_modules;
	news.modules = hash;
	news.missed_modules = false;
}

void tenancy_read(bool thorough)
{
	tenancy_read_code();
	if (uevents_read() || thorough)
		modules_take_census();
}

u64 tenancy_edition(void)
{
	return news.edition;
}

bool tenancy_is_followed(void)
{
	return news.is_followed;
}

bool tenancy_take_missed(void)
{
	bool missed = news.missed_code;

	news.missed_code = !news.is_followed;
	return missed;
}

static void program_measure(u32 id)
{
	u64 addresses[MOST_SUBPROGRAMS] = { 0 };
	u32 sizes[MOST_SUBPROGRAMS] = { 0 };
	struct bpf_prog_info info = { .nr_jited_ksyms = MOST_SUBPROGRAMS,
				      .jited_ksyms = (unsigned long)addresses,
				      .nr_jited_func_lens = MOST_SUBPROGRAMS,
				      .jited_func_lens = (unsigned long)sizes };
	union bpf_attr request;
	int fd;

	memset(&request, 0, sizeof(request));
	request.prog_id = id;
	fd = (int)syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &request, sizeof(request));
	if (fd < 0)
		return;
	request.info.bpf_fd = fd;
	request.info.info_len = sizeof(info);
	request.info.info = (unsigned long)&info;
	if (!syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof(request)))
		for (size_t i = 0; i < MOST_SUBPROGRAMS && addresses[i]; i++)
			tenants_resize(addresses[i], sizes[i]);
	close(fd);
}

void tenancy_measure_programs(void)
{
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	while (!syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &request, sizeof(request))) {
		program_measure(request.next_id);
		request.start_id = request.next_id;
	}
}
