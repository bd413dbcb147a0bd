/* Makes calls whose strings are not paged in, and calls that do not return as they went in. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"
#include <string.h>

/* The text, in a mapping that nothing has touched. */
static char *absent(const char *text)
{
	int fd = syscall(SYS_memfd_create, "text", 0);

	if (write(fd, text, strlen(text) + 1) < 0)
		exit(1);
	return mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fd, 0);
}

static void signal_take(int number)
{
	(void)number;
}

static void sync_refuse(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_sync, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code });
}

/* Leaves a child in an open() that will not return while the script runs. */
static void child_block(const char *path)
{
	int gate[2];
	pid_t child = pipe(gate) ? -1 : syscall(SYS_fork);

	if (!child)
		_exit(read(gate[0], gate, 1) < 0 || syscall(SYS_open, path, O_RDONLY) < 0);
	if (write(gate[1], "", 1) < 0)
		exit(1);
	sleeper_await(child);
	dprintf(creat("child", 0600), "%d\n", child);
}

int main(void)
{
	syscall(SYS_open, absent("/none/absent"), O_RDONLY);
	syscall(SYS_rename, absent("/none/from"), absent("/none/to"));

	/* This one waits for a signal. */
	mkfifo("/tmp/syscall-fifo", 0600);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = signal_take }, NULL);
	ualarm(300000, 0);
	syscall(SYS_open, absent("/tmp/syscall-fifo"), O_RDONLY);

	child_block(absent("/tmp/syscall-fifo"));
	sync_refuse();
	syscall(SYS_sync);
	syscall(SYS_dup, -1);
	syscall(SYS_execve, absent("/bin/true"), (char *[]){ absent("true"), absent("x"), NULL },
		NULL);
	return 1;
}
