/* The primitives under the general library. The tapsets that declare them say what they do. */
#ifndef TL_ABI_LIBRARY_H
#define TL_ABI_LIBRARY_H

#include "abi/context.h"

TL_INLINE s64 tl_strlen(struct tl_context *c __attribute__((__unused__)), struct tl_str s)
{
	return s.length;
}

struct tl_str tl_substr(struct tl_context *c, struct tl_str s, s64 start, s64 length);
s64 tl_stringat(struct tl_context *c, struct tl_str s, s64 position);
s64 tl_strpos(struct tl_context *c, struct tl_str s, struct tl_str part);
struct tl_str tl_str_replace(struct tl_context *c, struct tl_str s, struct tl_str part,
			     struct tl_str replacement);
s64 tl_strtol(struct tl_context *c, struct tl_str s, s64 base);
struct tl_str tl_text_strn(struct tl_context *c, struct tl_str s, s64 length, s64 quoted);
struct tl_str tl_next_token(struct tl_context *c, struct tl_str input, struct tl_str delimiters);
struct tl_str tl_matched(struct tl_context *c, s64 group);
s64 tl_ngroups(struct tl_context *c);

TL_COLD void tl_error(struct tl_context *c, struct tl_str message);
struct tl_str tl_errno_name(struct tl_context *c, s64 number);
s64 tl_randint(struct tl_context *c, s64 bound);

/* A floating-point number is the bits of an IEEE double. */
s64 tl_fp_add(struct tl_context *c, s64 a, s64 b);
s64 tl_fp_mul(struct tl_context *c, s64 a, s64 b);
s64 tl_fp_div(struct tl_context *c, s64 a, s64 b);
s64 tl_fp_rem(struct tl_context *c, s64 a, s64 b);
s64 tl_fp_sqrt(struct tl_context *c, s64 a);
s64 tl_long_to_fp(struct tl_context *c, s64 number);
s64 tl_fp32_to_fp64(struct tl_context *c, s64 single);
s64 tl_fp80_to_fp64(struct tl_context *c, s64 mantissa, s64 top);
s64 tl_fp_round(struct tl_context *c, s64 a, s64 mode);
s64 tl_string_to_fp(struct tl_context *c, struct tl_str s);
struct tl_str tl_fp_text(struct tl_context *c, s64 a, s64 single);
struct tl_str tl_fp_to_string(struct tl_context *c, s64 a, s64 precision);

#ifndef TL_KERNEL
s64 tl_plot_set(struct tl_context *c, struct tl_str name, s64 value);
void tl_plot_show(struct tl_context *c);
#endif

#endif
