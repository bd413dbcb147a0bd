/* cflags: -g */
#include <unistd.h>

__attribute__((noipa)) static int step(void)
{
	return getppid();
}

int main(void)
{
	for (int i = 0; i < 100; i++)
		step();
	return 0;
}
