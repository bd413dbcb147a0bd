/*
 * The text of tokens that the main thread has named, for threads that may name nothing themselves.
 * It has a fixed size, and stays empty until such a thread has asked in vain. Nobody waits for it.
 */
#ifndef STAPRUN_SYMBOLS_COMMON_LEXICON_H
#define STAPRUN_SYMBOLS_COMMON_LEXICON_H

#include "core/token.h"

/* For how long a token has the same text, at most until lexicon_clear(). */
enum lifetime {
	LIFETIME_LONG,
	LIFETIME_MODULES, /* as lexicon_trust_modules() says */
	LIFETIME_NONE,
};

/* The other threads' namer. It fails with TL_ERROR_RETRY. */
void lexicon_recall(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload);

/* The rest are for the main thread. This puts the text that it has, or else learns the namer's. */
void lexicon_name(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload,
		  tl_namer_fn *namer);
/* The text that is being made holds for no longer than this. */
void lexicon_limit(enum lifetime most);
/* The list of modules is taken to be right until this monotonic time. */
void lexicon_trust_modules(u64 until);
/* Some token may now have another text. */
void lexicon_clear(void);

#endif
