/* The code of interpreters' frames. Each is a binary, whatever process has it. */
#ifndef STAPRUN_SYMBOLS_UNWIND_CODES_H
#define STAPRUN_SYMBOLS_UNWIND_CODES_H

#include "staprun/symbols/binary/binary.h"

/* The number stands for this code until its era is over. False if it is malformed. */
bool codes_define(u64 number, const struct tl_frames *frames, const struct tl_code *code,
		  u64 bytes);
/* NULL if there was no memory for it. */
struct binary *codes_find(u64 number);
/* Drops the numbers whose era is over. */
void codes_sweep(void);

#endif
