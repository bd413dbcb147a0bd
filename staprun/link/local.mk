staprun_staprun_SOURCES += \
	runtime/user/task.c \
	runtime/user/task.h \
	staprun/link/drain.c \
	staprun/link/filter.c \
	staprun/link/keeper.c \
	staprun/link/link.c \
	staprun/link/link.h \
	staprun/link/module.c \
	staprun/link/pace.c \
	staprun/link/partials.c \
	staprun/link/print.c \
	staprun/link/private.h \
	staprun/link/procfs.c \
	staprun/link/queue.c \
	staprun/link/remote.c \
	staprun/link/slice.c
