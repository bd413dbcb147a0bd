/* Reading and writing the traced program's memory from a kernel handler. */
#ifndef TL_ABI_MEMORY_H
#define TL_ABI_MEMORY_H

#include "abi/context.h"
#include "abi/cpu.h"

/* Raises TL_ERROR_FAULT for this kernel address. */
TL_ASIDE u64 tl_load_failed(struct tl_context *c, u64 address);

/* tl_load_s32() and the like: one instruction, with an entry in the exception table. */
#define TL_DEFINE_LOAD(type)                                                         \
	TL_INLINE bool tl_load_##type(struct tl_context *c, u64 address, s64 *value) \
	{                                                                            \
		s64 loaded;                                                          \
                                                                                     \
		if (tl_unlikely(!tl_is_kernel_address(address)))                     \
			goto fault;                                                  \
		TL_TRY_LOAD(type, loaded, address, fault);                           \
		*value = loaded;                                                     \
		return true;                                                         \
	fault:                                                                       \
		tl_call_aside(tl_load_failed, c, address);                           \
		return false;                                                        \
	}

TL_DEFINE_LOAD(u8)
TL_DEFINE_LOAD(s8)
TL_DEFINE_LOAD(u16)
TL_DEFINE_LOAD(s16)
TL_DEFINE_LOAD(u32)
TL_DEFINE_LOAD(s32)
TL_DEFINE_LOAD(u64)
TL_DEFINE_LOAD(s64)

/* These take a size of 1, 2, 4 or 8 bytes, and may fail. A load is zero-extended. */
u64 tl_load_user(struct tl_context *c, u64 address, u32 size);
void tl_store_user(struct tl_context *c, u64 address, u32 size, u64 value);
void tl_store_kernel(struct tl_context *c, u64 address, u32 size, u64 value);

/* In a probe of user code: a word of a floating-point register, as the architecture places them. */
u64 tl_load_vector(u64 at);

#endif
