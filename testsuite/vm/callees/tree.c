// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls of every kind, each with an argument that tells it from the rest. */
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/sched.h>

#define APART static __attribute__((__noipa__))

static int sum;

APART int tree_leaf(int n)
{
	WRITE_ONCE(sum, sum + n);
	return -n;
}

APART int tree_middle(int n)
{
	return tree_leaf(n + 1) + 100;
}

APART int tree_pointed(int n)
{
	return tree_middle(n + 1) + 100;
}

static int (*volatile pointer)(int) = tree_pointed;

APART int tree_jumped(int n)
{
	return tree_leaf(n + 1) + 100;
}

/* It leaves the register for results as its caller had it. */
APART void tree_void(int n)
{
	WRITE_ONCE(sum, n);
}

APART void tree_interrupt(struct irq_work *work)
{
	WRITE_ONCE(sum, tree_leaf(900));
}

static struct irq_work interrupt = IRQ_WORK_INIT_HARD(tree_interrupt);

APART int tree_top(int n)
{
	tree_void(tree_leaf(10));
	tree_middle(20);
	pointer(30);
	irq_work_queue(&interrupt);
	irq_work_sync(&interrupt);
	schedule_timeout_uninterruptible(1);
	return tree_jumped(40);
}

APART int tree_nested(int n)
{
	if (n > 50)
		tree_nested(n - 1);
	return tree_leaf(n + 20) + 100;
}

static int tree_run(const char *text, const struct kernel_param *parameter)
{
	tree_leaf(800);
	pointer(810);
	tree_top(0);
	tree_nested(51);
	tree_jumped(820);
	return 0;
}

module_param_call(run, tree_run, NULL, NULL, 0200);
MODULE_DESCRIPTION("A tree of calls for a test");
MODULE_LICENSE("GPL");
