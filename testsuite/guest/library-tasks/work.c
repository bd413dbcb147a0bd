/* Puts itself in known states, and asks probe.stp about each. */
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <uchar.h>

#include "expect.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define MANY 20000

enum {
	PATH = 1,
	NAMES,
	TASK,
	MEMORY,
	TIME,
	ARGUMENTS,
	GROUP,
	NAMESPACE,
	WIDE
};

static void path_ask(int fd)
{
	char link[32], path[4096] = "";

	sprintf(link, "/proc/self/fd/%d", fd);
	MUST(readlink(link, path, sizeof(path) - 1));
	expect("path %d %s", fd, path);
	event_make(PATH, fd);
}

static void paths_ask(void)
{
	int ends[2], fd;

	MUST(mkdir("/tmp/a", 0755));
	MUST(mount("none", "/tmp/a", "tmpfs", 0, NULL));
	MUST(chdir("/tmp/a"));
	MUST(mkdir("b", 0755));
	MUST(mkdir("bound", 0755));
	MUST(mount("b", "bound", NULL, MS_BIND, NULL));
	fd = MUST(creat("b/file", 0644));
	path_ask(fd);
	expect("names file b/file file /tmp/a/b/file /tmp/a/b/file file /tmp/a 1");
	event_make(NAMES, fd);
	path_ask(MUST(open("bound/file", O_RDONLY)));
	path_ask(MUST(open("/", O_RDONLY)));
	path_ask(MUST(open("/proc/self/ns/pid", O_RDONLY)));
	MUST(pipe(ends));
	path_ask(ends[0]);
	path_ask(MUST(socket(AF_UNIX, SOCK_STREAM, 0)));
	path_ask(MUST(eventfd(0, 0)));
	path_ask(MUST(memfd_create("scratch", 0)));
	for (int i = 0; i < 300; i++) {
		MUST(mkdir("level", 0755));
		MUST(chdir("level"));
	}
	path_ask(MUST(creat("deep", 0644)));
	MUST(unlink("/tmp/a/b/file"));
	path_ask(fd);
	MUST(chroot("/tmp/a"));
	expect("path %d /b/file (deleted)\npath -5 closed\npath 9999 closed", fd);
	event_make(PATH, fd);
	event_make(PATH, -5);
	event_make(PATH, 9999);
}

static void task_ask(void)
{
	int open_count = 0;

	cpu_pin(2);
	MUST(prctl(PR_SET_NAME, "asker"));
	MUST(setpriority(PRIO_PROCESS, 0, 5));
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 777, 888 }));
	MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
	MUST(dup2(1, 700));
	for (int fd = 0; fd < 777; fd++)
		open_count += fcntl(fd, F_GETFD) >= 0;
	expect("task asker %d %d 2 0 5 25 1 work 0", getpid(), getpid());
	expect("ids 11 12 21 22\nfiles %d 1024 777 0 -1 15 -1\nancestry 1 0", open_count);
	MUST(setresgid(21, 22, 0));
	MUST(setresuid(11, 12, 0));
	event_make(TASK, 0);
}

static void memory_ask(void)
{
	char *block = mmap(NULL, 4000 * 4096L, PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	char line[200], *at = line;
	long fields[6];
	FILE *statm = fopen("/proc/self/statm", "r");

	if (!statm || !fgets(line, sizeof(line), statm))
		errx(1, "cannot read statm");
	for (int i = 0; i < 6; i++)
		fields[i] = strtol(at, &at, 10);
	event_make(MEMORY, (long)block);
	expect("memory %ld %ld %ld 1 1 0 0 0 -1 8.00K", fields[0], fields[3], fields[5]);
	expect("by pid %ld %ld %ld 1 1 1", fields[0], fields[3], fields[5]);
}

static void time_ask(void)
{
	char line[1024], *field;
	FILE *stat = fopen("/proc/self/stat", "r");

	while (clock() < CLOCKS_PER_SEC / 5)
		continue;
	if (!stat || !fgets(line, sizeof(line), stat))
		errx(1, "cannot read stat");
	field = strtok(line, " ");
	for (int i = 1; i < 22; i++)
		field = strtok(NULL, " ");
	expect("time 1 %s 1m6.851s usr: 0m0.000s, sys: 0m0.000s 1", field);
	expect("by tid 1 1");
	event_make(TIME, 0);
}

/* More arguments and variables than a handler has actions. */
static void arguments_ask(void)
{
	static char *arguments[MANY + 2] = { "work", "a b", "", "c" }, *variables[MANY + 4];

	for (int i = 0; i < MANY; i++) {
		variables[i] = "KEYS=no";
		arguments[i + 1] = arguments[i + 1] ?: "x";
	}
	arguments[MANY] = "last";
	variables[MANY] = "KE";
	variables[MANY + 1] = "EMPTY=";
	variables[MANY + 2] = "KEY=a=b";
	expect("arguments|a b|+c|last||x,last|a=b|||work");
	MUST(execve("./work", arguments, variables));
}

static void group_ask(const char *name, const char *container)
{
	char folder[256], file[300];
	struct stat status;

	sprintf(folder, "/tmp/groups/%s", name);
	sprintf(file, "%s/cgroup.procs", folder);
	MUST(mkdir(folder, 0755));
	MUST(stat(folder, &status));
	file_put(file, "0");
	expect("group /%s %lu [%s]", name, status.st_ino, container);
	event_make(GROUP, 0);
	event_make(GROUP, 0);
	file_put("/tmp/groups/cgroup.procs", "0");
}

static void groups_ask(void)
{
	static const char *const groups[][2] = {
		{ "docker", "" },
		{ "docker/" ID, "0123456789ab" },
		{ "docker-" ID ".scope", "0123456789ab" },
		{ "cri-containerd-" ID ".scope", "0123456789ab" },
		{ "crio-" ID ".scope", "0123456789ab" },
		{ "libpod-" ID ".scope", "0123456789ab" },
		{ "libpod-" ID ".scope/container", "0123456789ab" },
		{ "libpod-conmon-" ID ".scope", "" },
		{ ID "0", "" },
	};
	const int count = sizeof(groups) / sizeof(*groups);

	MUST(mkdir("/tmp/groups", 0755));
	MUST(mount("none", "/tmp/groups", "cgroup2", 0, NULL));
	MUST(chdir("/tmp/groups"));
	for (int i = 0; i < count; i++)
		group_ask(groups[i][0], groups[i][1]);
	for (int i = count - 1; i >= 0; i--)
		MUST(rmdir(groups[i][0]));
	expect("in containers 12");
}

static void wide_ask(void)
{
	struct {
		char16_t utf16[8];
		char32_t utf32[4];
		char16_t lone[8];
		char bytes[8];
	} text = { u"a\u00e9\u20ac\U0001f600", U"ok", { 0xd800, 'a' }, "a\0\"\nz" };

	expect("wide a\u00e9\u20ac\U0001f600 \"ok\" invalid \"a\\000\\\"\\nz\" \"a\"... 0x8 \"wo\"");
	expect("older a b ok a a a g h i");
	event_make(WIDE, (long)&text);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		event_make(ARGUMENTS, 0);
		return strcmp(argv[1], "a b") != 0;
	}
	expect("namespace %d %d %d %d %d 0 0 1", getpid(), getpid(), getppid(), getpgrp(),
	       getsid(0));
	event_make(NAMESPACE, 0);
	in_child(arguments_ask);
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mount("none", "/tmp", "tmpfs", 0, NULL));
	in_child(paths_ask);
	in_child(task_ask);
	in_child(memory_ask);
	in_child(time_ask);
	in_child(groups_ask);
	wide_ask();
	return 0;
}
