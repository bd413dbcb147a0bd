/* The layout of a saved file, which doc/saved-format.md describes for other readers. */
#ifndef STAPRUN_SAVE_FORMAT_H
#define STAPRUN_SAVE_FORMAT_H

#include <stddef.h>
#include <zlib.h>

#include "abi/base.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "saved words are little-endian");

#define SAVED_MAGIC "\211Tapline"
#define SAVED_VERSION 1
#define SAVED_MOST_WORDS (1 << 24)

struct saved_header {
	char magic[8];
	u64 version;
};

enum saved_kind {
	SAVED_RUN = 1,
	SAVED_TABLE,
	SAVED_ROWS,
	SAVED_LOSS,
	SAVED_END,
	SAVED_FRAMES,
};

/* The payload's numbers and strings are packed as those of a key are. */
struct saved_record {
	u32 checksum; /* of all that follows it in the record */
	u16 kind;
	u16 table; /* counted from 0, in the order of the SAVED_TABLE records */
	u64 words;
	u64 payload[];
};

enum saved_table_flag {
	SAVED_SYMBOLS = 1 << 0, /* events put symbols or stacks in its strings */
	SAVED_LOCAL = 1 << 1,	/* only reports wrote to it */
};

enum saved_loss_flag {
	SAVED_CUT_SHORT = 1 << 0,
};

static inline u32 saved_checksum(const struct saved_record *record)
{
	const size_t skipped = offsetof(struct saved_record, kind);

	return crc32_z(0, (const u8 *)record + skipped,
		       sizeof(*record) - skipped + record->words * sizeof(u64));
}

#endif
