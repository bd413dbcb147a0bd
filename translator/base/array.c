#include "translator/base/array.h"

int address_compare(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

unsigned array_search(const GArray *array, uint64_t address)
{
	size_t size = g_array_get_element_size((GArray *)array);
	unsigned low = 0, high = array->len;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if (address_compare(array->data + middle * size, &address) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
