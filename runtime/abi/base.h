/*
 * The headers in this folder are what generated code sees, and what the data in it means. They
 * build in three settings: the runtime under kbuild, a script's kernel half without kernel headers,
 * and user space. TL_KERNEL is defined in the first two.
 */
#ifndef TL_ABI_BASE_H
#define TL_ABI_BASE_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#ifndef TL_KERNEL
#define TL_KERNEL
#endif
#else
#include <stdbool.h>
#include <stddef.h>
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;
#endif

/* Raised when a release changes what staprun and a module share. Each refuses any other. */
#define TL_ABI_VERSION 4

/* A copy of each fast path in each of hundreds of handlers would take minutes to compile. */
#ifdef TL_LARGE_SCRIPT
#define TL_INLINE static __attribute__((__unused__))
#else
#define TL_INLINE static inline __attribute__((__always_inline__, __unused__))
#endif
/* For a local that is filled in at once, and that a hardened kernel would first fill with zeroes.
 */
#if __has_attribute(__uninitialized__)
#define TL_UNFILLED __attribute__((__uninitialized__))
#else
#define TL_UNFILLED
#endif
#define TL_COLD __attribute__((__cold__))
#define TL_CACHE_ALIGNED __attribute__((__aligned__(64)))
#define tl_likely(x) __builtin_expect(!!(x), 1)
#define tl_unlikely(x) __builtin_expect(!!(x), 0)
/* The kernel's flags keep the compiler from knowing that the address of a member is not NULL. */
#define tl_not_null(pointer)                     \
	({                                       \
		__auto_type known_ = (pointer);  \
		if (!known_)                     \
			__builtin_unreachable(); \
		known_;                          \
	})
#define tl_barrier() __asm__ volatile("" ::: "memory")
#define tl_once(x) (*(volatile __typeof__(x) *)&(x))

/* A loop that vanishes if its count is known, and otherwise stays small. */
#define TL_FOR_EACH_WORD(i, count, statement)                                                 \
	do {                                                                                  \
		if (__builtin_constant_p(count)) {                                            \
			_Pragma("GCC unroll 16") for (u64 i = 0; i < (count); i++) statement; \
		} else {                                                                      \
			for (u64 i = 0; i < (count); i++)                                     \
				statement;                                                    \
		}                                                                             \
	} while (0)

#define TL_S64_MAX 0x7fffffffffffffffLL
#define TL_S64_MIN (-TL_S64_MAX - 1)

/* A string: immutable, not terminated, and with no NUL but those inside tokens. */
struct tl_str {
	const char *bytes;
	u64 length;
};

#define TL_STR(literal) ((struct tl_str){ literal, sizeof(literal) - 1 })

/* A task's name as the kernel keeps it: up to 15 bytes and a NUL, with anything after that. */
struct tl_name {
	u64 words[2];
};

/*
 * A token is a symbol or a stack that travels raw inside a string until staprun names it.
 * It starts with a NUL, which is why no traced text can pass for one.
 */
struct tl_token {
	u8 nul;
	u8 kind;    /* enum tl_token_kind */
	u16 length; /* of the payload that follows, unaligned */
} __attribute__((__packed__));

enum tl_token_kind {
	TL_TOKEN_FIELD,		/* struct tl_field, then a string to be padded once it is named */
	TL_TOKEN_KERNEL_SYMBOL, /* a byte of TL_SYMBOL_* flags, then an address */
	TL_TOKEN_KERNEL_STACK,	/* a byte of TL_SYMBOL_* flags, then addresses, innermost first */
	TL_TOKEN_USER_SYMBOL,	/* like those two, with a struct tl_space after the flags */
	TL_TOKEN_USER_STACK,
	TL_TOKEN_USER_SNAPSHOT, /* struct tl_snapshot_token */
	TL_TOKEN_CONTAINER,	/* a byte of enum tl_container_fact, then a container's id */
};

#endif
