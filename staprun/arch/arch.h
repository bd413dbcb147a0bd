/* All that staprun asks of the processor's architecture. A folder beside this answers for each. */
#ifndef STAPRUN_ARCH_ARCH_H
#define STAPRUN_ARCH_ARCH_H

#include "staprun/arch/rule.h"

/* Sets `sp`, `bp` and `ip` to DWARF's numbers for a program with words of that size. */
void arch_number_registers(struct machine *m);
/* Takes the registers that the kernel saved there for a signal. False if it did not. */
bool arch_leave_signal(struct machine *m, u64 context);

/*
 * These fill in an empty rule if they can, by the instructions at an offset in a file. The first
 * knows the ways back from a signal, and the second follows the code to a return.
 */
bool arch_rule_of_signal(struct rule *rule, int fd, u64 offset, const struct machine *m,
			 bool is_described);
bool arch_rule_of_code(struct rule *rule, int fd, u64 offset, const struct machine *m,
		       bool returns);
/* Likewise, for a frame to which Go's table gives that size. */
void arch_rule_of_go(struct rule *rule, const struct machine *m, s64 bytes, bool has_frame_pointer);

/* The slot that the PLT's stub at this address jumps through, or 0. */
u64 arch_stub_slot(const char *code, u64 bytes, u64 address);
/* Whether such a relocation fills its slot with what the function at its addend returns. */
bool arch_relocation_chooses(u64 type);

/* The rehearsal of protocol/device.h: a function, and the instruction in it that gets the
 * breakpoint. */
void arch_rehearse(void);
extern const char arch_rehearsal[];

#endif
