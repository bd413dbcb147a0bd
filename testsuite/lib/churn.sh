# shellcheck shell=bash
# For cases that run lib/churn.c under a script that names user code.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# traces MODULE: starts staprun, as $tracer, and waits until its probes are armed.
traces() {
	rm -f err
	"$STAPRUN" -v "$@" > out 2> err &
	tracer=$!
	awaits grep -qs 'probes are armed' err
}

finishes() {
	kill -TERM "$tracer"
	ends "$tracer" 0
}

# Prints the name of a new filesystem that has the program on it.
volume() {
	local folder
	folder=$(mktemp -d)
	mount -t tmpfs none "$folder" && cp work "$folder" && echo "$folder"
}

unmounts() {
	umount "$1" 2> /dev/null
}

# settles: staprun has let go of a program that ran just now, and so of all before it that it can.
settles() {
	local folder
	folder=$(volume)
	"$folder/work" plugin "$folder/work" > "$folder/said" &
	awaits test -s "$folder/said"
	awaits tracer_holds "$folder"
	kill $!
	wait $!
	awaits unmounts "$folder"
}

tracer_holds() {
	[ -n "$(find "/proc/$tracer/fd" -lname "$1/*" 2> /dev/null)" ]
}

# The queues' reserve, of 40 MiB or more, keeps the pages of its longest burst. It is left out.
tracer_kib() {
	awk '/^Size:/ { size = $2 } /^Anonymous:/ && size < 40960 { kib += $2 } END { print kib }' \
		"/proc/$tracer/smaps"
}

tracer_files() {
	find "/proc/$tracer/fd" -lname '/*' 2> /dev/null | wc -l
}

# is_level KIB FILES: the margins are for the programs that this test itself runs.
is_level() {
	echo "$(tracer_kib) $(tracer_files)" > level
	read -r kib files < level
	((kib <= $1 + 256 && files <= $2 + 8))
}

# soaks PROGRAMS: memory and descriptors are level between one unit of that many programs and ten.
soaks() {
	local unit folder first
	folder=$(volume)
	traces "$KO"
	for unit in {1..10}; do
		"$folder/work" copies "$1" "$folder" && "$folder/work" code $((10 * $1)) || exit
		((unit == 1)) || continue
		settles
		first=("$(tracer_kib)" "$(tracer_files)")
	done
	awaits unmounts "$folder"
	awaits is_level "${first[@]}" level
	echo "KiB and files: ${first[*]} after one unit, and $(< level) after ten"
	finishes
	same "the events that were named" "$(< out)" $((110 * $1 + 1))
	same "the losses" "$(lost err)" 0
}
