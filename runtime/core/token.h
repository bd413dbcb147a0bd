/* Making tokens, and replacing them with their text. */
#ifndef TL_CORE_TOKEN_H
#define TL_CORE_TOKEN_H

#include "abi/text.h"

/* Puts the text of one token, never a TL_TOKEN_FIELD. The payload is unaligned and unchecked. */
typedef void tl_namer_fn(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload);

bool tl_has_tokens(struct tl_str s);

/*
 * All that a half's tl_expand() has to call. The namer must leave scratch space alone. In staprun
 * the result is not cut at the string limit.
 */
struct tl_str tl_tokens_expand(struct tl_context *c, struct tl_str s, tl_namer_fn *namer);

/* Only shows it each token, and keeps no text. */
TL_INLINE void tl_tokens_visit(struct tl_context *c, struct tl_str s, tl_namer_fn *visit)
{
	char *top = c->top;

	tl_tokens_expand(c, s, visit);
	c->top = top;
}

/* Puts a token's header, and returns where its payload goes, or NULL if it would not all fit. */
char *tl_put_token(struct tl_text *t, enum tl_token_kind kind, u64 payload_bytes);

/* The length of the longest start of `s` that fits in `room` and splits no token. */
u64 tl_tokens_fit(struct tl_str s, u64 room);

#endif
