nobase_dist_pkgdata_DATA += \
	runtime/protocol/device.h \
	runtime/protocol/interpreter.h \
	runtime/protocol/snapshot.h \
	runtime/protocol/tether.h
