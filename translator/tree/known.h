/*
 * Every function of the libraries that a pass calls or recognises. No other file spells their
 * names, and host/tapset-known checks that each exists.
 */
#ifndef TRANSLATOR_TREE_KNOWN_H
#define TRANSLATOR_TREE_KNOWN_H

#include "translator/tree/ast.h"

#define KNOWN_FUNCTIONS(X)                            \
	X(CODE_NAME, "__code_name")                   \
	X(CONTAINER_FACT, "__container_fact")         \
	X(CPU_OFFSET, "__cpu_offset")                 \
	X(DETERMINED, "__determined")                 \
	X(EXECNAME, "execname")                       \
	X(EXECUTABLE_SYMBOL, "__executable_symbol")   \
	X(FP32_TO_FP64, "fp32_to_fp64")               \
	X(FP80_TO_FP64, "__fp80_to_fp64")             \
	X(FP_TEXT, "__fp_text")                       \
	X(GOID, "__goid")                             \
	X(IMAGE_NAME, "__image_name")                 \
	X(IN_TARGET, "in_target")                     \
	X(INDEX_CHECK, "__index_check")               \
	X(KERNEL_STRING, "kernel_string")             \
	X(MATCHED, "matched")                         \
	X(MEMORY_BYTES, "__memory_bytes")             \
	X(NAME_OR_NUMBER, "__name_or_number")         \
	X(NGROUPS, "ngroups")                         \
	X(PERF_READ, "__perf_read")                   \
	X(PRETTY_CHARACTER, "__pretty_character")     \
	X(PRETTY_COUNTED, "__pretty_counted")         \
	X(PRETTY_STD_STRING, "__pretty_std_string")   \
	X(PRETTY_STRING, "__pretty_string")           \
	X(PRETTY_WIDE, "__pretty_wide")               \
	X(PTREGS, "__ptregs")                         \
	X(PYTHON_FUNCTION, "python_function")         \
	X(READABLE, "__readable")                     \
	X(REGISTER_ARGUMENT, "__register_argument")   \
	X(RESULT_NARROW, "__result_narrow")           \
	X(RETURNVAL, "returnval")                     \
	X(SET_ARGUMENT, "__set_argument")             \
	X(STD_STRING, "std_string")                   \
	X(STD_STRING_LAID_OUT, "__std_string")        \
	X(STRLEN, "strlen")                           \
	X(SYMBOL_ADDRESS, "__symbol_address")         \
	X(THREAD_BLOCK, "__thread_block")             \
	X(THREAD_BLOCK_OF, "__thread_block_of")       \
	X(THREAD_DESCRIBED, "__thread_described")     \
	X(THREAD_FIXED, "__thread_fixed")             \
	X(THREAD_INDEXED, "__thread_indexed")         \
	X(THREAD_POINTER, "__thread_pointer")         \
	X(USER_BIAS, "__user_bias")                   \
	X(USER_BIAS_NEAR, "__user_bias_near")         \
	X(USER_STRING, "user_string")                 \
	X(USER_STRING_COUNTED, "user_string_counted") \
	X(USTACK, "ustack")                           \
	X(VARIANT_CHECK, "__variant_check")           \
	X(VIRTUAL_BASE, "__virtual_base")             \
	X(VIRTUAL_BASE_OR_NULL, "__virtual_base_or_null")

enum known {
	KNOWN_NONE,
#define KNOWN_CONSTANT(constant, name) KNOWN_##constant,
	KNOWN_FUNCTIONS(KNOWN_CONSTANT)
#undef KNOWN_CONSTANT
};

const char *known_name(enum known known);
/* A call that has yet to be bound. The arguments end at the first NULL. */
struct expr *known_call(struct unit *u, struct range range, enum known known, ...)
	__attribute__((sentinel));
/* Not if it is a script's own function of that name. */
bool function_is(const struct function *function, enum known known);

#endif
