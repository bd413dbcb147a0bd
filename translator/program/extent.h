/* The stretches of code in a user program: each a function, or a part that was split from one. */
#ifndef TRANSLATOR_PROGRAM_EXTENT_H
#define TRANSLATOR_PROGRAM_EXTENT_H

#include "abi/user_probe.h"
#include "translator/program/program.h"

struct extent {
	uint64_t start, end; /* the same if there is none */
	const char *name;    /* or NULL */
};

struct extents;

/* They come from symbols, and where there are none from the unwind tables. */
struct extents *extents_read(struct unit *u, struct program *program);

struct extent extent_at(const struct extents *extents, uint64_t address);
/* Whether its name says that it is only a part of a function. */
bool extent_is_part(struct extent extent);
/* The starts of the parts whose names go with this one's, or NULL. */
const GSList *extent_parts(const struct extents *extents, struct extent extent);
/* Whether the unwind tables show that the function there has more on the stack than its caller. */
bool extents_frame_is_up(const struct extents *extents, uint64_t address);
/* As route_frame_describe(). Where the tables do not tell, as in Go, a frame pointer has to. */
void extents_frame_describe(const struct extents *extents, uint64_t address, struct tl_hop *hop);

#endif
