libtranslator_a_SOURCES += \
	translator/vm/vm.c \
	translator/vm/guest.c \
	translator/vm/guest.h \
	translator/vm/initramfs.c \
	translator/vm/initramfs.h \
	translator/vm/machine.c \
	translator/vm/machine.h \
	translator/vm/pulse.c \
	translator/vm/pulse.h \
	translator/vm/relay.c \
	translator/vm/relay.h \
	translator/vm/snapshot.c \
	translator/vm/snapshot.h \
	translator/vm/vm.h

nobase_dist_pkgdata_DATA += translator/vm/init.sh

bin_PROGRAMS += tapline-guest
tapline_guest_SOURCES = translator/vm/main.c
tapline_guest_LDADD = $(TRANSLATOR_LIBS)

# A machine with no kernel for a guest is told to run this.
nobase_dist_pkgdata_SCRIPTS = scripts/fetch-kernel
