/* Where the calls of a user function begin, and the instructions by which they may leave it. */
#ifndef TRANSLATOR_TYPES_ROUTE_H
#define TRANSLATOR_TYPES_ROUTE_H

#include "abi/user_probe.h"
#include "translator/types/program.h"

struct waypoint {
	uint64_t address;
	enum tl_waypoint kind;
	unsigned operand;
	uint64_t target; /* of a tail call */
};

struct route {
	uint64_t head; /* which is past Go's check of the stack, since that may start it over */
	LIST(struct waypoint) waypoints; /* but for that */
	bool is_whole;			 /* else there may be ways out that are not among them */
	bool has_hidden_loop;		 /* it comes back to its head by what can be no waypoint */
};

/* Of the function that starts at the address. The unit owns it. */
const struct route *route_find(struct unit *u, struct program *program, uint64_t address);
void routes_free(struct routes *routes);

#endif
