#!/bin/bash
# A process is traced and named though its main thread has exited, and its files are deleted or in
# a mount namespace of its own.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
trap 'kill $(jobs -p) 2> /dev/null' EXIT

cat > shop.c << 'END'
int stock = 7;
int sell(void) { return stock; }
END
cat > host.c << 'END'
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
static pthread_t first;
int served;
__attribute__((noipa)) void serve(int (*sell)(void)) { served += sell(); }
static void *worker(void *library)
{
	pthread_join(first, NULL);
	while (access("/run/go-ahead", F_OK))
		usleep(20000);
	serve(dlsym(library, "sell"));
	return NULL;
}
int main(int argc, char **argv)
{
	first = pthread_self();
	pthread_create(&(pthread_t){ 0 }, NULL, worker, dlopen(argv[1], RTLD_NOW));
	pthread_exit(NULL);
}
END
# The library asks for an address, so that it has the same one here and in the guest.
gcc -g -O2 -shared -fPIC -Wl,-Ttext-segment=0x200000000 shop.c -o libshop.so.1 || fail 'cannot compile'
gcc -g -O2 host.c -o host || fail 'cannot compile'
# shellcheck disable=SC2016
report='{ printf("%d %d %d\n", $stock, proc_mem_size(pid()) > 0, task_exe_file(pid2task(pid())) != 0)
	print_ubacktrace_brief(); exit() } probe begin { system("touch /run/go-ahead") }'

mkdir gone && cp host libshop.so.1 gone
gone/host gone/libshop.so.1 &
target=$!
awaits grep -q '^State:.Z' /proc/$target/status
# Only root may open a deleted library.
rm gone/host
folder=gone
if [ "$(id -u)" = 0 ]; then
	rm -r gone
	folder=/run/gone
fi
cat > job << END
exec 2>&1
echo 4194304 > /proc/sys/kernel/pid_max
mkdir /run/gone && cp host libshop.so.1 /run/gone
echo $((target - 1)) > /proc/sys/kernel/ns_last_pid
/run/gone/host $folder/libshop.so.1 &
until grep -q '^State:.Z' /proc/$target/status; do sleep 0.05; done
rm -r /run/gone
"$STAPRUN" -x $target deleted.ko
wait

rm /run/go-ahead
unshare --mount sh -c 'mount -t tmpfs none inside && cp host libshop.so.1 inside &&
	exec inside/host inside/libshop.so.1' &
until grep -q '^State:.Z' /proc/\$!/status; do sleep 0.05; done
"$STAPRUN" -x \$! contained.ko
wait

rm /run/go-ahead
./host ./libshop.so.1 &
until grep -q '^State:.Z' /proc/\$!/status; do sleep 0.05; done
"$STAPRUN" anywhere.ko
wait

rm /run/go-ahead
"$STAPRUN" -c './host ./libshop.so.1' anywhere.ko
END
mkdir inside
for release in $KERNELS; do
	builds deleted "probe process(\"libshop\").function(\"sell\") $report
		probe process($target).function(\"serve\") { println(\$served) }" -r "$release" -x $target
	builds anywhere "probe process(\"./libshop.so.1\").function(\"sell\") $report" -r "$release"
	cp libshop.so.1 inside
	builds contained "probe process(\"inside/libshop.so.1\").function(\"sell\") $report" -r "$release"
	rm inside/libshop.so.1
	runs 0 "$GUEST" -r "$release" bash job
	same "on $release" "$(sed 's/+0x.*//' out | grep -v 'libc\|start_thread\|clone' | xargs)" \
		"0$(printf ' 7 1 1 sell serve worker%.0s' 1 2 3 4)"
done
