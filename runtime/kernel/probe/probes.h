/* The script's event probes, as a whole. */
#ifndef TL_KERNEL_PROBE_PROBES_H
#define TL_KERNEL_PROBE_PROBES_H

#include "protocol/device.h"

int tl_probes_arm(struct tl_arm *arm);
bool tl_probes_were_tried(void);
bool tl_probes_armed(void);
/* No handler runs after this, but some probes may linger, and then nothing can be freed yet. */
void tl_probes_disarm(void);
bool tl_probes_linger(void);
void tl_probes_await(void);
void tl_probes_destroy(void);
void tl_probes_add_missed(struct tl_status *status);

/* unpack.c: it comes before any other use of tl_module.probes. */
void tl_probes_unpack(void);

#endif
