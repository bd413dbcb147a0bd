bin_PROGRAMS += stap
dist_man_MANS += doc/stap.1
stap_LDADD = libvm.a $(TRANSLATOR_LIBS)
stap_DEPENDENCIES = libvm.a libtranslator.a libcore.a
stap_SOURCES = \
	driver/check.c \
	driver/check.h \
	driver/command_line.c \
	driver/command_line.h \
	driver/example.c \
	driver/example.h \
	driver/flags.c \
	driver/flags.h \
	driver/main.c \
	driver/vm.c \
	driver/vm.h
