/* Files of version 1 have only the text of their stacks, so their frames are guessed from that. */
#ifndef STAPRUN_SAVE_VERSION_1_H
#define STAPRUN_SAVE_VERSION_1_H

#include "abi/base.h"

/* Adds them to the catalog, if the key looks like a stack. False if memory is short. */
bool version_1_list_frames(struct tl_str key);

#endif
