/*
 * What scripts may do to the kernel with -g. Sending a signal and logging take locks that a probed
 * place may hold. All of those are held with interrupts off, so a handler that finds them off
 * leaves the job as an errand for the moment when they come on again. Under PREEMPT_RT those locks
 * sleep, and leave interrupts on, so there a thread runs every errand.
 */
#include "kernel/context/lane.h"

#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "abi/primitives.h"
#include "kernel/base/visit.h"

#define ERRAND_COUNT 32
#define ERRAND_TEXT_BYTES 960 /* about what one record of the kernel's log holds */
#define WAIT_LIMIT_US (10 * USEC_PER_SEC)

struct errand {
	struct irq_work work;
	struct task_struct *task; /* to signal; NULL to log */
	int number;		  /* the signal, or the level */
	int length;
	char text[ERRAND_TEXT_BYTES];
};

static struct errand errands[ERRAND_COUNT];
static DECLARE_BITMAP(errands_taken, ERRAND_COUNT);

static bool errand_needed(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) || irqs_disabled() || in_nmi();
}

/* printk() finds the level in the formatted text. */
static void log_line(int level, const char *text, int length)
{
	printk(KERN_SOH "%d%.*s\n", level, length, text);
}

static void errand_run(struct irq_work *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	if (errand->task) {
		send_sig(errand->number, errand->task, 1);
		put_task_struct(errand->task);
	} else {
		log_line(errand->number, errand->text, errand->length);
	}
	clear_bit_unlock(errand - errands, errands_taken);
	module_put(THIS_MODULE);
}

static void errand_leave(struct tl_context *c, struct task_struct *task, int number,
			 struct tl_str text)
{
	struct errand *errand;
	int i = 0;

	while (i < ERRAND_COUNT && test_and_set_bit_lock(i, errands_taken))
		i++;
	if (i == ERRAND_COUNT) {
		tl_raise(c, TL_ERROR_SCRIPT,
			 TL_STR("too many calls of raise() and printk() are waiting to be made"));
		return;
	}
	errand = &errands[i];
	/* The work's flags are the kernel's, which may still be finishing its last run. */
	errand->work.func = errand_run;
	errand->task = task ? get_task_struct(task) : NULL;
	errand->number = number;
	errand->length = text.length;
	memcpy(errand->text, text.bytes, text.length);
	__module_get(THIS_MODULE);
	irq_work_queue(&errand->work);
}

void tl_signal_self(struct tl_context *c, s64 signal)
{
	if (signal < 0 || signal > _NSIG)
		tl_raise(c, TL_ERROR_SCRIPT, TL_STR("a signal's number is from 0 to 64"));
	else if (tl_task()->flags & (PF_KTHREAD | PF_EXITING))
		return;
	else if (errand_needed())
		errand_leave(c, tl_task(), signal, TL_STR(""));
	else if (send_sig(signal, tl_task(), 1))
		tl_raise(c, TL_ERROR_SCRIPT, TL_STR("the signal could not be sent"));
}

void tl_kernel_log(struct tl_context *c, s64 level, struct tl_str message)
{
	if (level < LOGLEVEL_EMERG || level > LOGLEVEL_DEBUG) {
		tl_raise(c, TL_ERROR_SCRIPT, TL_STR("the level of printk() is from 0 to 7"));
		return;
	}
	if (message.length > ERRAND_TEXT_BYTES) {
		message.length = ERRAND_TEXT_BYTES;
		tl_lose(c, TL_LOST_STRING_ENDS, 1);
	}
	if (errand_needed())
		errand_leave(c, NULL, level, message);
	else
		log_line(level, message.bytes, message.length);
}

void tl_busy_wait(struct tl_context *c, s64 microseconds)
{
	if (microseconds > WAIT_LIMIT_US) {
		tl_raise(c, TL_ERROR_SCRIPT,
			 TL_STR("a delay of over 10 seconds would look like a hung CPU"));
		return;
	}
	for (; microseconds > 0; microseconds -= USEC_PER_MSEC)
		udelay(min_t(s64, microseconds, USEC_PER_MSEC));
}

void tl_kernel_panic(struct tl_context *c, struct tl_str message)
{
	panic("%.*s", (int)message.length, message.bytes);
}
