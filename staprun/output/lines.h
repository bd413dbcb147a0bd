/* Printed text in a format that wraps each line, however the line was cut up on its way. */
#ifndef STAPRUN_OUTPUT_LINES_H
#define STAPRUN_OUTPUT_LINES_H

#include "abi/text.h"
#include "staprun/base/options.h"

/* Puts each line that `text` completes, and keeps the start of the next. */
void lines_wrap(struct tl_text *t, enum format format, struct tl_str text);
/* Puts what is kept, if anything is. */
void lines_end(struct tl_text *t, enum format format);

#endif
