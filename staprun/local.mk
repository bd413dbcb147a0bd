USER_MEMORY_FILES = \
	runtime/user/growth.c \
	runtime/user/growth.h \
	runtime/user/headroom.c \
	runtime/user/headroom.h \
	runtime/user/memory.c \
	runtime/user/memory.h

bin_PROGRAMS += staprun/staprun
dist_man_MANS += doc/staprun.8

staprun_staprun_LDFLAGS = -Wl,--as-needed
staprun_staprun_LDADD = libcore.a $(ELFUTILS_LIBS) $(XXHASH_LIBS) -lpthread
staprun_staprun_SOURCES = \
	runtime/user/clock.h \
	runtime/user/context.c \
	runtime/user/context.h \
	runtime/user/interpreter.c \
	runtime/user/interpreter.h \
	runtime/user/printer.c \
	runtime/user/printer.h \
	$(USER_MEMORY_FILES) \
	staprun/main.c \
	staprun/background/client.c \
	staprun/background/client.h \
	staprun/background/daemon.c \
	staprun/background/daemon.h \
	staprun/background/rendezvous.c \
	staprun/background/rendezvous.h \
	staprun/background/tether.c \
	staprun/background/tether.h \
	staprun/base/array.h \
	staprun/base/buffer.c \
	staprun/base/buffer.h \
	staprun/base/loss.c \
	staprun/base/loss.h \
	staprun/base/message.c \
	staprun/base/message.h \
	staprun/base/options.c \
	staprun/base/options.h \
	staprun/base/signals.c \
	staprun/base/signals.h \
	staprun/chart/chart.c \
	staprun/chart/chart.h \
	staprun/run/accounts.c \
	staprun/run/accounts.h \
	staprun/run/answer.c \
	staprun/run/answer.h \
	staprun/run/events.c \
	staprun/run/events.h \
	staprun/run/hold.c \
	staprun/run/hold.h \
	staprun/run/note.c \
	staprun/run/note.h \
	staprun/run/postpone.c \
	staprun/run/postpone.h \
	staprun/run/primitives.c \
	staprun/run/report.c \
	staprun/run/report.h \
	staprun/run/resident.c \
	staprun/run/resident.h \
	staprun/run/run.c \
	staprun/run/run.h \
	staprun/run/shell.c \
	staprun/run/shell.h \
	staprun/run/step.c \
	staprun/run/step.h \
	staprun/run/timing.c \
	staprun/run/timing.h \
	staprun/run/zone.c \
	staprun/script/image.c \
	staprun/script/image.h \
	staprun/script/programs.c \
	staprun/script/programs.h \
	staprun/script/settings.c \
	staprun/script/settings.h \
	staprun/session/command.c \
	staprun/session/command.h \
	staprun/session/heartbeat.c \
	staprun/session/heartbeat.h \
	staprun/session/input.c \
	staprun/session/input.h \
	staprun/session/loop.c \
	staprun/session/loop.h \
	staprun/session/release.c \
	staprun/session/release.h \
	staprun/session/session.c \
	staprun/session/session.h \
	staprun/session/timers.c \
	staprun/session/timers.h \
	staprun/session/vacancy.c \
	staprun/session/vacancy.h

include staprun/arch/local.mk
include staprun/container/local.mk
include staprun/link/local.mk
include staprun/metrics/local.mk
include staprun/output/local.mk
include staprun/save/local.mk
include staprun/symbols/local.mk
