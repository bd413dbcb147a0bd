# See doc/testing.md. For example: make check CASES='golden/parse guest/mark-*' KERNELS=6.1
CASES = golden reject run unit host vm guest in-kernel
RUN_TESTS = KERNELS='$(KERNELS)' JOBS='$(JOBS)' SHARED='$(SHARED)' $(srcdir)/testsuite/run-tests

check-local: all-am $(check_PROGRAMS)
	@set -f; $(RUN_TESTS) $(CASES)

check-long: CASES = long
check-long: all
	@set -f; $(RUN_TESTS) $(CASES)

check-debug: CASES = guest in-kernel
check-debug: all
	@set -f; cache=$$($(srcdir)/scripts/debug-kernel) && \
	release=$$(TAPLINE_CACHE=$$cache $(srcdir)/scripts/fetch-kernel -n) && \
	GUEST_FLAGS=$$($(srcdir)/scripts/qemu-can-count && echo --steady) \
	TAPLINE_CACHE=$$cache KERNELS=$$release JOBS='$(JOBS)' SHARED='$(SHARED)' \
	$(srcdir)/testsuite/run-tests $(CASES)

clean-local:
	rm -rf bench/scratch testsuite/scratch testsuite/tapline.log testsuite/tapline.sum testsuite/totals

.PHONY: check-debug check-long

check_PROGRAMS += testsuite/unit/entry_uncounted testsuite/unit/headroom
testsuite_unit_headroom_SOURCES = runtime/user/headroom.c testsuite/unit/headroom.c

EXTRA_DIST += \
	scripts \
	testsuite/config \
	testsuite/golden \
	testsuite/guest \
	testsuite/host \
	testsuite/lib \
	testsuite/long \
	testsuite/reject \
	testsuite/run \
	testsuite/run-tests \
	testsuite/tapline \
	testsuite/vm
