#include <unistd.h>

int main(void)
{
	for (long offset = 0; offset < 10; offset++)
		lseek(777, offset, SEEK_SET);
	return 0;
}
