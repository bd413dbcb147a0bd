/* Writing addresses and stacks as text. The flags are of enum tl_symbol_flag. */
#ifndef STAPRUN_SYMBOLS_NAMES_H
#define STAPRUN_SYMBOLS_NAMES_H

#include "abi/symbol.h"
#include "abi/text.h"
#include "staprun/symbols/kernel/kallsyms.h"

/* The form of a stack in which all samples of the same functions are one. */
#define BY_FUNCTION (TL_SYMBOL_NAME | TL_SYMBOL_MODULE)

/* Where an address is in its stack. All but the first are return addresses. */
enum position {
	POSITION_ALONE,
	POSITION_FIRST,
	POSITION_CALLER,
};

/* Of the addresses in tokens. */
extern enum age token_age;

void kernel_address_put(struct tl_text *t, u64 address, enum age age, u8 flags,
			enum position position);
/* Without a space, it is a number from a script. */
void user_address_put(struct tl_text *t, const struct tl_space *space, u64 address, u8 flags,
		      enum position position);
/* For an address that is not code. abi/symbol.h explains the anchor, which may be NULL. */
void user_data_put(struct tl_text *t, const struct tl_space *space, u64 address, const u64 *anchor,
		   u8 flags);
void snapshot_put(struct tl_text *t, const struct tl_snapshot_token *token);
/* Names a list of addresses in hexadecimal, and copies any other text. */
void address_list_put(struct tl_text *t, struct tl_str list, u8 flags, bool user);
/* Whether any text so far has had a label in it, which a script may keep and have named. */
bool labels_were_written(void);

#endif
