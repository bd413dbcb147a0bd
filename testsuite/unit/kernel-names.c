/* staprun names the kernel's symbols and stacks in each style. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/strings.h"
#include "abi/symbol.h"
#include "core/token.h"
#include "staprun/symbols/kernel/kallsyms.h"
#include "user/context.h"

#define FULL (TL_SYMBOL_NAME | TL_SYMBOL_OFFSET | TL_SYMBOL_SIZE | TL_SYMBOL_MODULE)

static const char list[] = "0000000000000100 A per_cpu_thing\n"
			   "0000000081000000 T first\n"
			   "0000000081000000 T alias\n"
			   "00000000c0000000 t probe\t[driver]\n"
			   "0000000081000040 t second\n"
			   "0000000081000100 T _etext\n"
			   "00000000c0000020 t last\t[driver]\n"
			   "00000000c0010000 t neighbour\t[other]\n";

static const struct example {
	u8 kind, flags;
	u64 addresses[2];
	const char *text;
} examples[] = {
	{ TL_TOKEN_KERNEL_SYMBOL, TL_SYMBOL_NAME, { 0x81000000 }, "first" },
	{ TL_TOKEN_KERNEL_SYMBOL, FULL, { 0x81000041 }, "second+0x1/0xc0 [kernel]" },
	{ TL_TOKEN_KERNEL_SYMBOL, TL_SYMBOL_MODULE, { 0xc0000024 }, "driver" },
	{ TL_TOKEN_KERNEL_SYMBOL, TL_SYMBOL_NAME, { 0xc0001004 }, "last" },
	{ TL_TOKEN_KERNEL_SYMBOL, FULL, { 0xc0000024 }, "last+0x4 [driver]" },
	{ TL_TOKEN_KERNEL_SYMBOL, FULL, { 0xc0008000 }, "0xc0008000" },
	{ TL_TOKEN_KERNEL_SYMBOL, FULL, { 0x100 }, "0x100" },
	{ TL_TOKEN_KERNEL_SYMBOL, FULL, { 0x90000000 }, "0x90000000" },
	{ TL_TOKEN_KERNEL_STACK, 0, { 0x81000040, 0xc0000004 }, "0x81000040 0xc0000004" },
	{ TL_TOKEN_KERNEL_STACK, TL_SYMBOL_NAME, { 0x81000040, 0x81000040 }, "second\nfirst\n" },
	{ TL_TOKEN_KERNEL_STACK,
	  FULL | TL_SYMBOL_ADDRESS,
	  { 0xc0000004 },
	  " 0xc0000004 : probe+0x4/0x20 [driver]\n" },
};

static struct tl_str example_expand(struct tl_context *c, const struct example *e)
{
	size_t bytes = (e->addresses[1] ? 2 : 1) * sizeof(u64);
	struct tl_text t;
	char *payload;

	tl_text_begin(c, &t);
	payload = tl_put_token(&t, e->kind, 1 + bytes);
	payload[0] = (char)e->flags;
	memcpy(payload + 1, e->addresses, bytes);
	return tl_expand(c, tl_text_finish(&t));
}

static bool example_check(struct tl_context *c, const struct example *e)
{
	struct tl_str named = example_expand(c, e);

	if (tl_equal(named, (struct tl_str){ e->text, strlen(e->text) }))
		return true;
	fprintf(stderr, "got '%.*s', wanted '%s'\n", (int)named.length, named.bytes, e->text);
	return false;
}

static bool example_is_unknown(struct tl_context company, const struct example *e)
{
	example_expand(&company, e);
	return company.error == TL_ERROR_RETRY;
}

/* A drain thread has a name once the main thread has had it, and only while that must hold. */
static bool sharing_check(struct tl_context *c)
{
	const struct example *of_kernel = &examples[1], *of_module = &examples[2];
	struct tl_context company = *c;
	bool ok;

	company.in_company = true;
	ok = example_is_unknown(company, of_kernel) && example_check(c, of_kernel) &&
	     example_check(&company, of_kernel) && example_check(c, of_module) &&
	     example_is_unknown(company, of_module);
	kallsyms_load("kallsyms");
	return ok && example_is_unknown(company, of_kernel);
}

int main(void)
{
	static const struct tl_script script = { .limits.string_bytes = 4096 };
	static struct tl_context context;
	FILE *file = fopen("kallsyms", "w");
	bool ok = true;

	if (!file)
		return EXIT_FAILURE;
	fputs(list, file);
	if (fclose(file) || context_create(&context, &script))
		return EXIT_FAILURE;
	kallsyms_load("kallsyms");
	for (size_t i = 0; i < sizeof(examples) / sizeof(*examples); i++)
		ok &= example_check(&context, &examples[i]);
	return ok && sharing_check(&context) ? EXIT_SUCCESS : EXIT_FAILURE;
}
