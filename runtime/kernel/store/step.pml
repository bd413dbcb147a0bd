/*
 * A model of step.c, of cut.c's part in it and of core/freeze.h, for spin. cut.pml has what happens
 * inside one CPU; here two CPUs meet through locks. Lock 0 covers an array and a setting, which a
 * report uses, and lock 1 something that it does not. Each statement is one access to shared memory.
 *
 * It checks that the cut has a place in a serial order of whole handlers: none is before it that
 * follows, through a lock, one that is after it. A handler sees the step's write exactly if it is
 * after the cut, and the report gets the array as those before the cut left it.
 */
#define CPUS 2
#define HANDLERS 2 /* on each */
#define CUTS 2
#define ROWS 2
#define NO_LOCK 2

byte epoch, announced;
bool attention[CPUS], busy[CPUS];
byte lane_epoch[CPUS], spares[CPUS] = 2, sealed[CPUS];
bool locked[2];
byte setting, frozen, row[ROWS], mark[ROWS], kept[ROWS];

/* Only the checks know these. */
byte lock_epoch[2], made[CUTS + 1];

inline lock(which)
{
	d_step { !locked[which] -> locked[which] = true }
}

/* buffer_seal() */
inline seal(cpu, urgent, done)
{
	d_step {
		done = spares[cpu] > 1 || (urgent && spares[cpu]);
		spares[cpu] = spares[cpu] - done;
		sealed[cpu] = sealed[cpu] + done
	}
}

/* lane_catch_up() */
inline catch_up(cpu, urgent)
{
	seen = epoch;
	if
	:: lane_epoch[cpu] != seen ->
		seal(cpu, urgent, done);
		if
		:: done -> lane_epoch[cpu] = seen
		:: else
		fi
	:: else -> done = true
	fi
}

/* tl_cut_attend() */
inline attend(cpu)
{
	catch_up(cpu, false);
	if
	:: done ->
		attention[cpu] = false;
		if
		:: announced != seen -> attention[cpu] = true
		:: else
		fi
	:: else
	fi
}

/* tl_table_insert() and tl_row_preserve() */
inline row_change(i)
{
	d_step {
		if
		:: mark[i] < frozen -> kept[i] = row[i]; mark[i] = frozen
		:: else
		fi;
		row[i]++;
		made[lane_epoch[_pid]]++;
		assert(setting == lane_epoch[_pid])
	}
}

active [CPUS] proctype handlers()
{
	byte count, which, seen;
	bool done;

	do
	:: count < HANDLERS ->
		d_step { !busy[_pid] -> busy[_pid] = true; count++ }
		if
		:: attention[_pid] -> attend(_pid)
		:: else
		fi;
		select(which : 0 .. NO_LOCK);
		if
		:: which == NO_LOCK -> seal(_pid, false, done); seal(_pid, false, done) /* it fills two buffers */
		:: else ->
			lock(which);
			if
			:: attention[_pid] -> catch_up(_pid, true) /* tl_handler_locked() */
			:: else
			fi;
			d_step {
				assert(lane_epoch[_pid] >= lock_epoch[which]);
				lock_epoch[which] = lane_epoch[_pid]
			}
			if
			:: which == 0 -> row_change(0)
			:: which == 0 -> row_change(1)
			:: else
			fi;
			locked[which] = false
		fi;
		d_step { busy[_pid] = false; which = 0; seen = 0; done = false }
	:: break
	od
}

inline drain(cpu)
{
	d_step { spares[cpu] = spares[cpu] + sealed[cpu]; sealed[cpu] = 0 }
}

/* link_cut(): an interrupt, and then the buffers come back. */
inline lane_cut(cpu)
{
	do
	:: lane_epoch[cpu] == epoch -> drain(cpu); break
	:: else ->
		d_step { !busy[cpu] -> busy[cpu] = true }
		attend(cpu);
		busy[cpu] = false;
		drain(cpu)
	od
}

/* tl_rows_export() */
inline row_export(i)
{
	lock(0);
	d_step { sum = sum + (mark[i] < frozen -> row[i] : kept[i]); mark[i] = frozen }
	locked[0] = false
}

/* step_take(), and then the report */
active proctype reporter()
{
	byte seen, sum, before;
	bool done;

	do
	:: epoch == CUTS -> break
	:: else ->
		announced = epoch + 1;
		attention[0] = true;
		attention[1] = true;
		lock(0);
		epoch = announced;
		d_step { frozen = epoch; setting = epoch }
		locked[0] = false;
		lane_cut(0);
		lane_cut(1);
		row_export(0);
		row_export(1);
		d_step {
			before = before + made[epoch - 1];
			assert(sum == before);
			sum = 0; frozen = 0; seen = 0; done = false
		}
	od
}
