/* The search of one file for the functions that a point names. */
#ifndef TRANSLATOR_PROVIDER_PROCESS_REQUEST_H
#define TRANSLATOR_PROVIDER_PROCESS_REQUEST_H

#include "translator/dwarf/debug.h"
#include "translator/provider/process.h"

struct request {
	struct unit *u;
	const struct subject *subject;
	struct code_pattern pattern;
	bool wants_called, wants_inlined, returns, exported;
	struct resolution *out;

	GHashTable *addresses; /* of the entries that have been seen */
	GHashTable *whole;     /* the names of the functions whose start is probed */
	GHashTable *relays;    /* the addresses of those that only lead to another that is probed */
	GHashTable *variants;  /* from the address of each to an array of all of its function's */
	GHashTable *entries;   /* by address, those of C++ that match, for their thunks */
	GHashTable *slots;     /* linkage_slot_names(), or NULL until it is needed */
	const char *refusal;
	bool lacks_variant;
};

/* process_names.c */
/* Fills in the pattern, and returns what is wrong with the text, or NULL. */
const char *request_parse(struct request *r, const char *text);
/* As the source spells it, with its namespaces. */
const char *symbol_spelling(const struct request *r, const char *symbol);
bool symbol_matches(const struct request *r, const struct program_symbol *symbol);

/* process_relays.c: a function may have several entries, and one call counts at only one. */
void go_relays_find(struct request *r, struct debug *debug);
/* Returns why the one function that the pattern names cannot be probed, or NULL. */
const char *variants_find(struct request *r);
/* Whether it is an entry of a C++ function that passes each call on to another that is probed. */
bool cxx_is_relay(struct request *r, const char *symbol, uint64_t address);
/* Whether an inlined call is the body of another entry of the same function, which is probed. */
bool cxx_is_own_copy(const struct request *r, const struct code_point *inlined);
/* The symbol of the function that this is a thunk for, or NULL. Sets how it adjusts `this`. */
const char *cxx_thunk_target(struct unit *u, const char *symbol, struct user_place *place);

#endif
