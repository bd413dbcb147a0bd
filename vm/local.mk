noinst_LIBRARIES += libvm.a
libvm_a_SOURCES = \
	vm/guest.c \
	vm/guest.h \
	vm/initramfs.c \
	vm/machine.c \
	vm/machine.h \
	vm/pulse.c \
	vm/pulse.h \
	vm/relay.c \
	vm/snapshot.c

nobase_dist_pkgdata_DATA += vm/init.sh

bin_PROGRAMS += tapline-guest
tapline_guest_SOURCES = vm/main.c
tapline_guest_LDADD = libvm.a $(TRANSLATOR_LIBS)
tapline_guest_DEPENDENCIES = libvm.a libtranslator.a libcore.a

# A machine with no kernel for a guest is told to run this.
nobase_dist_pkgdata_SCRIPTS = scripts/fetch-kernel
