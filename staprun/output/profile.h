/* Tables as weighted paths of function names: what profiles of every form are made of. */
#ifndef STAPRUN_OUTPUT_PROFILE_H
#define STAPRUN_OUTPUT_PROFILE_H

#include <stdio.h>

#include "staprun/output/table.h"
#include "staprun/symbols/language/language.h"

enum profile_kind {
	PROFILE_LABEL, /* a key that is no stack, such as a process's name */
	PROFILE_USER,
	PROFILE_KERNEL,
};

/* What tells two frames of one function apart. */
enum profile_detail {
	PROFILE_LINES,	   /* in an interpreter's, the name is followed by "(file.py:12)" */
	PROFILE_FUNCTIONS, /* or by "(file.py)" */
	PROFILE_SOURCES, /* any frame has the file and the line that are known, besides its name */
};

/* There is one for each name, kind and place. */
struct profile_frame {
	const char *name, *file; /* printable UTF-8 */
	u32 line;
	enum profile_kind kind;
	enum frame_kind language;
	u64 number; /* counted from 0, as they were met */
	s64 own, inclusive;
	u64 last_path; /* so that recursion counts once */
};

struct profile_path {
	struct profile_frame **frames; /* the labels, then outermost first */
	u64 depth;
	s64 weight;
	const struct tl_global *table; /* that it came from */
	u32 label_columns;	       /* the keys that its labels are, but for a root */
};

/* All zeroes is an empty one. */
struct profile {
	struct profile_path *paths;
	u64 path_count;
	struct profile_frame **frames;
	u64 frame_count;
	void *index; /* of the frames, for tsearch() */
	enum profile_detail detail;
	unsigned escapes; /* enum escape_flag: what the form cannot have in a name */
	s64 total;
	bool failed; /* for want of memory */
};

bool table_has_stacks(const struct table *table);

/* Adds the rows whose weight is above 0, under `root` unless that is NULL. */
void profile_add(struct profile *p, const struct table *table, const char *root);
/* Sorts the paths by name, and makes one of those that are the same. */
void profile_sort(struct profile *p);
void profile_clear(struct profile *p);
/* Raises the error if it has failed. */
bool profile_check(const struct profile *p, struct tl_context *c);

/* Whether this is the first path of its table, in a profile that has not been sorted. */
bool profile_starts_table(const struct profile *p, u64 path);
/* That of its longest path. */
u64 profile_depth(const struct profile *p);
/* How many frames two paths start with in common. */
u64 profile_shared_depth(const struct profile_path *a, const struct profile_path *b);

/* These return an errno, or 0. The first sorts the profile, and the second needs it unsorted. */
int flamegraph_write(FILE *file, struct profile *p);
int pprof_write(FILE *file, struct profile *p);

#endif
