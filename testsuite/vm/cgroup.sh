#!/bin/bash
# Under --vm, the group of --cgroup is there for the command to join.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# shellcheck disable=SC2016 # the script's variable
runs 0 "$STAP" -r "${KERNELS%% *}" --vm --cgroup /jobs/one \
	-c 'cd /usr; echo 0 > /sys/fs/cgroup/jobs/one/cgroup.procs; cd /etc' \
	-e 'probe syscall.chdir { if (in_target()) println(user_string($filename)) }'
same "the directories" "$(< out)" /etc
