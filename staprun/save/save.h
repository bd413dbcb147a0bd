/* --save. In a run without it, all of these do nothing. */
#ifndef STAPRUN_SAVE_SAVE_H
#define STAPRUN_SAVE_SAVE_H

#include "abi/global.h"
#include "staprun/run/loss.h"

/* Says why if it fails. */
bool save_open(void);
/* Writes what is left, and marks the file as whole. */
void save_close(void);

/* Takes a run of partials that the script's own tables have accepted. */
void save_partials(const u64 *words, u64 count, u32 cpu);
void save_loss(const struct loss *loss);
/* The updates that found no memory on their way to the file. */
u64 save_lost_updates(void);

/* When save_tick() is first due. */
u64 save_start(u64 now);
/* Cuts, writes what is new, and returns when it is due again. */
u64 save_tick(void);

#endif
