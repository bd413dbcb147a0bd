#!/bin/bash
# timeout: 1200
# The examples of the manual print what it says. Here stap and staprun always trace a guest.
set -eu

export RELEASE=${KERNELS%% *}
mkdir bin
cat > bin/stap <<'END'
#!/bin/sh
exec "$STAP" -r "$RELEASE" --vm "$@"
END
cat > bin/staprun <<'END'
#!/bin/sh
exec "$GUEST" -r "$RELEASE" "$STAPRUN" "$@"
END
chmod +x bin/*

top=$SRCDIR/..
PATH=$PWD/bin:$PATH python3 "$SRCDIR/lib/manual.py" "$top/README.md" \
	"$top"/doc/{tutorial,switching,language,probes,syscalls,user-probes,timeline}.md
