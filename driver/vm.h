/* Pass 5 under --vm: running the module in a throwaway QEMU guest. */
#ifndef DRIVER_VM_H
#define DRIVER_VM_H

#include "translator/tree/unit.h"

/*
 * Runs staprun on @module, with the options' staprun_args, in a guest that boots the unit's
 * kernel. Ctrl-C is passed on to it meanwhile. Returns staprun's exit status, or 1 after a
 * diagnostic when the guest could not start, died, or logged a kernel warning.
 */
int vm_run(struct unit *u, const char *module);

#endif
