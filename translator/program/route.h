/* Where the calls of a user function begin, and the instructions by which they may leave it. */
#ifndef TRANSLATOR_PROGRAM_ROUTE_H
#define TRANSLATOR_PROGRAM_ROUTE_H

#include "abi/user_probe.h"
#include "translator/program/program.h"

struct waypoint {
	uint64_t address;
	enum tl_waypoint kind;
	unsigned operand;
	uint64_t target; /* of a tail call */
	uint64_t next;	 /* of a call: where it returns to */
};

struct waypoints {
	struct waypoint **items;
	int count, capacity;
};

struct route {
	/* It is past Go's check of the stack, which may start it over, and as route_foothold(). */
	uint64_t head;
	struct waypoints waypoints; /* but for that */
	struct waypoints calls;	    /* the direct ones, which are of no kind */
	bool is_leaf;		    /* it makes no call of any kind */
	bool is_whole;		    /* else there may be ways out that are not among them */
	bool is_traceable;	    /* the head can be probed, and a loop told from a call */
};

/* Of the function that starts at the address. The unit owns it. */
const struct route *route_find(struct unit *u, struct program *program, uint64_t address);
/*
 * Where to put the breakpoint for an instruction, or 0 if nowhere will do. If it is a later one,
 * vector registers have changed on the way.
 */
uint64_t route_foothold(struct unit *u, struct program *program, uint64_t address);
/* The symbol of the function that starts at the address, or NULL. */
const char *route_name(struct unit *u, struct program *program, uint64_t address);
/* Whether the address is in the linkage table. */
bool route_is_stub(const struct program *program, uint64_t address);
/* Fills in how to get past the frame of the function that is making the call at this address. */
void route_frame_describe(struct unit *u, struct program *program, uint64_t address,
			  struct tl_hop *hop);

/* variants.c */
/* Adds the addresses that calls of a symbol may go to. False if its resolver's code does not show.
 */
bool variants_add(struct program *program, const struct program_symbol *symbol, GArray *out);
/* Adds the instructions by which the other variants hand a call on to the one at `target`. */
void variants_relays(struct unit *u, struct program *program, const GArray *variants,
		     uint64_t target, struct waypoints *out);

#endif
