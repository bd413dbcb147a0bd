#!/bin/bash
# A name means what the running program uses, however that was compiled, linked and loaded. Each
# program plants its values, and the script has to find them.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

sources=$SRCDIR/vm/user-names
: > job
: > wanted

# expects PROGRAM [ARGUMENT...], and then the lines that it leads to.
expects() {
	echo "./$*" >> job
	sed "s/^/${1##*/} /" >> wanted
}

# described NAME COMPILER FLAG...
described() {
	local name=dwarf-$1 file
	shift
	for file in first second; do
		runs 0 "$@" -O2 -g -w -c "$sources/$file.cc" -o "$file-$name.o"
	done
	runs 0 "$@" -O2 -g -w {first,second}"-$name.o" -o "$name"
	expects "$name" <<-'END'
		sell 41 11 21 24 51 6 4
		by name 20 22 31 7 12 42 2
		types 5 4
		mark 11 51
		statement 41
		inlined 60
		overload 43
		other 42 12
		mark 12
		open 31 8
		folded 4
	END
}

sections=(-ffunction-sections -fdata-sections '-Wl,--gc-sections')
described gcc g++ -gz "${sections[@]}"
described clang clang++ "${sections[@]}" -fuse-ld=lld -Wl,--icf=all
described g-split4 g++ -gsplit-dwarf -gdwarf-4
described g-split5 g++ -gsplit-dwarf -gdwarf-5
described c-split4 clang++ -gsplit-dwarf -gdwarf-4
described c-split5 clang++ -gsplit-dwarf -gdwarf-5
described g-types4 g++ -fdebug-types-section -gdwarf-4
described c-types5 clang++ -fdebug-types-section -gdwarf-5
described g-lto g++ -flto
described c-lto clang++ -flto -fuse-ld=lld
described dwz g++
runs 0 dwz dwarf-dwz
described dwz-m g++ -no-pie
cp dwarf-dwz-m copy
runs 0 dwz -m "$PWD/common" dwarf-dwz-m copy
runs 0 strip -g --keep-file-symbols dwarf-g-split5 -o bare
expects bare <<< $'mark 11 51\nmark 12'

# linked NAME FIRST COMPILER FLAG...: FIRST is a plugin's variable before the thread has used it.
linked() {
	local name=$1 first=$2 folder=link-$1 second=$2
	shift 2
	mkdir "$folder"
	runs 0 "$@" -O2 -g -shared -fPIC "$sources/library.c" -o "$folder/libshop.so"
	runs 0 "$@" -O2 -g -shared -fPIC "$sources/plugin.c" -o "$folder/plugin.so"
	runs 0 "$@" -O2 -g -pthread "$sources/user.c" -L "$folder" -lshop -Wl,-rpath,"$PWD/$folder" \
		-o "$folder/run-$name"
	# musl never unloads.
	[ "$name" != musl ] || second=81
	expects "$folder/run-$name" "$folder/plugin.so" <<-END
		library 10 20 30 40 100 101 104
		user 10 102 100 3 104
		library 10 20 30 40 200 201 204
		user 10 202 200 3 204
		plugin_set $first
		plugin_get 81
		plugin_set $second
		plugin_get 82
	END
}

none='this thread has no copy of the thread-local variable yet'
linked gcc "$none" gcc
printf 'run-gcc outside %s\n' '103 102' '203 202' >> wanted
linked i386 "$none" gcc -m32 -Wl,--no-as-needed
linked sysv "$none" gcc -fuse-ld=lld -Wl,--hash-style=sysv
linked initial 8 gcc -ftls-model=initial-exec
linked gnu2 8 gcc -mtls-dialect=gnu2
linked musl 8 musl-gcc

for compiler in gcc musl-gcc; do
	runs 0 $compiler -O2 -g -static "$sources/alone.c" -o alone-$compiler
	expects alone-$compiler <<< '3 9'
done

runs 0 gcc -O0 -g -fno-builtin "$sources/chosen.c" -o chosen-slow
runs 0 gcc -O2 -fno-builtin -fno-pie -no-pie "$sources/chosen.c" -o chosen-fast
cat >> job <<'END'
./chosen-slow
GLIBC_TUNABLES=glibc.cpu.hwcaps=Prefer_ERMS,-SSE4_2 ./chosen-fast
END
printf 'calls %s 20\n' own cloned strlen strcspn realpath memcpy >> wanted
printf 'returns %s\n' 'own 20 110' 'strcspn 20 60' >> wanted

runs 0 gcc -O2 -fuse-ld=lld "$sources/guarded.c" -o guarded
runs 0 gcc -O2 -fuse-ld=lld -shared -fPIC "$sources/guarded.c" -o guarded.so
expects guarded /tmp/over '> left' <<< $'sale 1\nsale 2'
echo 'LD_PRELOAD=./guarded.so /bin/true' >> job
printf 'true sale %d\n' 1 2 >> wanted

runs 0 rustc -g "$sources/statics.rs" -o rust
expects rust <<< '11 22'
GO111MODULE=off runs 0 go build -o go "$sources/statics.go"
expects go <<< '6 6'

for release in $KERNELS; do
	SYSTEMTAP_DEBUGINFO_PATH=$PWD runs 0 "$STAP" -r "$release" -p4 -m names "$sources/probe.stp"
	same "the translator's messages" "$(< err)" ""
	runs 0 "$GUEST" -r "$release" sh -c "$STAPRUN -c 'sh job' names.ko && touch /tmp/over &&
		until [ -s left ]; do sleep 0.1; done"
	diff -u <(sort wanted) <(sort out) || fail "on $release: $(< err)"
	same "the messages" "$(< err)" ""
	same "what is left" "$(< left)" "semaphore 0"
done
