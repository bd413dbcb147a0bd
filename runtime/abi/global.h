/* What a script's global is. The translator writes one description, and both halves follow it. */
#ifndef TL_ABI_GLOBAL_H
#define TL_ABI_GLOBAL_H

#include "abi/base.h"

#define TL_MAX_KEYS 9
/* The name of a key or a value starts with a letter. */
#define TL_MAX_HEADING 64
#define TL_HEADING_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum tl_type {
	TL_LONG,
	TL_STRING,
	TL_STAT,
};

enum tl_place {
	TL_LOCAL,    /* in staprun */
	TL_FLUSHED,  /* in staprun; kernel handlers fold into per-CPU partials */
	TL_CONSTANT, /* from here on resident: in the kernel, with a copy in staprun for reports */
	TL_STRIPED,
	TL_SHARED,
};

enum tl_extractor {
	TL_COUNT,
	TL_SUM,
	TL_MIN,
	TL_MAX,
	TL_AVG,
	TL_VARIANCE,
	TL_PERCENTILE,
};

/* What an @name is assigned, which decides how it is sorted and shown. */
enum tl_aggregate {
	TL_AGGREGATE_NONE,
	TL_AGGREGATE_COUNT,
	TL_AGGREGATE_SUM,
	TL_AGGREGATE_MIN,
	TL_AGGREGATE_MAX,
	TL_AGGREGATE_STAT,	/* has every extractor, and histograms[0] is logarithmic */
	TL_AGGREGATE_HISTOGRAM, /* shown as histograms[0] */
};

enum tl_histogram_kind {
	TL_HISTOGRAM_LOG,
	TL_HISTOGRAM_LINEAR,
	TL_HISTOGRAM_PERCENTILE,
};

struct tl_histogram {
	enum tl_histogram_kind kind;
	s64 low, high, step; /* linear only */
};

/*
 * A tally is a count of updates, followed by those of these fields that the script needs, in this
 * order. A statistic is a tally, and so is the value in any partial.
 */
enum tl_tally_field {
	TL_TALLY_SUM = 1 << 0,
	TL_TALLY_SUM_HIGH = 1 << 1, /* widens the sum to 128 bits */
	TL_TALLY_MIN = 1 << 2,
	TL_TALLY_MAX = 1 << 3,
	TL_TALLY_STAMP = 1 << 4,   /* when the last plain store was made */
	TL_TALLY_STORED = 1 << 5,  /* the number that it stored */
	TL_TALLY_SQUARES = 1 << 6, /* three words, the least significant first */
	TL_TALLY_TURN = 1 << 7, /* tells the order of one handler's stores, which share a stamp */
};

/* The index in a tally of `field`, which is one of `fields`. */
#define TL_TALLY_AT(fields, field) (1 + TL_BITS_SET((fields) & ((field)-1)))
#define TL_TALLY_WORDS(fields) (1 + TL_BITS_SET(fields) + ((fields)&TL_TALLY_SQUARES ? 2 : 0))
#define TL_BITS_SET(x)                                                                 \
	(((x)&1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3 & 1) + ((x) >> 4 & 1) + \
	 ((x) >> 5 & 1) + ((x) >> 6 & 1) + ((x) >> 7 & 1))

enum tl_global_flag {
	TL_GLOBAL_WRAPS = 1 << 0,
	TL_GLOBAL_BY_KEY = 1 << 1,    /* unsorted walks and ties go by key, not by insertion */
	TL_GLOBAL_DISPLAYED = 1 << 2, /* printed at exit */
	TL_GLOBAL_SETTABLE = 1 << 3,  /* by name=value on the command line */
	TL_GLOBAL_TOKENS = 1 << 4,    /* its strings may hold tokens when they leave the kernel */
	TL_GLOBAL_FREEZES = 1 << 5,  /* an array that is copied as it was at a cut: core/freeze.h */
	TL_GLOBAL_OUTLASTS = 1 << 6, /* events write it in the kernel, and the run's end uses it */
	TL_GLOBAL_RISES = 1 << 7,    /* a @sum that is never given a negative value */
};

/* In the column masks, bit N is key N, and this is the value. */
#define TL_VALUE_COLUMN (1u << TL_MAX_KEYS)

/*
 * A key is a run of words: one for a number, and for a string its length and then its bytes,
 * padded with zeroes to a whole word.
 */
struct tl_global {
	const char *name;
	u16 id;	      /* its index in the script's list, and the tag of its partials */
	u8 type;      /* enum tl_type */
	u8 place;     /* enum tl_place */
	u8 aggregate; /* enum tl_aggregate */
	u8 flags;     /* enum tl_global_flag */
	u8 fields;    /* enum tl_tally_field */
	u8 key_count;
	u8 stripe; /* the key, always a number, that picks a striped array's shard */
	u8 histogram_count;
	u16 string_columns; /* the keys that are strings */
	u16 name_columns;   /* the strings that partials carry as a struct tl_name */
	u64 size;	    /* the declared limit on rows, or 0 */
	const struct tl_histogram *histograms;
	s64 initial_number;
	const char *initial_string; /* or NULL */

	/* Only in staprun. */
	const char *headings; /* a name and a comma for each key, then the value's; any may be "" */
	s64 last_rows;	      /* the most that the run's end prints, of what a timer has yet to */
};

/*
 * A partial is what one CPU folded into one row of a flushed global. This header is followed by a
 * tally, the key, and then whatever else tells partials apart: a word for each histogram, holding
 * the bucket that all of the samples fell in, or the string that a plain store stored.
 * A flushed number grows by the tally's sum if it has one, and otherwise by its count.
 * A partial whose count is 0 says nothing. One row may have any number of partials.
 */
struct tl_partial {
	u16 tag;
	u16 words; /* its whole length, this header included */
	u32 chain; /* of no use outside the buffer that it was folded in */
	u64 tally[];
};

enum {
	TL_UNSORTED = 0,
	TL_BY_VALUE = -1
};

/* How a foreach sorts. */
struct tl_order {
	s8 column; /* a key, counted from 1, or one of the above */
	bool descending;
	u8 extractor; /* for the value of a statistic */
};

#endif
