#!/bin/bash
# An address in a module that has gone is never named after the module that took its place.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

release=${KERNELS%% *}
for name in one two; do
	cat > $name.c << END
#include <linux/module.h>

noinline void ${name}_work(void);
noinline void ${name}_work(void) { asm volatile("nop"); }

/* Linux 7.3 cannot make the BTF of a module that has no type of its own. */
struct ${name}_state { int unused; } ${name}_state;

static unsigned long address = (unsigned long)${name}_work;
module_param(address, ulong, 0444);
MODULE_LICENSE("GPL");
END
done
echo 'obj-m := one.o two.o' > Kbuild
modules_make "$release"
# shellcheck disable=SC2016 # the script's variables
builds probe 'probe kernel.trace("sys_enter") {
	if ($id == 8 && $regs->di == -1) @[$regs->dx, symname($regs->si)] = @count() }
	probe procfs("ping").read { $value = "pong" }' -r "$release"
cat > mark.c << 'END'
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) { syscall(8, -1L, strtoul(argv[2], 0, 0), atol(argv[1])); }
END
cc -o mark mark.c || fail "cannot build mark"

cat > check << 'END'
. "$SRCDIR/lib/checks.sh"
"$STAPRUN" -v probe.ko > result 2> log &
awaits grep -qs 'probes are armed' log
insmod one.ko
./mark 1 "$(< /sys/module/one/parameters/address)"
rmmod one
insmod two.ko
./mark 2 "$(< /sys/module/two/parameters/address)"
cat /proc/systemtap/probe/ping
./mark 3 "$(< /sys/module/two/parameters/address)"
kill $!
ends $! 0
rmmod two
END
runs 0 "$GUEST" -r "$release" env SRCDIR="$SRCDIR" STAPRUN="$STAPRUN" bash check
holds result '^   1  (one_work|0x[0-9a-f]+) +1$'
holds result '^   2  (two_work|0x[0-9a-f]+) +1$'
holds result '^   3  two_work +1$'
