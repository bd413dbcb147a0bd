/* Where a running program keeps a variable, once the loader has bound its name. */
#ifndef TRANSLATOR_PROGRAM_BINDING_H
#define TRANSLATOR_PROGRAM_BINDING_H

#include "translator/location/scope.h"
#include "translator/program/program.h"
#include "translator/tree/known.h"

#define LINKER_REMOVED "the linker has removed it, since nothing uses it"

/* A file, and how the handler in hand reaches its addresses. */
struct binding {
	struct unit *u;
	struct program *program;
	const struct debug_access *access;
};

/* binding.c. The locations that these give have no type. */
/* The object that the file defines at an address, or the one that stands in for that. */
struct location binding_defined(const struct binding *b, uint64_t address);
/* The variable that a symbol names, whichever file defines it. False if this one has no such. */
bool binding_named(const struct binding *b, const char *symbol, struct location *out);
/* Where an address of the file's is in the process. */
struct expr *binding_address(const struct binding *b, uint64_t address);
struct expr *binding_word(const struct binding *b, struct expr *address);
/* How far a file has moved in the handler's process, by a search of its mappings. */
struct expr *binding_bias(struct unit *u, const struct program *program);
/* A call of a library function, which global_resolve() binds. The arguments end at a NULL. */
#define binding_call(u, ...) known_call(u, (struct range){ 0 }, __VA_ARGS__)

/* binding_thread.c */
/* The running thread's copy of what is at an offset in the file's block. */
struct location binding_thread_local(const struct binding *b, uint64_t offset);
struct slot;
/* The same for what a slot of the file's leads to. False if that is not thread-local. */
bool binding_thread_slot(const struct binding *b, const struct slot *slot, struct location *out);
struct location binding_errno(const struct binding *b);

#endif
