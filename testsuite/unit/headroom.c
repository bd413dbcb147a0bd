/* The room that is left is the least that the machine or any cgroup above us has, in either
 * version. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "user/headroom.h"

static void file_put(const char *path, const char *text)
{
	char folder[PATH_MAX];
	FILE *file;

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		mkdir(folder, 0700);
	}
	file = fopen(path, "w");
	if (!file || fputs(text, file) < 0 || fclose(file))
		err(1, "cannot write %s", path);
}

static void room_check(const char *what, u64 wanted)
{
	u64 got = headroom_read("proc");

	if (got != wanted)
		errx(1, "%s: got %llu, wanted %llu", what, got, wanted);
}

static void version_2_check(void)
{
	file_put("proc/self/cgroup", "0::/slice/service\n");
	file_put("proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
					"30 20 0:26 / two rw shared:9 - cgroup2 cgroup2 rw\n");
	file_put("two/slice/service/memory.max", "max\n");
	file_put("two/slice/service/memory.current", "1000\n");
	room_check("no limit", 1024000);
	file_put("two/slice/service/memory.max", "90000\n");
	room_check("our own limit", 89000);
	file_put("two/slice/service/memory.high", "80000\n");
	room_check("a limit that throttles", 79000);
	file_put("two/slice/memory.max", "100000\n");
	file_put("two/slice/memory.current", "95000\n");
	room_check("a parent that others have filled", 5000);
	file_put("two/slice/memory.stat", "anon 9\nfile_dirty 300\nfile_writeback 700\n"
					  "inactive_file 20000\nactive_file 10000\n");
	room_check("files that can be dropped", 34000);
	file_put("two/slice/service/memory.current", "85000\n");
	room_check("past the limit", 0);
}

static void version_1_check(void)
{
	file_put("proc/self/cgroup", "5:cpu:/\n4:blkio,memory:/docker/1/job\n0::/\n");
	file_put("proc/self/mountinfo",
		 "30 20 0:26 / cpu rw - cgroup cgroup rw,cpu\n"
		 "31 20 0:27 /docker/1 one rw - cgroup cgroup rw,blkio,memory\n");
	file_put("one/job/memory.limit_in_bytes", "9223372036854771712\n");
	room_check("no limit in version 1", 1024000);
	file_put("one/memory.limit_in_bytes", "70000\n");
	file_put("one/memory.usage_in_bytes", "30000\n");
	room_check("a container's limit", 40000);
	file_put("one/memory.stat", "hierarchical_memory_limit 50000\ntotal_inactive_file 4000\n");
	room_check("a limit that is out of sight", 24000);
}

int main(void)
{
	file_put("proc/meminfo", "MemTotal:    8000 kB\nMemAvailable:    1000 kB\n");
	room_check("no cgroups", 1024000);
	version_2_check();
	version_1_check();
	return EXIT_SUCCESS;
}
