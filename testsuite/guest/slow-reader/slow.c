/* usage: slow MICROSECONDS: copies its input, and pauses after each read. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char bytes[65536];
	ssize_t length;

	while (argc == 2 && (length = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0) {
		if (write(STDOUT_FILENO, bytes, length) != length)
			return 1;
		usleep(strtol(argv[1], NULL, 10));
	}
	return argc != 2;
}
