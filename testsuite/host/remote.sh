#!/bin/bash
# stap --remote, with an ssh that runs its command here and fails as its host's name says.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

mkdir bin old arm tmp
export PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp
ln -s "$STAPRUN" bin/staprun
cat > bin/ssh << 'EOF'
#!/bin/bash
[ "$1 $2 $4" = '-T -- sh' ] || exit 99
echo $$ > "$3.pid"
case $3 in
unreachable) echo 'ssh: No route to host' >&2; exit 255 ;;
hung) exec sleep 600 ;;
chatty) printf 'Welcome\nto this host' ;;
old | arm) PATH=$PWD/$3:$PATH ;;
relayed)
	# As sshd would, this keeps the shell alive when the client goes.
	mkfifo link
	sh < link &
	exec cat > link ;;
esac
exec sh
EOF
printf '#!/bin/sh\necho Usage: something else\n' > old/staprun
printf '#!/bin/sh\necho aarch64\n' > arm/uname
chmod +x bin/ssh old/staprun arm/uname

# Host N has the values 100 N + 1 to 100 N + 100.
cat > counts.stp << 'EOF'
global note
probe begin {
	for (i = 1; i <= 100; i++) {
		@all = @stat(100 * remote_id() + i)
		@calls["each"] = @count()
	}
	@read = @count()
	printf("from %s", remote_uri())
	printf(" %d%s\n", @read, note)
}
probe end { system("touch ended-" . remote_uri()); print("bye") }
probe timer.s(600) {}
EOF

runs 0 "$STAP" -v -T 1 --remote a --remote chatty --remote c --remote-prefix \
	-G "note= it's \$(x) \`y\`" - < counts.stp
has_lines out << 'EOF'
0: from a 1 it's $(x) `y`
1: from chatty 1 it's $(x) `y`
2: bye
EOF
holds out '^  each +300$'
holds out '^ *300 .* 45150 '
same "the tables" "$(grep -c '^  each' out) $(grep read out)" '1 @read: 3'
holds err '^stap: the last tables are the totals of all hosts'
same "the builds" "$(grep -c 'pass 4' err)" 1

runs 1 "$STAP" -T 1 --remote unreachable --remote a --remote hung --remote old --remote arm \
	--remote-timeout 5 --format=json -o result counts.stp
holds err '^unreachable: ssh: No route to host$'
holds err '^stap: error: unreachable: cannot connect'
holds err '^stap: warning: hung: it is slow'
holds err '^stap: error: hung: no answer in 5 seconds; it is left out'
holds err '^stap: error: old: its staprun does not answer'
holds err "^stap: error: arm: it runs 'aarch64"
holds result '"host": ?"a"'
holds result '"each".*100'
gone "$(cat hung.pid)" || fail "the ssh that hung is still there"

# Each host has its own table to print and clear, and the totals have all that they printed.
runs 0 "$STAP" --remote a --remote b --remote-prefix -e '
	probe oneshot { for (i = 1; i <= 2; i++) { @n = @sum(i + 10 * remote_id()); print(@n); delete @n } }'
same "the tables that were read" "$(sort out | xargs)" '0: @n: 1 0: @n: 2 1: @n: 11 1: @n: 12 @n: 26'
runs 1 "$STAP" --remote a -e 'probe oneshot { @n = @count(); delete @n }'
holds err "merges every sample of '@n'"

runs 1 "$STAP" --remote a --remote b -e 'probe oneshot { if (remote_id()) error("no"); println("yes") }'
same "the output of the good host" "$(cat out)" yes
holds err '^b: ERROR: no'
runs 1 "$STAP" --remote a -e 'probe oneshot { nothing() }'
holds err '^stap: error: a: the script did not build'

# starts [FLAG]...: leaves a run going on two hosts.
starts() {
	rm -f link ended-* out
	"$STAP" --remote a --remote relayed "$@" counts.stp > out 2> err &
	stap=$!
	awaits grep -qs 'from a' out
	awaits grep -q 'from relayed' out
}

starts
kill "$stap"
ends "$stap" 0
same "the end handlers" "$(grep -c '^bye$' out)" 2
holds out '^  each +200$'

# A connection that closes, and one that falls silent, each end that host's run and no other.
for signal in KILL STOP; do
	starts --remote-timeout 5
	awaits grep -qs each tmp/stap-*/1-relayed
	kill -$signal "$(cat relayed.pid)"
	awaits test -e ended-relayed
	awaits grep -q 'relayed: .*its results so far are counted' err
	[ ! -e ended-a ] || fail "the other host ended too"
	kill "$stap"
	ends "$stap" 1
	holds out '^  each +200$'
done
same "what is left" "$(ls -d tmp/stap-* 2> /dev/null)" ''

starts
kill -KILL "$stap"
awaits test -e ended-relayed

runs 0 bash -o pipefail -c "'$STAP' --remote a -e 'probe timer.ms(5) { println(1) }' | head -n 1"

for flags in '--remote=-oProxyCommand=x' '--remote libvirt://a' '--remote-prefix' \
	'--remote a -p4' '--remote a --vm' '--remote a --remote-prefix --format=csv'; do
	# shellcheck disable=SC2086 # several words
	runs 1 "$STAP" $flags counts.stp
	holds err '^stap: error: .*--remote'
done
