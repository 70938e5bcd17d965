AC_PREREQ([2.69])
AC_INIT([trace2paje], [0.2.0])
AC_CONFIG_SRCDIR([src/driver/conversion.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects dist-xz no-dist-gzip -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
AC_PROG_AWK
AC_PROG_LN_S

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.56])
dnl This is the GLib of RHEL 8. The compiler warns of any use of a later API.
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_56], [The oldest GLib that is supported.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_56], [The latest GLib API that may be used.])

dnl T2P_OPTIONAL(NAME, option, pkg-config module, what it is for)
AC_DEFUN([T2P_OPTIONAL], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do without $4])],
    [wanted=$withval], [wanted=check])
  found=no
  AS_IF([test "$wanted" != no], [
    PKG_CHECK_MODULES([$1], [$3],
      [found=yes
       AC_DEFINE([HAVE_$1], [1], [Define if $3 is available.])],
      [AS_IF([test "$wanted" = yes], [AC_MSG_ERROR([$3 was asked for, but not found])])])
  ])
  AM_CONDITIONAL([HAVE_$1], [test "$found" = yes])
  summary="$summary
  $4: $found ($3)"
])

T2P_OPTIONAL([ZLIB], [zlib], [zlib], [reading gzip files])
T2P_OPTIONAL([ZSTD], [zstd], [libzstd], [reading zstd files])
T2P_OPTIONAL([LIBARCHIVE], [libarchive], [libarchive], [reading tar, zip, xz, bzip2 and lz4 files])
T2P_OPTIONAL([LIBDEFLATE], [libdeflate], [libdeflate], [writing gzip files])
T2P_OPTIONAL([JSON_C], [json-c], [json-c], [reading ovni traces])
T2P_OPTIONAL([TRACEEVENT], [traceevent], [libtraceevent], [reading Linux traces])
T2P_OPTIONAL([EXPAT], [expat], [expat], [reading the XML of HPCToolkit])
T2P_MPI
T2P_OPTIONAL([CHECK], [check], [check], [unit tests])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile trace2paje.pc])
AC_OUTPUT
AC_MSG_NOTICE([trace2paje will be built with:$summary])
