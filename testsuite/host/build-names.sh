#!/bin/bash
# What a module is called, what it holds, and which kernel it is for.
# shellcheck source=testsuite/host/build-lib.bash
. "$SRCDIR/host/build-lib.bash"

strings_of() {
	readelf -p "$1" "$2" | sed -n 's/^ *\[ *[0-9a-f]*\]  //p'
}

[[ $("$STAP" -p4 -e "$report") =~ /stap_[0-9a-f]+\.ko$ ]] || fail "the default name is wrong"
"$STAP" -p4 -m plain.ko -e "$report"
[ "$("$STAPRUN" plain.ko)" = hello ] || fail "the named module does not run"

longest=$(printf 'n%.0s' {1..55})
for name in '' 'a b' ../up 'a;b' "${longest}n"; do
	refused 'cannot name a module' "$STAP" -p4 -m "$name" -e "$report"
done

kept=$("$STAP" -k -r "${KERNELS%% *}" -p4 -e "$event" 2>&1 | sed -n 's/.*keeping temporary files in //p')
# The runtime's is among them, if that had to be compiled first.
grep -q tl_module "${kept##*$'\n'}/kernel.c" || fail "-k did not keep the generated code"
xargs -d '\n' rm -r <<< "$kept"

for release in $KERNELS; do
	for name in short "$longest"; do
		"$STAP" -r "$(cut -d. -f1,2 <<< "$release")" -p4 -m "$name" -e "$event"
		strings_of .modinfo "$name.ko" > info
		grep -qx "name=$name" info || fail "$release: .modinfo has another name"
		grep -qx 'license=GPL.*' info || fail "$release: the licence was lost"
		grep -qF "vermagic=$(cut -d. -f1,2 <<< "$release")." info || fail "the wrong kernel"
		[ "$(strings_of .gnu.linkonce.this_module "$name.ko")" = "$name" ] ||
			fail "$release: struct module has another name"
	done
	readelf -SW short.ko > sections
	! grep -E '\.debug_|\.BTF|__mcount_loc' sections || fail "$release: needless sections"
	# The last three columns follow the entry size at once, as there are no flags.
	[ "$(grep -cE '\.tapline\.(info|user) .* 00 +0 +0 +8$' sections)" = 2 ] ||
		fail "$release: our sections are missing, or would be loaded"
done

"$STAP" -r "$(headers_of "$kernel")" -p4 -m tree -e "$event"
strings_of .modinfo tree.ko | grep -qF "vermagic=$kernel " || fail "-r did not take a build tree"
