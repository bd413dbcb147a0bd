stap_SOURCES += \
	remote/builds.c \
	remote/fleet.h \
	remote/host.c \
	remote/relay.c \
	remote/remote.c \
	remote/remote.h \
	remote/shell.c \
	remote/signals.c \
	remote/tables.c
