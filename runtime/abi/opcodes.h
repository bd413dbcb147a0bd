/* A number for each operation and primitive. */
#ifndef TL_ABI_OPCODES_H
#define TL_ABI_OPCODES_H

#include "abi/kinds.h"

enum tl_opcode {
#define INFIX(name, ...) TL_OP_##name,
#define FORMULA(name, ...) TL_OP_##name,
#define OPERATION(name, ...) TL_OP_##name,
#define PRIMITIVE(name, ...) TL_OP_##name,
#include "abi/rows.def"
	TL_OPERATIONS,
};

#endif
