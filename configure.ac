AC_INIT([Tapline], [0.1], [], [tapline])
AC_CONFIG_SRCDIR([runtime/abi/script.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax])
AM_SILENT_RULES([yes])

# These checks describe the build host. The target kernel is examined when a script is built.
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
LT_INIT([disable-static])
AC_CHECK_PROGS([FLEX], [flex])
AS_IF([test -z "$FLEX"], [AC_MSG_ERROR([flex is needed])])
AC_CHECK_PROGS([BISON], [bison])
AS_IF([test -z "$BISON"], [AC_MSG_ERROR([bison 3.6 or later is needed])])
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protobuf-c's compiler is needed])])

AC_CANONICAL_HOST
AS_CASE([$host_cpu], [x86_64], [], [AC_MSG_ERROR([Tapline has not been ported to $host_cpu])])
AM_CONDITIONAL([ARCH_X86_64], [test "$host_cpu" = x86_64])

PKG_INSTALLDIR
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68])
PKG_CHECK_MODULES([ELFUTILS], [libelf libdw >= 0.188])
PKG_CHECK_MODULES([LIBBPF], [libbpf >= 1.0])
PKG_CHECK_MODULES([LIBARCHIVE], [libarchive])
PKG_CHECK_MODULES([JSON_C], [json-c])
PKG_CHECK_MODULES([LIBEVENT], [libevent_core libevent_extra])
PKG_CHECK_MODULES([PROTOBUF_C], [libprotobuf-c])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([ZLIB], [zlib])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
	[AC_MSG_ERROR([libiberty is needed])])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [AC_SUBST([ZYDIS_LIBS], [-lZydis])],
	[AC_MSG_ERROR([Zydis 4 or later is needed])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings fatal])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
