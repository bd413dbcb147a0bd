/* A call pushes its return address, so that is what a frame ends in. */
#ifndef STAPRUN_ARCH_X86_64_FRAME_H
#define STAPRUN_ARCH_X86_64_FRAME_H

#include "staprun/arch/arch.h"

void rule_set_frame(struct rule *rule, const struct machine *m, u8 base, s64 offset);

#endif
