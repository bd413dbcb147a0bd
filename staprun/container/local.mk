CONTAINER_FILES = \
	staprun/container/container.c \
	staprun/container/container.h \
	staprun/container/group.c \
	staprun/container/group.h \
	staprun/container/records.c \
	staprun/container/records.h
staprun_staprun_SOURCES += $(CONTAINER_FILES)
