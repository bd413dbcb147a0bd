/* cflags: -pthread -L"$BUILDDIR/stapstat/.libs" -lstapstat */
/* Known I/O on each kind of descriptor, in the current folder, is counted exactly. */
#include <errno.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <pty.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "expect.h"
#include "stapstat_checks.h"

#define COUNTS(fd, LEVEL, name, ...)                                                              \
	do {                                                                                      \
		struct stapstat_##name s;                                                         \
                                                                                                  \
		OK(stapstat_object(handle, getpid(), fd, STAPSTAT_LEVEL_##LEVEL, &s, sizeof(s))); \
		io_compare(__LINE__, s.io, (struct stapstat_io){ __VA_ARGS__ });                  \
	} while (0)

static struct stapstat *handle;
static char bytes[4096];

static void io_compare(int line, struct stapstat_io got, struct stapstat_io wanted)
{
	between(line, "reads", got.reads, wanted.reads, wanted.reads);
	between(line, "writes", got.writes, wanted.writes, wanted.writes);
	between(line, "bytes_read", got.bytes_read, wanted.bytes_read, wanted.bytes_read);
	between(line, "bytes_written", got.bytes_written, wanted.bytes_written,
		wanted.bytes_written);
}

static void files_check(void)
{
	int fd = MUST(open("file", O_RDWR | O_CREAT, 0600)), copy = MUST(dup(fd));
	int other = MUST(open("file", O_RDONLY)),
	    sink = MUST(open("sink", O_WRONLY | O_CREAT, 0600));
	struct iovec parts[] = { { bytes, 10 }, { bytes, 20 } };
	pid_t child;

	for (int i = 0; i < 10; i++)
		MUST(write(i % 2 ? fd : copy, bytes, 100));
	child = MUST(fork());
	if (!child)
		_exit(writev(fd, parts, 2) != 30);
	child_reap(child);
	MUST(pread(copy, bytes, 7, 0));
	MUST(readv(other, parts, 2));
	MUST(sendfile(sink, other, NULL, 500));
	EQUAL(write(other, bytes, 1), -1);
	COUNTS(fd, FILE, file, 1, 11, 7, 1030);
	COUNTS(copy, FILE, file, 1, 11, 7, 1030);
	COUNTS(other, FILE, file, 2, 0, 530, 0);
	COUNTS(other, INODE, inode, 3, 11, 537, 1030);
	COUNTS(sink, FILE, file, 0, 1, 0, 500);
}

/* The kernel gives the same addresses to the next ones. */
static void reuse_check(void)
{
	for (int i = 0; i < 30; i++) {
		int ends[2];

		MUST(pipe(ends));
		MUST(write(ends[1], bytes, 5));
		COUNTS(ends[1], FILE, file, 0, 1, 0, 5);
		COUNTS(ends[0], PIPE, pipe, 0, 1, 0, 5);
		close(ends[0]);
		close(ends[1]);
	}
}

/* send(), as a 32-bit program makes it. */
static long old_send(int fd, int size)
{
	unsigned *low = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	long result = 102;

	memcpy(low, (unsigned[]){ fd, (uintptr_t)low, size, 0 }, 4 * sizeof(*low));
	__asm__ volatile("int $0x80"
			 : "+a"(result)
			 : "b"(9), "c"(low)
			 : "memory", "r8", "r9", "r10", "r11");
	return result;
}

static void sockets_check(void)
{
	struct iovec parts[] = { { bytes, 10 }, { bytes, 20 } };
	struct mmsghdr messages[] = { { .msg_hdr = { .msg_iov = parts, .msg_iovlen = 1 } },
				      { .msg_hdr = { .msg_iov = parts, .msg_iovlen = 2 } } };
	int ends[2];

	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	MUST(sendmmsg(ends[0], messages, 2, 0));
	MUST(send(ends[0], bytes, 300, 0));
	EQUAL(old_send(ends[0], 9), 9);
	MUST(recv(ends[1], bytes, sizeof(bytes), MSG_PEEK));
	MUST(recvmmsg(ends[1], messages, 2, 0, NULL));
	MUST(read(ends[1], bytes, sizeof(bytes)));
	COUNTS(ends[0], SOCKET, socket, 0, 3, 0, 349);
	COUNTS(ends[1], SOCKET, socket, 2, 0, 340, 0);
}

/* Datagrams to a socket of our own, each with 28 bytes of headers. */
static void loopback_check(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));
	struct stapstat_device before, after;

	MUST(bind(fd, &address, sizeof(address)));
	MUST(getsockname(fd, &address, &(socklen_t){ sizeof(address) }));
	OK(stapstat_device(handle, "lo", &before, sizeof(before)));
	for (int i = 0; i < 3; i++)
		MUST(sendto(fd, bytes, 72, 0, &address, sizeof(address)));
	OK(stapstat_device(handle, "lo", &after, sizeof(after)));
	EQUAL(after.io.writes - before.io.writes, 3);
	EQUAL(after.io.bytes_read - before.io.bytes_read, 300);
	COUNTS(fd, SOCKET, socket, 0, 3, 0, 216);
}

static void terminals_check(void)
{
	int masters[2], slaves[2], again;

	for (int i = 0; i < 2; i++)
		MUST(openpty(&masters[i], &slaves[i], NULL, NULL, NULL));
	again = MUST(open(ttyname(slaves[0]), O_WRONLY | O_NOCTTY));
	MUST(write(slaves[0], "abc", 3));
	MUST(write(again, "de", 2));
	MUST(write(masters[1], "f", 1));
	COUNTS(again, FILE, file, 0, 1, 0, 2);
	COUNTS(again, TERMINAL, terminal, 0, 2, 0, 5);
	COUNTS(masters[0], TERMINAL, terminal, 0, 0, 0, 0);
	COUNTS(masters[1], TERMINAL, terminal, 0, 1, 0, 1);
}

/* Makes requests of a ring of their own, and waits for one unless they ask for no completion. */
static void ring_request(int op, int fd, unsigned size, int flags, unsigned count)
{
	struct io_uring_params layout = { 0 };
	int ring = MUST(syscall(SYS_io_uring_setup, 1, &layout));
	char *queue =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *request =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

	*request = (struct io_uring_sqe){
		.opcode = op, .flags = flags, .fd = fd, .addr = (uintptr_t)bytes, .len = size
	};
	for (unsigned made = 1; made <= count; made++) {
		*(unsigned *)(queue + layout.sq_off.tail) = made;
		MUST(syscall(SYS_io_uring_enter, ring, 1, !(flags & IOSQE_CQE_SKIP_SUCCESS),
			     IORING_ENTER_GETEVENTS, NULL, 0));
	}
}

static void asynchronous_check(void)
{
	int fd = MUST(open("ring", O_RDWR | O_CREAT, 0600)), ends[2];
	struct iocb block = { .aio_fildes = fd, .aio_buf = (uintptr_t)bytes, .aio_nbytes = 3 };
	aio_context_t context = 0;
	struct stapstat_file file;

	ring_request(IORING_OP_WRITE, fd, 100, 0, 1);
	ring_request(IORING_OP_READ, fd, 200, IOSQE_ASYNC, 1);
	MUST(syscall(SYS_io_setup, 2, &context));
	MUST(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &block }));
	block.aio_lio_opcode = IOCB_CMD_PWRITE;
	MUST(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &block }));
	COUNTS(fd, FILE, file, 2, 2, 103, 103);

	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	ring_request(IORING_OP_SEND, ends[0], 5, 0, 1);
	ring_request(IORING_OP_RECV, ends[1], 9, 0, 1);
	COUNTS(ends[0], SOCKET, socket, 0, 1, 0, 5);
	COUNTS(ends[1], SOCKET, socket, 1, 0, 5, 0);
	ring_request(IORING_OP_SEND, ends[0], 5, IOSQE_CQE_SKIP_SUCCESS, 1);
	EQUAL(stapstat_object(handle, getpid(), ends[0], STAPSTAT_LEVEL_FILE, &file, sizeof(file)),
	      -ENODATA);
}

/* The ring has room for two completions. The rest are counted, or the count is refused. */
static void overflow_check(void)
{
	struct stapstat_file file;
	int ends[2];

	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	ring_request(IORING_OP_SEND, ends[0], 10, 0, 6);
	if (stapstat_object(handle, getpid(), ends[0], STAPSTAT_LEVEL_FILE, &file, sizeof(file)) !=
	    -ENODATA)
		COUNTS(ends[0], SOCKET, socket, 0, 6, 0, 60);
}

static void waiting_await(pid_t pid)
{
	char path[64], line[16] = "";

	snprintf(path, sizeof(path), "/proc/%d/syscall", pid);
	while (strncmp(line, "0 ", 2)) {
		int fd = MUST(open(path, O_RDONLY));

		MUST(read(fd, line, sizeof(line) - 1));
		close(fd);
	}
}

int main(void)
{
	int ends[2], event = MUST(eventfd(0, 0));
	pid_t reader;

	/* What ended before the handle opened is not counted, and a call that was waiting is. */
	MUST(write(event, &(uint64_t){ 1 }, 8));
	MUST(pipe(ends));
	reader = MUST(fork());
	if (!reader)
		_exit(read(ends[0], bytes, sizeof(bytes)) != 40);
	waiting_await(reader);
	handle = handle_open(STAPSTAT_OPEN_OBJECTS);
	MUST(write(ends[1], bytes, 40));
	child_reap(reader);
	MUST(vmsplice(ends[1], &(struct iovec){ bytes, 2 }, 1, 0));
	MUST(read(event, bytes, 8));
	COUNTS(ends[0], FILE, file, 1, 0, 40, 0);
	COUNTS(ends[0], PIPE, pipe, 1, 2, 40, 42);
	COUNTS(event, FILE, file, 1, 0, 8, 0);

	files_check();
	reuse_check();
	sockets_check();
	asynchronous_check();
	overflow_check();
	loopback_check();
	terminals_check();
	stapstat_close(handle);
	return failures > 0;
}
