AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src \
	$(GLIB_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS) $(LIBDEFLATE_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion
ARFLAGS = cr
LDADD = libtrace2paje.a $(GLIB_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) $(LIBDEFLATE_LIBS)

bin_PROGRAMS = trace2paje
trace2paje_SOURCES = \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/watcher.c \
	src/cli/watcher.h

noinst_LIBRARIES = libtrace2paje.a
libtrace2paje_a_SOURCES = \
	include/trace2paje.h \
	src/base/crew.c \
	src/base/crew.h \
	src/base/lock.h \
	src/base/map.c \
	src/base/map.h \
	src/base/pool.c \
	src/base/pool.h \
	src/base/report.c \
	src/base/report.h \
	src/base/text.c \
	src/base/text.h \
	src/conversion.c \
	src/conversion.h \
	src/formats.c \
	src/formats.h \
	src/io/file.c \
	src/io/file.h \
	src/io/gzip.c \
	src/io/gzip.h \
	src/io/input.c \
	src/io/input.h \
	src/io/journal.c \
	src/io/journal.h \
	src/io/output.c \
	src/io/output.h \
	src/io/store.c \
	src/io/store.h \
	src/io/stream.c \
	src/io/stream.h \
	src/model/causality.c \
	src/model/causality.h \
	src/model/clock.c \
	src/model/clock.h \
	src/model/colour.c \
	src/model/colour.h \
	src/model/fields.c \
	src/model/fields.h \
	src/model/levels.c \
	src/model/levels.h \
	src/model/machine.c \
	src/model/machine.h \
	src/model/pairing.c \
	src/model/pairing.h \
	src/model/schema.c \
	src/model/schema.h \
	src/model/settler.c \
	src/model/settler.h \
	src/order/record.h \
	src/order/run.c \
	src/order/slices.c \
	src/order/sorter.c \
	src/order/sorter.h \
	src/order/sorter_private.h \
	src/read/fxt/codes.c \
	src/read/fxt/codes.h \
	src/read/fxt/cursor.c \
	src/read/fxt/cursor.h \
	src/read/fxt/dump.c \
	src/read/fxt/dump.h \
	src/read/fxt/plain.c \
	src/read/fxt/plain.h \
	src/read/fxt/reader.c \
	src/read/reader.h \
	src/read/starpu/align.c \
	src/read/starpu/bodies.c \
	src/read/starpu/data.c \
	src/read/starpu/events.c \
	src/read/starpu/events.h \
	src/read/starpu/handlers.h \
	src/read/starpu/marks.c \
	src/read/starpu/memory.c \
	src/read/starpu/messages.c \
	src/read/starpu/messages.h \
	src/read/starpu/mpi.c \
	src/read/starpu/rank.c \
	src/read/starpu/rank.h \
	src/read/starpu/scheduler.c \
	src/read/starpu/side/dag.c \
	src/read/starpu/side/entries.h \
	src/read/starpu/side/format.h \
	src/read/starpu/side/page.c \
	src/read/starpu/side/papi.c \
	src/read/starpu/side/records.c \
	src/read/starpu/side/side.c \
	src/read/starpu/side/side.h \
	src/read/starpu/side/tables.c \
	src/read/starpu/side/tasks_rec.c \
	src/read/starpu/starpu.c \
	src/read/starpu/starpu.h \
	src/read/starpu/survey.c \
	src/read/starpu/survey.h \
	src/read/starpu/tasks.c \
	src/read/starpu/tasks.h \
	src/read/starpu/threads.c \
	src/read/starpu/version.c \
	src/read/starpu/vocabulary.c \
	src/read/starpu/vocabulary.h \
	src/write/paje/header.c \
	src/write/paje/paje.c \
	src/write/paje/paje.h \
	src/write/paje/quote.c \
	src/write/paraver/labels.c \
	src/write/paraver/paraver.c \
	src/write/paraver/paraver.h \
	src/write/paraver/rows.c \
	src/write/paraver/views.c \
	src/write/writer.h

dist_man_MANS = man/trace2paje.1

# A folder that users can put first on PATH, so that their scripts find trace2paje under the name
# of the tool that it stands in for.
standindir = $(pkglibexecdir)

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(standindir)'
	rm -f '$(DESTDIR)$(standindir)/starpu_fxt_tool'
	$(LN_S) '$(bindir)/trace2paje' '$(DESTDIR)$(standindir)/starpu_fxt_tool'

uninstall-hook:
	rm -f '$(DESTDIR)$(standindir)/starpu_fxt_tool'

test_scripts = \
	tests/command.test \
	tests/damage.test \
	tests/mpi.test \
	tests/names.test \
	tests/outputs.test \
	tests/paraver.test \
	tests/scale.test \
	tests/side-files.test \
	tests/starpu.test

check_PROGRAMS = tests/support/fxt-make
tests_support_fxt_make_SOURCES = tests/support/fxt-make.c
TESTS = $(test_scripts)

if HAVE_CHECK
check_PROGRAMS += tests/unit/run
tests_unit_run_SOURCES = \
	tests/unit/base.c \
	tests/unit/main.c \
	tests/unit/model.c \
	tests/unit/sorter.c \
	tests/unit/suites.h
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)
TESTS += tests/unit/run
endif

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = \
	export abs_top_srcdir='$(abs_top_srcdir)' abs_top_builddir='$(abs_top_builddir)';

EXTRA_DIST = $(test_scripts) bootstrap docs tests/benchmark tests/data tests/support/lib.sh
