#include "staprun/run/note.h"

#include "abi/strings.h"
#include "core/bytes.h"
#include "staprun/run/events.h"

const struct tl_note *note_take(struct run *run, const struct tl_note *note, s64 *number,
				struct tl_str *string)
{
	struct tl_context *c = &run->context;
	const u64 *at = note ? note->strings : NULL;
	struct tl_str text;

	if (!note) {
		tl_raise(c, TL_ERROR_LIMIT, tl_copy(c, tl_c_string(link_error())));
		return NULL;
	}
	text = tl_unpack_string(&at);
	events_print_own(run, tl_unpack_string(&at));
	text = tl_copy(c, text);
	if (note->error) {
		tl_raise(c, note->error, tl_expand(c, text));
		c->position = note->position;
	}
	if (number && !c->error)
		*number = note->number;
	if (string && !c->error)
		*string = text;
	return (const struct tl_note *)at;
}
