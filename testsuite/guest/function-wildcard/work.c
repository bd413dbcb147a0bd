#include "workload.h"

int main(void)
{
	char name[16];

	for (int i = 0; i < 1000; i++)
		event_make(i, 0);
	return syscall(SYS_getppid) < 0 || prctl(PR_GET_NAME, name);
}
