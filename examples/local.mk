nobase_dist_pkgdata_DATA += \
	examples/README.md \
	examples/biosnoop.stp \
	examples/biotop.stp \
	examples/block-latency.stp \
	examples/cachestat.stp \
	examples/callgraph.stp \
	examples/capable.stp \
	examples/cpu-profile.stp \
	examples/cpudist.stp \
	examples/execs.stp \
	examples/exitsnoop.stp \
	examples/file-writes.stp \
	examples/filelife.stp \
	examples/filetop.stp \
	examples/fsslower.stp \
	examples/funccount.stp \
	examples/funclatency.stp \
	examples/futexctn.stp \
	examples/gethostlatency.stp \
	examples/hardirqs.stp \
	examples/killsnoop.stp \
	examples/klockstat.stp \
	examples/leaks.stp \
	examples/mark-top.stp \
	examples/migrations.stp \
	examples/mountsnoop.stp \
	examples/off-cpu.stp \
	examples/offwaketime.stp \
	examples/oomkill.stp \
	examples/opens.stp \
	examples/packet-drops.stp \
	examples/page-faults.stp \
	examples/runqlen.stp \
	examples/runqslower.stp \
	examples/runqueue-latency.stp \
	examples/sched-timeline.stp \
	examples/softirqs.stp \
	examples/sslsniff.stp \
	examples/statsnoop.stp \
	examples/syscall-counts.stp \
	examples/syscall-latency.stp \
	examples/tcp-connections.stp \
	examples/tcp-failures.stp \
	examples/tcpaccept.stp \
	examples/tcpconnect.stp \
	examples/tcplife.stp \
	examples/tcpretrans.stp \
	examples/tcprtt.stp \
	examples/tcpstates.stp \
	examples/tcptop.stp \
	examples/transitions.stp \
	examples/vfsstat.stp \
	examples/whyfail.stp

# Automake's rule for scripts would give them the prefix of the programs' names.
install-data-hook:
	chmod +x "$(DESTDIR)$(pkgdatadir)"/examples/*.stp
