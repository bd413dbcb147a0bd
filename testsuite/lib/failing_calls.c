/* Makes system calls fail, for reasons that the kernel's source shows. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

static int option_set(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

int main(void)
{
	int tcp = socket(AF_INET, SOCK_STREAM, 0), ends[2];

	if (tcp < 0 || pipe(ends))
		return 1;
	return option_set(tcp, IPPROTO_TCP, TCP_KEEPIDLE, 5) ||
	       !option_set(tcp, IPPROTO_TCP, TCP_KEEPIDLE, 0) ||
	       !setsockopt(tcp, IPPROTO_TCP, TCP_CONGESTION, "nonesuch", 8) ||
	       !option_set(ends[0], SOL_SOCKET, SO_REUSEADDR, 1) ||
	       open("/proc/self/exe", O_NOFOLLOW) >= 0 || open("/sys/kernel/notes", O_WRONLY) >= 0;
}
