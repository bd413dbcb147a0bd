#!/bin/bash
# A library's name leads to the file that the loader takes, or that the target has.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
trap 'kill $(jobs -p) 2> /dev/null' EXIT
here=$(pwd -P)

# finds NAME FILES FLAG...
finds() {
	runs 0 "$STAP" "${@:3}" -l "process(\"$1\").function(\"${function:-sell}\").call"
	same "the files of $1" "$(cut -d'"' -f2 out | sort -u | xargs)" "$2"
}

echo 'int stock = 7; int sell(void) { return stock; }' > shop.c
cat > host.c << 'END'
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
static void *idle(void *unused) { for (;;) pause(); }
int main(int argc, char **argv)
{
	pthread_create(&(pthread_t){ 0 }, NULL, idle, dlopen(argv[1], RTLD_NOW));
	pthread_exit(NULL);
}
END
mkdir -p narrow foreign first second hidden root/{etc,opt/{32,64}}
{
	gcc -g -shared -fPIC -Wl,-soname,libshop.so.3 shop.c -o first/libshop.so.3.1 &&
		gcc -m32 -shared -fPIC -Wl,-soname,libshop.so.3 shop.c -o narrow/libshop.so.3 &&
		gcc host.c -o host && musl-gcc host.c -o host-musl
} || fail 'cannot compile'
ln -s libshop.so.3.1 first/libshop.so.3
for copy in {foreign,second,root/opt/64}/libshop.so.3 hidden/shop-3.1.so second/libshopping.so.1; do
	cp first/libshop.so.3.1 "$copy"
done
printf '\267' | dd of=foreign/libshop.so.3 bs=1 seek=18 conv=notrunc status=none
echo 'INPUT(libshop.so.3)' > first/libshop.so

for name in libshop libshop.so libshop.so.3; do
	LD_LIBRARY_PATH=$here/narrow:$here/foreign:$here/first:$here/second \
		finds $name "$here/first/libshop.so.3.1"
done
LD_LIBRARY_PATH=$here/second finds libshop "$here/second/libshop.so.3"
runs 1 "$STAP" -p2 -e 'probe process("libshop").begin {}'
holds err 'no libshop in .PATH or among the libraries'
function=SSL_new finds libssl \
	"$(realpath "$(ldd "$(command -v openssl)" | awk '/libssl/ { print $3 }')")"
function=malloc finds libc "$(realpath /lib/ld-musl-x86_64.so.1)" -c ./host-musl

# Only the cache of that root knows these folders. To write one for a root takes privilege.
cp narrow/libshop.so.3 root/opt/32
printf '/opt/32\n/opt/64\n' > root/etc/ld.so.conf
if /sbin/ldconfig -r root 2> /dev/null; then
	finds libshop /opt/64/libshop.so.3 --sysroot "$here/root"
fi

./host "$here/hidden/shop-3.1.so" &
awaits grep -q '^State:.Z' /proc/$!/status
LD_LIBRARY_PATH=$here/first finds libshop "$here/hidden/shop-3.1.so" -x $!
finds 'shop-*' "$here/hidden/shop-3.1.so" -x $!
runs 0 "$STAP" -x $! -l 'process.function("idle")'
holds out "$here/host"
runs 0 "$STAP" -l "process($!).library(\"libshop\").function(\"sell\")"
holds out "$here/hidden/shop-3.1.so"
