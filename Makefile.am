AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src \
	$(GLIB_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS) $(LIBDEFLATE_CFLAGS) \
	$(LIBARCHIVE_CFLAGS) $(JSON_C_CFLAGS) $(TRACEEVENT_CFLAGS) $(EXPAT_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion
ACLOCAL_AMFLAGS = -I m4

# The library with its insides showing, for the programs that are built here.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES = $(library_sources)
libinternal_la_LIBADD = $(GLIB_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) $(LIBDEFLATE_LIBS) \
	$(LIBARCHIVE_LIBS) $(JSON_C_LIBS) $(TRACEEVENT_LIBS) $(EXPAT_LIBS)
LDADD = libinternal.la

# docs/library.md says when its version changes.
lib_LTLIBRARIES = libtrace2paje.la
libtrace2paje_la_SOURCES =
libtrace2paje_la_LIBADD = libinternal.la
libtrace2paje_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^t2p_'
include_HEADERS = include/trace2paje.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = trace2paje.pc

# It holds its own copy of the library, so that it runs from wherever it is put.
bin_PROGRAMS = trace2paje
trace2paje_SOURCES = src/cli/main.c $(cli_sources)

# Each part adds its sources, test scripts and test programs.
library_sources =
test_scripts =
check_PROGRAMS =
dist_check_DATA = tests/support/lib.sh
include src/cli/module.am
include src/dist/module.am
include src/driver/module.am
include src/input/module.am
include src/model/module.am
include src/mpi/module.am
include src/output/module.am
include src/parallel/module.am
include src/pass/module.am
include src/read/common/module.am
include src/read/ftrace/module.am
include src/read/fxt/module.am
include src/read/hpctoolkit/module.am
include src/read/ovni/module.am
include src/read/shark/module.am
include src/read/starpu/module.am
include src/sort/module.am
include src/util/module.am
include src/write/module.am
include tests/module.am

dist_man_MANS = man/trace2paje.1
if HAVE_MPI
man_MANS = man/trace2paje-mpi.1
endif

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/trace2paje

exampledir = $(docdir)/examples
dist_example_DATA = examples/convert.c examples/totals.c

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/docs/* '$(DESTDIR)$(docdir)'

# A folder that users can put first on PATH, so that their scripts find trace2paje under the names
# of the tools that it stands in for.
stand_ins = ovniemu starpu_fxt_tool

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	cd '$(DESTDIR)$(pkglibexecdir)' && rm -f $(stand_ins) && for name in $(stand_ins); do \
		$(LN_S) "$(bindir)/$$(echo trace2paje | sed '$(transform)')" $$name || exit; done

uninstall-hook:
	for name in $(stand_ins); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$name; done
	for page in $(srcdir)/docs/*; do rm -f '$(DESTDIR)$(docdir)'/"$${page##*/}"; done

test_scripts += tests/install.test tests/library.test
check_PROGRAMS += tests/support/print-records

TESTS = $(test_scripts)

if HAVE_CHECK
check_PROGRAMS += tests/unit/run
tests_unit_run_SOURCES = \
	tests/unit/base.c \
	tests/unit/library.c \
	tests/unit/main.c \
	tests/unit/model.c \
	tests/unit/open_model.c \
	tests/unit/parallel.c \
	tests/unit/select.c \
	tests/unit/sorter.c \
	tests/unit/suites.h
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)
TESTS += tests/unit/run
endif

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = \
	export abs_top_srcdir='$(abs_top_srcdir)' abs_top_builddir='$(abs_top_builddir)' \
	MPIEXEC='$(MPIEXEC)' MAKE='$(MAKE)' CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

EXTRA_DIST = $(test_scripts) bootstrap docs man/trace2paje-mpi.1 tests/benchmark tests/data \
	tests/fuzz tests/shapes
