/* Each allocator leaks one block, whose size tells which, and frees another. */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

#define HALF_WORD ((size_t)1 << 4 * sizeof(size_t))

void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;

static inline __attribute__((always_inline)) void *posix_block(size_t alignment, size_t size)
{
	void *block = (void *)&kept;

	return posix_memalign(&block, alignment, size) ? NULL : block;
}

int main(void)
{
	void *old = malloc(1001);

	kept = realloc(old, too_much);
	kept = reallocarray(old, HALF_WORD, HALF_WORD);
	kept = calloc(2, 1001);
	kept = realloc(malloc(5), 300003);
	kept = reallocarray(calloc(1, 900), 4, 101);
	kept = posix_block(256, 5005);
	kept = aligned_alloc(1024, 6144);
	kept = memalign(8, 7007);
	kept = valloc(8008);
#ifdef __GLIBC__
	kept = pvalloc(9009);
	free(pvalloc(1));
#else
	kept = reallocarray(NULL, 9, 1001);
#endif
	free(realloc(malloc(90000), 0));
	free(reallocarray(NULL, 9, 9999));
	free(posix_block(4096, 90000));
	free(memalign(4096, 90000));
	free(valloc(90000));
	kept = posix_block(3, 90000);
	kept = posix_block(64, too_much);
	kept = calloc(too_much, 4);
	kept = malloc(too_much);
	return 0;
}
