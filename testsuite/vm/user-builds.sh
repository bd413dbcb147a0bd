#!/bin/bash
# One program gives the same answers however it was built, and a module's markers work as its do.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > shop.c <<'END'
#include <stapmark.h>

struct item {
	const char *name;
	short count;
};
static volatile long long stock = -40;

__attribute__((noinline)) long long sell(struct item *item, int price, long long tax)
{
	STAP_MARK_SN(sold, item->name, -price);
	stock -= item->count;
	return item->count * price + tax;
}

int main(int argc, char **argv)
{
	return !sell(&(struct item){ "tea", 3 }, 6 + argc, 1LL << 40);
}
END
builds=('gcc -O0 -gdwarf-4' 'gcc -O2 -gdwarf-5 -no-pie' 'gcc -O2 -g -m32' 'clang -O0 -gdwarf-5'
	'clang -O2 -gdwarf-4' 'clang -O2 -gdwarf-5' 'clang -O0 -g -m32' 'gcc -O2 -g -Wl,--build-id=none')
for i in "${!builds[@]}"; do
	${builds[i]} -I"$SRCDIR/../include" shop.c -o "built$i" || fail "cannot build: ${builds[i]}"
done
objcopy --only-keep-debug built1 apart.debug
objcopy --strip-all --add-gnu-debuglink=apart.debug built1
gcc -O2 -m32 -I"$SRCDIR/../include" shop.c -o bare || fail "cannot build without DWARF"

cat > marked.c <<'END'
#include <linux/module.h>
#include <stapmark.h>

static int number_set(const char *text, const struct kernel_param *parameter)
{
	STAP_MARK_NSN(changed, -7, text, strlen(text));
	return 0;
}
module_param_call(number, number_set, NULL, NULL, 0200);
/* Some kernels cannot probe inside a module's last function: see doc/probes.md. */
static void __exit marked_exit(void)
{
}
module_exit(marked_exit);
MODULE_DESCRIPTION("A module with a marker");
MODULE_LICENSE("GPL");
END
printf 'obj-m := marked.o\nccflags-y := -I%s\n' "$SRCDIR/../include" > Kbuild

cat > probe.stp <<'END'
probe process("./built*").function("sell") {
	printf("%s %d %d %d ", user_string($item->name), $price, $tax >> 40, $stock)
}
probe process("./built*").mark("sold") { printf("%s %d ", $arg1, $arg2) }
probe process("./built*").function("sell").return {
	printf("%d ", returnval() - $tax)
	printf("%d %d %d\n", $return - $tax, @cast($item, "item")->count, @var("stock"))
}
probe process("./bare").function("sell") { printf("%d %d ", int_arg(2), longlong_arg(3) >> 40) }
probe process("./bare").plt("__libc_start_main") { print("start ") }
probe process("./bare").function("sell").return { println($return) }
probe module("./marked.ko").mark("changed") { println($$name, " ", $arg1, " ", $arg2, " ", $arg3) }
END
cat > job <<'END'
for program in ./built* ./bare; do $program; done
insmod marked.ko && printf abc > /sys/module/marked/parameters/number && rmmod marked
END
{
	printf 'tea 7 1 -40 tea -7 21 21 3 -43\n%.0s' "${builds[@]}"
	printf 'start 7 1 21\nchanged -7 abc 3\n'
} > wanted

for release in $KERNELS; do
	modules_make "$release"
	runs 0 "$STAP" -r "$release" --vm -c 'sh job' probe.stp
	diff -u wanted out || fail "on $release: $(< err)"
	same "the messages" "$(grep -v "emulated guest" err)" ""
done
