/*
 * A report's step: the instant at which the report happens. Under the locks of the globals that it
 * uses, the epoch ends, those globals are frozen, and the report's writes to them are made.
 */
#include "kernel/store/stay.h"
#include "kernel/store/tray.h"

#include <linux/random.h>

#include "abi/strings.h"
#include "core/entry.h"
#include "core/freeze.h"
#include "core/setup.h"
#include "core/sort.h"
#include "kernel/probe/provider.h"

/* A step that walks more than this is going to pause anyway, and then it can allocate. */
#define STEP_LISTED_ROWS 65536

struct workspace {
	void *memory;
	size_t bytes;
	char *value;
};

/* It reads the counts with no lock, so this is only a guess. */
static size_t step_list_bytes(const struct tl_roster *roster)
{
	u64 rows = 0;

	tl_roster_each(use, roster, TL_ROLE_LOCKED | TL_ROLE_LENT)
		if (tl_store_find(use->id)->table)
			rows += data_race(tl_store_count(tl_store_find(use->id)));
	return 3 * min_t(u64, rows, STEP_LISTED_ROWS) * sizeof(struct tl_ranked);
}

static int workspace_create(struct workspace *space, struct tl_roster *roster,
			    const struct tl_step_request *step)
{
	size_t state_bytes = tl_module.uses_state ? ALIGN(tl_state_bytes(), sizeof(u64)) : 0;
	size_t list_bytes = step->walks ? step_list_bytes(roster) : 0;
	size_t fixed_bytes = state_bytes + ALIGN(step->run.bytes, sizeof(u64));

	if (step->run.bytes > tl_limits.string_bytes)
		return -EINVAL;
	if (list_bytes > tl_memory_room())
		list_bytes = 0;
	space->bytes = fixed_bytes + step->scratch_bytes + list_bytes;
	space->memory = tl_memory_borrow(space->bytes, 0);
	if (!space->memory)
		return -ENOMEM;
	space->value = space->memory + state_bytes;
	tl_context_init(&roster->stay.own, space->memory + fixed_bytes, space->bytes - fixed_bytes,
			state_bytes ? space->memory : NULL, get_random_u64());
	if (copy_from_user(space->value, u64_to_user_ptr(step->run.arguments), step->run.bytes))
		return -EFAULT;
	return 0;
}

static void store_freeze(struct tl_context *c, struct tl_store *s)
{
	if (tl_freezes(s->global))
		tl_table_freeze(s);
	else if (!s->table && tl_tray_make_room(c, tl_entry_words(s->global, 0, s->value)))
		tl_tray.used =
			tl_entry_write(tl_tray.words + tl_tray.used, s->global, NULL, 0, s->value) -
			tl_tray.words;
}

static int step_take(struct tl_step_request *step, struct tl_roster *roster,
		     const struct tl_probe *probe, struct tl_str value)
{
	struct tl_context *c;
	int err;

	tl_cut_announce();
	err = tl_stay_begin(&roster->stay);
	if (err)
		return err;
	c = roster->stay.context;
	if (tl_script_has_stopped()) {
		tl_stay_end(&roster->stay);
		return -ECANCELED;
	}
	tl_cut_advance();
	tl_cut_attend(tl_lane_of(c));
	tl_roster_each(use, roster, TL_ROLE_FROZEN)
		store_freeze(c, tl_store_find(use->id));
	if (probe)
		tl_report_run(c, probe, value);
	step->last_note = tl_tray.used;
	tl_note(c, 0, TL_STR(""));
	tl_context_deinit(c);
	tl_stay_end(&roster->stay);
	return tl_tray_answer(&step->run.answer);
}

int tl_step(struct tl_step_request *step)
{
	const struct tl_probe *probe = tl_report_find(step->run.index);
	struct workspace space = {};
	struct tl_roster roster;
	int err = tl_roster_open(&roster, step->uses, step->use_count, TL_ROLE_LOCKED);

	err = err ?: tl_tray_begin();
	if (!err && probe) {
		err = workspace_create(&space, &roster, step);
		tl_pool_refill(0);
	}
	err = err
		      ?: step_take(step, &roster, probe,
				   (struct tl_str){ space.value, step->run.bytes });
	tl_memory_free(space.memory, space.bytes);
	tl_roster_close(&roster);
	return err;
}

int tl_step_thaw(const struct tl_commit *thaw)
{
	struct tl_roster roster;
	int err = tl_roster_open(&roster, thaw->uses, thaw->use_count, 0);

	tl_roster_each(use, &roster, TL_ROLE_LOCKED | TL_ROLE_LENT) {
		if (err)
			break;
		/* Only steps touch what is lent. */
		if (use->roles & TL_ROLE_LENT && tl_store_find(use->id)->table)
			tl_table_detach(tl_store_find(use->id));
		err = tl_store_thaw(tl_store_find(use->id));
	}
	tl_roster_close(&roster);
	return err;
}
