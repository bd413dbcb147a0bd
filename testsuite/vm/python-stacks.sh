#!/bin/bash
# A stack has the frames that Python itself sees, in their places among the native ones.
# shellcheck source=testsuite/lib/python.sh
. "$SRCDIR/lib/python.sh"

python=/usr/bin/python3
library=$($python -c 'from sysconfig import get_config_var as v; print(v("LIBDIR") + "/" + v("INSTSONAME"))')

# One process is there before the run, and outlasts many others. Another is in a container.
cat > job << END
mkfifo /tmp/gate
$python marks.py lives.claims /tmp/gate &
until [ -e /tmp/gate.ready ]; do sleep 0.1; done
"$STAPRUN" -c 'bash lives' marks.ko > lives.out 2> lives.err
END
cat > lives << END
for _ in {1..70}; do $python -V; done > /dev/null
: > /tmp/gate
unshare --mount --pid --fork bash -c 'mount -t tmpfs tmpfs /mnt && cp $python /mnt/service &&
	PYTHONHOME=/usr /mnt/service marks.py lives.claims marks.py'
END

for release in $KERNELS; do
	python_prepare "$release"
	if [ "$release" = "${KERNELS%% *}" ]; then
		marks_check "$release" static $python
	fi
	if [ "$release" = "${KERNELS##* }" ]; then
		marks_check "$release" library "env LIBPYTHON=$library PYTHONHOME=/usr ./embed"
		"$GUEST" -r "$release" -c 2 bash job || fail "the guest failed: $(< lives.err)"
		stacks_judge lives '2 kinds, 0 native'
	fi
done
