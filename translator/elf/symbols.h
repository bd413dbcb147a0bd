/* The symbols of the kernel or of one module, in a form that is cached and searched in place. */
#ifndef TRANSLATOR_ELF_SYMBOLS_H
#define TRANSLATOR_ELF_SYMBOLS_H

#include "translator/elf/binary.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_DATA,
	SYMBOL_PER_CPU,
	SYMBOL_DISCARDED, /* freed once the kernel or the module has started */
};

/* Whether a probe is safe in a function. */
enum symbol_tracing {
	TRACING_UNKNOWN,
	TRACING_OFFERED,  /* the kernel lists it for its own tracers */
	TRACING_LIBRARY,  /* it does not, but it is in lib/ or in a module */
	TRACING_WITHHELD, /* it does not, and may call it where a breakpoint cannot be taken */
	TRACING_SPECIAL,  /* the kernel patches it, enters it specially, or bars kprobes from it */
};

struct symbol {
	uint64_t address; /* in a module, from the start of its section; 0 if it is hidden */
	uint32_t name;	  /* see symbol_name() */
	uint16_t section; /* in a module */
	uint8_t kind;
	uint8_t has_aliases : 1; /* in the kernel, another has the same address */
	uint8_t tracing : 3;
	uint8_t is_cleared : 1; /* it is offered, and kprobes are known not to be kept out of it */
};

/* Sorted by name. Those of one name keep the order in which they were added. */
struct symbols {
	GBytes *bytes;
	const struct symbol *items;
	size_t count;
	const char *names;
};

/* A table in the making. */
struct symbol_list {
	GArray *items;
	GString *names;
};

struct symbol_list symbol_list_create(void);
void symbol_list_add(struct symbol_list *list, const char *name, struct symbol symbol);
/* That of the first with this name, or 0. */
uint64_t symbol_list_address(const struct symbol_list *list, const char *name);
/* Frees the list, and returns the bytes of a table, or NULL if it was empty. */
GBytes *symbol_list_finish(struct symbol_list *list);

/* Each returns the bytes of a table, or NULL if there are no symbols to be found. */
GBytes *symbols_from_binary(const struct binary *binary);
GBytes *symbols_from_running_kernel(void);

/* Takes over `bytes`. False if they are not a table. */
bool symbols_open(struct symbols *symbols, GBytes *bytes);
void symbols_close(struct symbols *symbols);

const char *symbol_name(const struct symbols *symbols, const struct symbol *symbol);
struct spot symbol_spot(const struct binary *binary, const struct symbol *symbol);
/* The first with this name, or NULL. The others follow it. `count` may be NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, const char *name, size_t *count);
bool symbol_is_unique(const struct symbols *symbols, const struct symbol *symbol);
/* The first of the *count whose names start with `prefix`. */
const struct symbol *symbols_starting(const struct symbols *symbols, const char *prefix,
				      size_t *count);

/* Decodes the table that a kernel carries for /proc/kallsyms. False if it has none. */
bool kallsyms_decode(const struct binary *binary, struct symbol_list *list);

/* tracing.c */
/* These set each function's `tracing`. A kernel's list has to be in order of address. */
void tracing_mark(struct symbol_list *list, const struct binary *binary);
/* It leaves them unknown where tracefs cannot be read. */
void tracing_mark_running(struct symbol_list *list);

#endif
