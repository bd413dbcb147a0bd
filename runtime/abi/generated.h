/* The one header that generated code includes. */
#ifndef TL_ABI_GENERATED_H
#define TL_ABI_GENERATED_H

#include "abi/base.h"

/* The generator names every value, whether or not anything goes on to use it. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"

#include "facts.h"
#include "abi/entry.h"
#include "abi/fold.h"
#include "abi/memory.h"
#include "abi/ring.h"

#ifdef TL_HAS_RESIDENTS
#define TL_INLINE_TABLES
#include "abi/lock.h"
#include "abi/table.h"
#endif

#include "abi/operations.h"

#endif
