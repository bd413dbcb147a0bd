#!/bin/bash
# Every variable of every network, NFS, RPC, SCSI and perf alias can be had on each kernel.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" -u -w -p2 -e '
		probe {tcp,udp,socket,netdev,netfilter,tcpmib,ipmib,linuxmib}.** {}
		probe {nfs,nfsd,sunrpc,scsi,perf}.** {}'
done
