#!/bin/bash
# The cache saves work, is private, survives damage and parallel runs, and stays within its size.
# shellcheck source=testsuite/host/build-lib.bash
. "$SRCDIR/host/build-lib.bash"

export TAPLINE_CACHE="$PWD/a cache: 100% \$odd"

first=$("$STAP" -p4 -e "$report")
[ "$(stat -c %a "$TAPLINE_CACHE")" = 700 ] || fail "the cache is not private"
[ "$("$STAP" -v -p4 -e "$report" 2> err)" = "$first" ] || fail "the same script got another module"
grep -q 'using the cached module' err || fail "a repeated script was built again"
[ "$("$STAP" -p4 -e "${report/hello/other}")" != "$first" ] || fail "two scripts share a module"

cp "$first" whole.ko
for kind in "${damages[@]}"; do
	damage "$kind" "$first"
	[ "$("$STAP" -p4 -e "$report")" = "$first" ] || fail "$kind: no module was made"
	cmp "$first" whole.ko || fail "$kind: a damaged module was handed out"
done

for i in 1 2 3 4 5 6; do
	"$STAP" -e "${report/hello/together}" > "parallel.$i" &
done
wait
[ "$(cat parallel.* | grep -cx together)" = 6 ] || fail "parallel runs got in each other's way"
[ -z "$(ls "$TAPLINE_CACHE/work")" ] || fail "work folders were left behind"

# Over the limit, the entries that were used longest ago go, but never one that may be in use.
for days in 1 2 3; do
	mkdir "$TAPLINE_CACHE/entries/old-$days"
	truncate -s 700K "$TAPLINE_CACHE/entries/old-$days/file"
	touch -d "$days days ago" "$TAPLINE_CACHE/entries/old-$days"
done
mkdir "$TAPLINE_CACHE/work/killed"
touch -d '2 days ago' "$TAPLINE_CACHE/work/killed" "$TAPLINE_CACHE/trimmed"
TAPLINE_CACHE_MB=1 "$STAP" -p4 -e "${report/hello/trim}" > /dev/null
[ "$(cd "$TAPLINE_CACHE/entries" && echo old-*)" = old-1 ] || fail "the wrong entries were kept"
[ ! -e "$TAPLINE_CACHE/work/killed" ] || fail "a killed run's folder was kept"
rm "$TAPLINE_CACHE/trimmed"
TAPLINE_CACHE_MB=0 "$STAP" -p4 -e "${report/hello/none}" > /dev/null
[ -e "$first" ] || fail "an entry in recent use was removed"

for mode in g+w o+w; do
	for folder in "$TAPLINE_CACHE"{,/entries,/work}; do
		chmod "$mode" "$folder"
		refused "another user can write to the cache $folder;" "$STAP" -p4 -e "$report"
		chmod 700 "$folder"
	done
done
(umask 0 && TAPLINE_CACHE=$PWD/loose "$STAP" -k -p4 -e "$report" > /dev/null 2>&1)
[ -z "$(find loose -type d -perm /077)" ] || fail "the umask opened the cache to others"

# What cannot be kept in the cache goes to a spare one, which has to be private too.
touch file
mkdir tmp
spare=$PWD/tmp/tapline-cache-$(id -u)
unwritable=(env "TMPDIR=$PWD/tmp" "TAPLINE_CACHE=$PWD/file/cache" "$STAP")
[ "$("${unwritable[@]}" -e "$report" 2>&1)" = hello ] || fail "an unwritable cache was an error"
[[ $("${unwritable[@]}" -v -p4 -e "$report" 2> err) == "$spare"/* ]] ||
	fail "the spare cache was not used"
grep -q 'using the cached module' err || fail "the spare cache saved no work"
chmod o+w "$spare"
[[ $("${unwritable[@]}" -p4 -e "$report") == "$spare"-* ]] || fail "an open spare cache was used"

unset TAPLINE_CACHE
[[ $(XDG_CACHE_HOME=$PWD/xdg "$STAP" -p4 -e "$report") == "$PWD"/xdg/tapline/* ]] ||
	fail "XDG_CACHE_HOME was ignored"
[[ $(HOME=$PWD XDG_CACHE_HOME='' "$STAP" -p4 -e "$report") == "$PWD"/.cache/tapline/* ]] ||
	fail "the cache is not in the home folder"
