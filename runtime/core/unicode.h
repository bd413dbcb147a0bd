/* Text that an interpreter keeps as characters of one width. */
#ifndef TL_CORE_UNICODE_H
#define TL_CORE_UNICODE_H

#include "abi/text.h"

/*
 * Puts it as UTF-8, up to any NUL, and returns false if it met one. The characters are aligned.
 * U+DC80 to U+DCFF stand for the bytes of a file's name that were no UTF-8.
 */
bool tl_put_characters(struct tl_text *t, const void *characters, u64 bytes, u32 width);

#endif
