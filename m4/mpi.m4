dnl T2P_MPI: sets MPI_CFLAGS, MPI_LIBS and HAVE_MPI, and adds a line to $summary. It takes the flags
dnl from the user, or from the compiler wrapper that a cluster's module puts on PATH, or from
dnl pkg-config; and none where the compiler is itself a wrapper, as on a Cray.
AC_DEFUN([T2P_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do without trace2paje-mpi])],
    [], [with_mpi=check])
  AC_ARG_VAR([MPICC], [MPI's compiler wrapper, which is asked for its flags])
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, instead of the wrapper's])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, instead of the wrapper's])
  AC_ARG_VAR([MPIEXEC], [the launcher that matches MPICC, for the tests])
  have_mpi=no
  AS_IF([test "$with_mpi" != no], [
    AC_CHECK_PROGS([MPICC], [mpicc mpiicx mpiicc], [false])
    dnl The launcher of another MPI would start unrelated processes; mpicc.mpich has mpiexec.mpich.
    AS_IF([test -z "$MPIEXEC"], [MPIEXEC=$(echo "$MPICC" | sed -n 's/mpicc\([[^/]]*\)$/mpiexec\1/p')])
    AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS"], [
      for flag in $($MPICC -show 2>/dev/null || $PKG_CONFIG --cflags --libs mpi 2>/dev/null); do
        AS_CASE([$mpi_previous,$flag],
          [-Xlinker,*], [MPI_LIBS="$MPI_LIBS -Wl,$flag"],
          [*,-I*], [MPI_CFLAGS="$MPI_CFLAGS $flag"],
          [*,-[[Ll]]* | *,-Wl,*], [MPI_LIBS="$MPI_LIBS $flag"])
        mpi_previous=$flag
      done
      dnl Some wrappers quote their paths.
      MPI_CFLAGS=$(echo "$MPI_CFLAGS" | tr -d '"')
      MPI_LIBS=$(echo "$MPI_LIBS" | tr -d '"')
    ])
    AC_MSG_CHECKING([for MPI 3])
    mpi_saved_CPPFLAGS=$CPPFLAGS mpi_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
    AC_LINK_IFELSE(
      [AC_LANG_PROGRAM([[#include <mpi.h>]],
        [[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);]])],
      [have_mpi=yes
       AC_DEFINE([HAVE_MPI], [1], [Define if trace2paje-mpi is built.])])
    CPPFLAGS=$mpi_saved_CPPFLAGS LIBS=$mpi_saved_LIBS
    AC_MSG_RESULT([$have_mpi])
    AS_IF([test "$with_mpi,$have_mpi" = yes,no], [AC_MSG_ERROR([MPI was asked for, but not found])])
  ])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
  summary="$summary
  trace2paje-mpi, for several machines: $have_mpi (MPI)"
])
