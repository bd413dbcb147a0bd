libtranslator_a_SOURCES += \
	translator/location/location.c \
	translator/location/location.h \
	translator/location/pieces.c \
	translator/location/pieces.h \
	translator/location/scope.c \
	translator/location/scope.h
