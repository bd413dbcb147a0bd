/*
 * BTF in a form that is mapped from the cache and used as it lies. Parsing a kernel's and searching
 * it would take longer than all the rest of a small script's translation.
 */
#ifndef TRANSLATOR_BTF_TABLE_H
#define TRANSLATOR_BTF_TABLE_H

#include "translator/ctype/ctype.h"

#include <bpf/btf.h>

/* Namespaces beyond those of types. */
enum {
	BTF_FUNCTIONS = NAMESPACE_COUNT,
	BTF_VARIABLES,
};

struct btf_table {
	GBytes *bytes;
	struct btf_table *base; /* a module's BTF continues that of the kernel */
	struct btf *parsed;	/* libbpf's copy, made if a module's is read on top of this */
	uint32_t first_id, end_id;
	uint32_t first_string, end_string;
	uint32_t slot_mask;
	const uint32_t *offsets; /* of each type, from first_id */
	const uint32_t *slots;	 /* ids, by the hashes of their names and their enumerators' */
	const struct btf_header *raw;
};

/* The table of a file of raw BTF. NULL, with errno set, on failure. */
GBytes *btf_table_make(const char *path, struct btf_table *base);
/* Takes `bytes`. False if they are NULL or cut short. */
bool btf_table_open(struct btf_table *table, GBytes *bytes, struct btf_table *base);
void btf_table_close(struct btf_table *table);

/* `id` is one of the table's own. */
const struct btf_type *btf_table_type(const struct btf_table *table, uint32_t id);
const char *btf_table_string(const struct btf_table *table, uint32_t offset);
/* The first type that has this name in this namespace, or 0. The base is not searched. */
uint32_t btf_table_find(const struct btf_table *table, int where, const char *name);
/* The struct, union or enum that another table's type outlines, or 0. */
uint32_t btf_table_match(const struct btf_table *table, const struct btf_type *outline,
			 const char *name);
void btf_table_suggest(const struct btf_table *table, int where, struct suggestion *suggestion);

static inline uint32_t btf_enumerator_name(const struct btf_type *t, int i)
{
	return btf_is_enum64(t) ? btf_enum64(t)[i].name_off : btf_enum(t)[i].name_off;
}

#endif
