/* Finding the kernel's symbols without kallsyms_lookup_name(), which modules may not call. */
#include "kernel/arch.h"

#include <linux/kallsyms.h>
#include <linux/sched/task_stack.h>

#include "abi/primitives.h"
#include "abi/target.h"
#include "kernel/base/visit.h"

/* What was found for each of the script's variables: an address, or an index in a module's table.
 */
static u64 symbol_slots[TL_SYMBOL_SLOTS];

static struct tl_str str_of(const char *text)
{
	return (struct tl_str){ text, strlen(text) };
}

static bool name_is(const char *text, struct tl_str name)
{
	return !strncmp(text, name.bytes, name.length) && !text[name.length];
}

/* A kernel that was rebuilt under the same release has something else at that distance. */
static u64 kernel_symbol_find(struct tl_str name, s64 locator)
{
	u64 address = (u64)&TL_SYMBOL_ANCHOR + locator;
	char text[KSYM_SYMBOL_LEN], *rest = text;

	sprint_symbol(text, address);
	strsep(&rest, "+");
	if (!rest || !str_has_prefix(rest, "0x0/"))
		return 0;
	/* Of several names for one address the kernel tells one, and `name` lists them all. */
	while (name.length) {
		const char *space = memchr(name.bytes, ' ', name.length);
		u64 length = space ? space - name.bytes : name.length;

		if (name_is(text, (struct tl_str){ name.bytes, length }))
			return address;
		name.bytes += length + !!space;
		name.length -= length + !!space;
	}
	return 0;
}

/* The caller is in an RCU read section. */
static const struct mod_kallsyms *module_symbols(struct tl_str name)
{
	struct module *module;

	list_for_each_entry_rcu(module, &THIS_MODULE->list, list) {
		/* The list's head is in the ring too, and is no module. */
		if (!tl_is_module_address((u64)module))
			continue;
		if ((module->state == MODULE_STATE_LIVE || module->state == MODULE_STATE_COMING) &&
		    name_is(module->name, name))
			return rcu_dereference_raw(module->kallsyms);
	}
	return NULL;
}

bool tl_module_is_loaded(const char *name)
{
	bool loaded;

	rcu_read_lock();
	loaded = module_symbols(str_of(name));
	rcu_read_unlock();
	return loaded;
}

static bool entry_is(const struct mod_kallsyms *table, u64 index, struct tl_str name)
{
	return index < table->num_symtab && table->symtab[index].st_shndx != SHN_UNDEF &&
	       name_is(table->strtab + table->symtab[index].st_name, name);
}

/* A module may be replaced at any time, so *hint, where the symbol was before, is only a guess. */
static u64 module_symbol_find(struct tl_str module, struct tl_str name, s64 rank, u64 *hint)
{
	const struct mod_kallsyms *table;
	u64 index = READ_ONCE(*hint), address = 0;

	rcu_read_lock();
	table = module_symbols(module);
	if (table && !entry_is(table, index, name))
		for (index = 0; index < table->num_symtab; index++)
			if (entry_is(table, index, name) && --rank <= 0)
				break;
	if (table && index < table->num_symtab) {
		address = table->symtab[index].st_value;
		WRITE_ONCE(*hint, index);
	}
	rcu_read_unlock();
	return address;
}

u64 tl_symbol_find(const char *module, const char *name, s64 locator)
{
	u64 hint = 0;

	return *module ? module_symbol_find(str_of(module), str_of(name), locator, &hint)
		       : kernel_symbol_find(str_of(name), locator);
}

s64 tl_symbol_address(struct tl_context *c, s64 slot, struct tl_str module, struct tl_str name,
		      s64 locator)
{
	u64 *known = &symbol_slots[(u64)slot % TL_SYMBOL_SLOTS], address;

	if (module.length) {
		address = module_symbol_find(module, name, locator, known);
		if (!address)
			tl_raise(c, TL_ERROR_SCRIPT,
				 TL_STR("this variable's module is not loaded"));
		return address;
	}
	address = READ_ONCE(*known);
	if (likely(address))
		return address;
	address = kernel_symbol_find(name, locator);
	WRITE_ONCE(*known, address);
	if (!address)
		tl_raise(
			c, TL_ERROR_SCRIPT,
			TL_STR("this variable has moved; build the script for the running kernel"));
	return address;
}

s64 tl_cpu_offset(struct tl_context *c)
{
	return per_cpu_offset(raw_smp_processor_id());
}

s64 tl_ptregs(struct tl_context *c)
{
	return (s64)(c->regs ?: tl_task_regs());
}

s64 tl_this_module(struct tl_context *c)
{
	return (s64)THIS_MODULE;
}
