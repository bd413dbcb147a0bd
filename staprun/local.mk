USER_MEMORY_FILES = \
	runtime/user/growth.c \
	runtime/user/growth.h \
	runtime/user/headroom.c \
	runtime/user/headroom.h \
	runtime/user/memory.c \
	runtime/user/memory.h

bin_PROGRAMS += staprun/staprun
dist_man_MANS += doc/staprun.8

# A script's user half links to the tl_ symbols, including those that staprun itself never calls.
staprun_staprun_LDFLAGS = -Wl,--export-dynamic-symbol='tl_*' \
	-Wl,--whole-archive,libcore.a,--no-whole-archive -Wl,--as-needed
staprun_staprun_LDADD = $(ELFUTILS_LIBS) -lpthread
EXTRA_staprun_staprun_DEPENDENCIES = libcore.a
staprun_staprun_SOURCES = \
	runtime/abi/tether.h \
	runtime/user/clock.h \
	runtime/user/context.c \
	runtime/user/context.h \
	$(USER_MEMORY_FILES) \
	staprun/answer.c \
	staprun/answer.h \
	staprun/client.c \
	staprun/client.h \
	staprun/command.c \
	staprun/command.h \
	staprun/daemon.c \
	staprun/daemon.h \
	staprun/events.c \
	staprun/events.h \
	staprun/heartbeat.c \
	staprun/heartbeat.h \
	staprun/image.c \
	staprun/image.h \
	staprun/input.c \
	staprun/input.h \
	staprun/loop.c \
	staprun/loop.h \
	staprun/loss.c \
	staprun/loss.h \
	staprun/main.c \
	staprun/message.c \
	staprun/message.h \
	staprun/note.c \
	staprun/note.h \
	staprun/options.c \
	staprun/options.h \
	staprun/postpone.c \
	staprun/postpone.h \
	staprun/primitives.c \
	staprun/programs.c \
	staprun/programs.h \
	staprun/release.c \
	staprun/release.h \
	staprun/rendezvous.c \
	staprun/rendezvous.h \
	staprun/report.c \
	staprun/report.h \
	staprun/resident.c \
	staprun/resident.h \
	staprun/session.c \
	staprun/session.h \
	staprun/settings.c \
	staprun/settings.h \
	staprun/shell.c \
	staprun/shell.h \
	staprun/signals.c \
	staprun/signals.h \
	staprun/step.c \
	staprun/step.h \
	staprun/tether.c \
	staprun/tether.h \
	staprun/timers.c \
	staprun/timers.h \
	staprun/timing.c \
	staprun/timing.h \
	staprun/vacancy.c \
	staprun/vacancy.h

include staprun/metrics/local.mk
include staprun/output/local.mk
include staprun/save/local.mk
