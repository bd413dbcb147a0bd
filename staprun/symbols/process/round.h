/* The count of the sweep's rounds, by which whatever it may let go of tells its age. */
#ifndef STAPRUN_SYMBOLS_PROCESS_ROUND_H
#define STAPRUN_SYMBOLS_PROCESS_ROUND_H

#include "abi/base.h"

/* Changes only under the tracker's lock. A field `needed` holds the last round that needed it. */
extern u32 sweep_round;

static inline bool sweep_is_stale(u32 needed)
{
	return (s32)(sweep_round - needed) >= 2;
}

#endif
