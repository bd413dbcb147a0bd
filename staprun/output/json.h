/* --format=json: an object on each line. doc/outputs.md has the schema. */
#ifndef STAPRUN_OUTPUT_JSON_H
#define STAPRUN_OUTPUT_JSON_H

#include "staprun/base/loss.h"
#include "staprun/output/table.h"

/* Every object from here on says that it came from there, unless that is "". */
void json_set_host(const char *name);

/* With its quotes, as a part of some other JSON. */
void json_put_string(struct tl_text *t, struct tl_str s);
void json_put_text(struct tl_text *t, struct tl_str line);
table_form_fn json_put_table;
histogram_form_fn json_put_histogram;
void json_put_loss(struct tl_text *t, const struct loss *loss);
/* Tells of a saved file of which only the start could be merged. */
void json_put_incomplete(struct tl_text *t, const char *path, u64 bytes);

#endif
