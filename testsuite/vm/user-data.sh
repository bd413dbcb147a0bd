#!/bin/bash
# Variables are named however their file was linked, and no other memory is. nm is the oracle.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > data.c << 'END'
#include <unistd.h>
const int constant[4] = { 1 };
int counter[2] = { 1 };
static char lock[40], tail[1 << 20];
void show(void *address) { write(-77, address, 0); }
void show_all(void)
{
	show((void *)&constant[1]);
	show(&counter[1]);
	show(lock + 4);
	show(tail + sizeof(tail) - 1);
}
END
cat > main.c << 'END'
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
void show(void *address), show_all(void);
int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_NOW);
	long gone = (long)dlsym(library, "counter");

	show_all();
	((void (*)(void))dlsym(library, "show_all"))();
	show(&argc);
	show(malloc(1));
	show(malloc(1 << 20));
	dlclose(library);
	mmap((void *)(gone & -4096), 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	show((void *)gone);
	return 0;
}
END
echo 'echo 2 > /proc/sys/kernel/randomize_va_space' > job
builds=('' '-no-pie -Wl,-z,noseparate-code' -fuse-ld=lld -m32)
for i in "${!builds[@]}"; do
	# shellcheck disable=SC2086
	gcc ${builds[i]} main.c data.c -o "main$i" || fail "cannot compile"
	# shellcheck disable=SC2086
	gcc ${builds[i]#-no-pie} -shared -fPIC data.c -o "lib$i.so" || fail "cannot compile"
	echo "./main$i ./lib$i.so" >> job
	for file in "main$i" "lib$i.so"; do
		for place in constant+0x4 counter+0x4 lock+0x4 tail+0xfffff; do
			size=$(nm -S "$file" | awk -v name="${place%+*}" '$4 == name { print $2 }')
			printf '%s %s/%#x [%s]\n' "${place%+*}" $place "0x$size" "$(pwd -P)/$file"
		done
	done
	printf 'number number\n%.0s' 1 2 3 4
done > wanted
printf 'counted tail 8\nreported tail\n' >> wanted

cat > probe.stp << 'END'
global counts, address, seen
probe syscall.write {
	if (fd != -77)
		next
	at = buf_uaddr
	println(usymname(at), " ", usymdata(at))
	counts[usymname(at)]++
	if (++seen == 8)
		address = at
}
probe end {
	printf("counted tail %d\nreported %s\n", counts["tail"], usymname(address))
}
END
for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" --vm -c 'sh job' probe.stp
	sed -E 's/^(0x[0-9a-f]+) \1$/number number/' out | diff -u wanted - || fail "on $release: $(< err)"
done
