/* Passes paths of each length and alignment, which end anywhere near a page that is not mapped. */
#include <sys/mman.h>

#include "expect.h"

static void path_pass(char *end, int length, int odd)
{
	char *path = end - length - 1, quoted[64];

	for (int i = 0; i < length; i++)
		path[i] = (char)(i == odd ? '\t' : 'a' + (i + length) % 26);
	path[length] = '\0';
	if (odd < length)
		snprintf(quoted, sizeof(quoted), "%.*s\\t%s", odd, path, path + odd + 1);
	else
		snprintf(quoted, sizeof(quoted), "%s", path);
	syscall(SYS_rmdir, path);
	expect("call \"%s\" <%s> <%.9s>", quoted, path, path);
	expect("function <%s>", path);
	if (length)
		expect("kernel <%s> <%.5s>", path, path);
}

int main(void)
{
	char *page = (char *)MUST(
		mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	MUST(munmap(page + 4096, 4096));
	for (int slack = 0; slack < 9; slack++)
		for (int length = 0; length < 27; length++)
			path_pass(page + 4096 - slack, length, (slack * 7 + length * 3) % 40);
	/* This one has no end. */
	memset(page, 'x', 4096);
	syscall(SYS_rmdir, page + 4096 - 21);
	expect("call %p <?> <xxxxxxxxx>\nfunction <?>", page + 4096 - 21);
	return 0;
}
