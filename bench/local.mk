# For example: make bench ROWS='count start' TOOLS='tapline bpftrace' PEER_BPFTRACE=bpftrace
bench: all bench/merge bench/lookup
	@KERNELS='$(KERNELS)' SHARED='$(SHARED)' TOOLS='$(TOOLS)' PEER_BPFTRACE='$(PEER_BPFTRACE)' \
		PEER_STAP='$(PEER_STAP)' $(srcdir)/bench/run $(ROWS)

bench-saved: all
	@python3 $(srcdir)/bench/saved.py .

.PHONY: bench bench-saved

EXTRA_PROGRAMS += bench/merge bench/lookup
CLEANFILES += bench/merge bench/lookup
bench_host = bench/host.c bench/host.h $(USER_MEMORY_FILES)

bench_merge_SOURCES = bench/merge.c $(bench_host)
bench_merge_LDADD = libcore.a
bench_lookup_SOURCES = bench/lookup.c $(bench_host)
bench_lookup_LDADD = libcore.a $(GLIB_LIBS)

EXTRA_DIST += bench/ebpf bench/floor bench/load.c bench/load.py bench/measure bench/reports \
	bench/run bench/saved.py \
	bench/table.awk bench/tables bench/workloads
