/* How the tree's enumerations are written in a script. Each table ends in NULL. */
#ifndef TRANSLATOR_TREE_SPELLING_H
#define TRANSLATOR_TREE_SPELLING_H

extern const char *const op_spellings[];	/* by enum op */
extern const char *const type_spellings[];	/* by enum type */
extern const char *const extractor_spellings[]; /* by enum tl_extractor, without the @ */

/* The index of `word`, or -1. */
int spelling_find(const char *const *table, const char *word);

#endif
