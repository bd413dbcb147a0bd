/* Where the usual calling convention has the values of a function that only its type describes. */
#ifndef TRANSLATOR_CALL_CONVENTION_H
#define TRANSLATOR_CALL_CONVENTION_H

#include "translator/location/scope.h"

/* For a CTYPE_FUNCTION of the kernel's. The handler's argument `regs` is a struct pt_regs *. */
void convention_parameters(struct unit *u, const struct ctype *function, int regs,
			   struct scope_variables *out);
struct location convention_result(struct unit *u, const struct ctype *type, int regs);
/* A `long`, for what nothing describes. */
const struct ctype *convention_word(struct unit *u, bool is_32_bit);

#endif
