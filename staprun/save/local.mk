SAVED_READER_FILES = \
	staprun/save/copy.c \
	staprun/save/copy.h \
	staprun/save/cursor.h \
	staprun/save/format.h \
	staprun/save/reader.c \
	staprun/save/reader.h \
	staprun/save/shape.c \
	staprun/save/shape.h \
	staprun/save/totals.c \
	staprun/save/totals.h
staprun_staprun_SOURCES += $(SAVED_READER_FILES) \
	staprun/save/merge.c \
	staprun/save/merge.h \
	staprun/save/save.c \
	staprun/save/save.h \
	staprun/save/writer.c \
	staprun/save/writer.h
