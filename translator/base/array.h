/* Walking and searching GLib's arrays of structs. */
#ifndef TRANSLATOR_BASE_ARRAY_H
#define TRANSLATOR_BASE_ARRAY_H

#include <glib.h>
#include <stdint.h>

/* Declares `item`, which points at each element in turn. The array must not grow meanwhile. */
#define array_each(type, item, array)                                           \
	for (const GArray *item##_all = (array); item##_all; item##_all = NULL) \
		for (type *item = (type *)item##_all->data;                     \
		     item < (type *)item##_all->data + item##_all->len; item++)

/* These are for structs whose first member is an address. */
int address_compare(const void *a, const void *b);
/* How many of them, in a sorted array, come before this address. */
unsigned array_search(const GArray *array, uint64_t address);

#endif
