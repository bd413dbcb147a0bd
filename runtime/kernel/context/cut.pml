/*
 * A model of entry.h, handler.c, buffer.c and cut.c, for spin. One CPU runs handlers in a task and
 * in an NMI, and between those two levels the cut's interrupt. staprun drains and cuts from other
 * CPUs. Without locks, which step.pml has, CPUs share only the epoch, so one is enough.
 * Each statement is one access to shared memory, in the order that the code's barriers keep.
 *
 * It checks that no context has two users, that nobody writes a sealed buffer, and that a report
 * sees every update of the handlers that began before its cut, or its loss, and no other.
 */
#define LANES 3
#define SLOTS 2
#define ROOM 3 /* a handler makes two updates, so a buffer can fill in the middle of one */
#define CUTS 2
#define TASK 1
#define IPI 2
#define NMI 3
#define AT(lane, slot) ((lane) * SLOTS + (slot))

byte busy[LANES], active_slot[LANES], lane_epoch[LANES];
bool attention[LANES];
byte fill[LANES * SLOTS], slot_epoch[LANES * SLOTS];
bool sealed[LANES * SLOTS];
byte epoch, announced;
bool in_ipi, in_nmi, ipi_sent;

/* Only the checks know these. `owed` counts by the epoch in which the handler began. */
byte users[LANES], owed[CUTS + 1], queued[CUTS + 1];

inline seal(lane, done)
{
	if
	:: sealed[AT(lane, 1 - active_slot[lane])] -> done = false
	:: else ->
		d_step {
			slot_epoch[AT(lane, active_slot[lane])] = lane_epoch[lane];
			sealed[AT(lane, active_slot[lane])] = true;
			active_slot[lane] = 1 - active_slot[lane];
			done = true
		}
	fi
}

/* tl_cut_attend() */
inline attend(lane)
{
	seen = epoch;
	done = true;
	if
	:: lane_epoch[lane] != seen ->
		if
		:: fill[AT(lane, active_slot[lane])] -> seal(lane, done)
		:: else
		fi;
		if
		:: done -> lane_epoch[lane] = seen
		:: else
		fi
	:: else
	fi;
	if
	:: done ->
		attention[lane] = false;
		if
		:: announced != seen -> attention[lane] = true
		:: else
		fi
	:: else
	fi;
	d_step { seen = 0; done = false }
}

inline claim(lane, level)
{
	d_step { busy[lane] = level; users[lane]++; assert(users[lane] == 1) }
}

inline leave(lane)
{
	d_step { users[lane]--; busy[lane] = 0 }
}

/* tl_fold() and tl_buffer_replace() */
inline update(lane)
{
	if
	:: fill[AT(lane, active_slot[lane])] == ROOM -> seal(lane, done)
	:: else
	fi;
	d_step {
		assert(!sealed[AT(lane, active_slot[lane])]);
		if
		:: fill[AT(lane, active_slot[lane])] < ROOM -> fill[AT(lane, active_slot[lane])]++
		:: else -> owed[began]-- /* a counted loss */
		fi;
		done = false
	}
}

/* tl_enter(), tl_enter_slow() and a handler */
inline handler(level)
{
	if
	:: !busy[0] && !attention[0] -> claim(0, level)
	:: else ->
		do
		:: busy[depth] -> depth++
		:: else -> break
		od;
		claim(depth, level);
		if
		:: attention[depth] -> attend(depth)
		:: else
		fi
	fi;
	d_step { began = lane_epoch[depth]; owed[began] = owed[began] + 2 }
	update(depth);
	update(depth);
	leave(depth);
	d_step { depth = 0; began = 0 }
}

active proctype task() provided (!in_ipi && !in_nmi)
{
	byte depth, began, seen, count;
	bool done;

	do
	:: count < TASK_HANDLERS -> count++; handler(TASK)
	:: break
	od
}

active proctype nmi()
{
	byte depth, began, seen, count;
	bool done;

	do
	:: d_step { count < NMI_HANDLERS -> count++; in_nmi = true } handler(NMI); in_nmi = false
	:: break
	od
}

/* cut_idle_lanes() */
active proctype ipi() provided (!in_nmi)
{
	byte depth, seen;
	bool done;

end:	do
	:: d_step { ipi_sent -> in_ipi = true }
		do
		:: depth == LANES -> break
		:: else ->
			if
			:: !busy[depth] -> claim(depth, IPI); attend(depth); leave(depth)
			:: else
			fi;
			depth++
		od;
		atomic { depth = 0; ipi_sent = false; in_ipi = false }
	od
}

#define DRAIN(at) \
	d_step { sealed[at] -> queued[slot_epoch[at]] = queued[slot_epoch[at]] + fill[at]; \
		 fill[at] = 0; slot_epoch[at] = 0; sealed[at] = false }

active proctype drainer()
{
end:	do
	:: DRAIN(0)
	:: DRAIN(1)
	:: DRAIN(2)
	:: DRAIN(3)
	:: DRAIN(4)
	:: DRAIN(5)
	od
}

#define DRAINED(at) (!sealed[at] || slot_epoch[at] == epoch)

/* tl_cut(), and then a report */
active proctype reporter()
{
	do
	:: epoch == CUTS -> break
	:: else ->
		announced = epoch + 1;
		attention[0] = true;
		attention[1] = true;
		attention[2] = true;
		epoch = announced;
		do
		:: lane_epoch[0] == epoch && lane_epoch[1] == epoch && lane_epoch[2] == epoch -> break
		:: else -> ipi_sent = true; !ipi_sent
		od;
		DRAINED(0) && DRAINED(1) && DRAINED(2) && DRAINED(3) && DRAINED(4) && DRAINED(5);
		assert(queued[epoch - 1] == owed[epoch - 1])
	od
}
