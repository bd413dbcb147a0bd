OUTPUT_FILES = \
	staprun/output/backlog.c \
	staprun/output/backlog.h \
	staprun/output/columns.c \
	staprun/output/csv.c \
	staprun/output/csv.h \
	staprun/output/display.c \
	staprun/output/display.h \
	staprun/output/escape.c \
	staprun/output/escape.h \
	staprun/output/exports.c \
	staprun/output/exports.h \
	staprun/output/figures.c \
	staprun/output/figures.h \
	staprun/output/files.c \
	staprun/output/files.h \
	staprun/output/flamegraph.c \
	staprun/output/folded.c \
	staprun/output/functions.c \
	staprun/output/headings.c \
	staprun/output/headings.h \
	staprun/output/json.c \
	staprun/output/json.h \
	staprun/output/lines.c \
	staprun/output/lines.h \
	staprun/output/output.c \
	staprun/output/output.h \
	staprun/output/patience.c \
	staprun/output/patience.h \
	staprun/output/pprof.c \
	staprun/output/profile.c \
	staprun/output/profile.h \
	staprun/output/table.c \
	staprun/output/table.h
OUTPUT_LIBS = $(JSON_C_LIBS) $(PROTOBUF_C_LIBS) $(ZLIB_LIBS)
staprun_staprun_SOURCES += $(OUTPUT_FILES) staprun/output/plot.c staprun/output/timeline.c \
	staprun/output/timeline.h
nodist_staprun_staprun_SOURCES = staprun/output/pprof.pb-c.c
staprun_staprun_LDADD += $(OUTPUT_LIBS)

OUTPUT_GENERATED = staprun/output/flamegraph.js.h staprun/output/pprof.pb-c.c \
	staprun/output/pprof.pb-c.h
BUILT_SOURCES += $(OUTPUT_GENERATED)
CLEANFILES += $(OUTPUT_GENERATED)
EXTRA_DIST += staprun/output/flamegraph.js staprun/output/pprof.proto

staprun/output/flamegraph.js.h: staprun/output/flamegraph.js
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< > $@

staprun/output/pprof.pb-c.h: staprun/output/pprof.proto
	$(AM_V_GEN)$(PROTOC_C) -I$(srcdir) --c_out=. $<
staprun/output/pprof.pb-c.c: staprun/output/pprof.pb-c.h ;
