stap_SOURCES += \
	launch/launch.c \
	launch/launch.h

BUILT_SOURCES += launch/names.h
CLEANFILES += launch/names.h

launch/names.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) launch && \
	printf '#define %s "%s"\n' BINDIR '$(bindir)' \
		STAPRUN_NAME "$$(echo staprun | sed '$(transform)')" > $@
