#define _SDT_HAS_SEMAPHORES 1
#include <stdio.h>
#include <sys/sdt.h>
#include <unistd.h>

__attribute__((section(".probes"),
	       visibility("hidden"))) volatile unsigned short shop_sale_semaphore;

__attribute__((constructor)) static void sell(void)
{
	if (shop_sale_semaphore)
		STAP_PROBE1(shop, sale, 1);
	if (shop_sale_semaphore)
		STAP_PROBE1(shop, sale, 2);
}

/* Once the script has gone, the kernel has taken back just what was added. */
int main(int argc, char **argv)
{
	if (argc > 1 && !fork()) {
		while (access(argv[1], F_OK))
			usleep(10000);
		printf("semaphore %d\n", shop_sale_semaphore);
	}
	return 0;
}
