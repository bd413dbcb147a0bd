#include "staprun/base/loss.h"

#include "staprun/base/message.h"

void loss_tell(const struct loss *loss)
{
	message_note("lost %llu %s (%s%s%s): %s%s", loss->count, loss->what, loss->cause,
		     loss->place ? ", last near " : "", loss->place ?: "",
		     loss->cut_short ? "the handlers were cut short, and what they had done stays; "
				     : "",
		     loss->remedy);
}
