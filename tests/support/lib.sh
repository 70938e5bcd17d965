# shellcheck shell=sh
# Sourced by each test script. A test case is a function whose name starts with test_, and the
# script ends with `run_tests`. Each case runs in an empty directory and stops at its first failed
# command. Results are reported in the Test Anything Protocol. To run only some cases of a script,
# set CASES to a regular expression for their names.

: "${abs_top_srcdir:?run the tests with make check}" "${abs_top_builddir:?}"
PATH=$abs_top_builddir:$abs_top_builddir/tests/support:$PATH
LC_ALL=C
export PATH LC_ALL
# shellcheck disable=SC2034 # for the scripts
data=$abs_top_srcdir/tests/data
scratch=$(mktemp -d)
count=0
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"; echo "1..$count"' EXIT

# Called in the subshell of a case, whose process ID `skip` needs. $$ would be the script's.
enter_case() {
    case_pid=$(exec sh -c 'echo $PPID')
    cd "$scratch/$count" || exit
}

run_case() {
    count=$((count + 1))
    mkdir "$scratch/$count"
    {
        (
            set -e
            enter_case
            "test_$1"
        )
        result=$?
    } >"$scratch/log" 2>&1
    if [ ! -e "$scratch/$count.fail" ] && [ -e "$scratch/$count.skip" ]; then
        echo "ok $count - $1 # SKIP $(cat "$scratch/$count.skip")"
    elif [ ! -e "$scratch/$count.fail" ] && [ $result = 0 ]; then
        echo "ok $count - $1"
    else
        echo "not ok $count - $1"
        sed 's/^/# /' "$scratch/log"
    fi
}

run_tests() {
    cases=$(sed -n 's/^test_\([A-Za-z0-9_]*\)() .*/\1/p' "$0" | grep -E -e "${CASES:-.}")
    for case_name in $cases; do
        run_case "$case_name"
    done
}

# The verdicts of `fail` and `skip` go to files, because an exit status would be lost in a pipeline
# or a command substitution. A failure outranks a skip.
fail() {
    : >"$scratch/$count.fail"
    echo "$*" >&2
    exit 1
}

# Ends the whole case at once, even from a subshell, so that nothing runs without what it needs.
skip() {
    echo "$*" >"$scratch/$count.skip"
    kill -KILL "$case_pid"
    exit 1
}

needs() {
    for program; do
        command -v "$program" >/dev/null || skip "no $program"
    done
}

# has_library NAME: an optional library of configure's.
has_library() {
    grep -q "define HAVE_$1 1" "$abs_top_builddir/config.h"
}

needs_library() {
    has_library "$1" || skip "no $1"
}

# run STATUS ARGUMENTS...: runs trace2paje, whose messages go to the file that `said` reads.
run() {
    wanted=$1
    shift
    status=0
    trace2paje "$@" 2>"$scratch/said" || status=$?
    [ "$status" = "$wanted" ] || fail "status $status, not $wanted, from $*: $(cat "$scratch/said")"
}

# A conversion that succeeds in silence.
convert() {
    run 0 "$@"
    [ ! -s "$scratch/said" ] || fail "unexpected message from $*: $(cat "$scratch/said")"
}

said() {
    grep -q -e "$1" "$scratch/said" || fail "no \"$1\" in: $(cat "$scratch/said")"
}

said_only() {
    said "$1"
    equal "$(grep -c '' "$scratch/said")" 1
}

# Two empty sides are refused, since they usually mean that both commands failed.
equal() {
    [ -n "$1$2" ] || fail "both sides of a comparison are empty"
    [ "$1" = "$2" ] || fail "got \"$1\", wanted \"$2\""
}

empty() {
    [ -z "$1" ] || fail "got \"$1\", wanted nothing"
}

has() {
    grep -q -F -e "$2" "$1" || fail "no \"$2\" in $1"
}

lacks() {
    if grep -q -F -e "$2" "$1"; then fail "\"$2\" is in $1"; fi
}

# wait_until COMMAND...: repeats the command until it succeeds. The limit only ends a hang.
wait_until() {
    deadline=$(($(date +%s) + 60))
    until "$@"; do
        [ "$(date +%s)" -lt $deadline ] || fail "timed out waiting for: $*"
        sleep 0.05
    done
}

# Lists the current folder on one line, hidden files too.
listing() {
    find . -mindepth 1 -maxdepth 1 | sed 's|^\./||' | sort | paste -s -d ' ' -
}

# Both real readers take the Paje file without a word, and it is in time order.
valid() {
    needs pj_dump vite
    empty "$(pj_dump -q "$1" 2>&1 || echo failed)"
    (cd "$scratch" && HOME=$scratch vite "$OLDPWD/$1" -e vite.svg) >"$scratch/vite" 2>&1
    grep -q '^0 errors and 0 warnings' "$scratch/vite" || fail "ViTE: $(cat "$scratch/log.txt")"
    awk -F '\t' '$1 + 0 >= 7 { if ($2 + 0 < time) exit 1; time = $2 + 0 }' "$1" ||
        fail "$1 is not in time order"
}

# rows FILE KIND: what pj_dump makes of a Paje file, with | between the columns.
rows() {
    needs pj_dump
    pj_dump -u -l 6 "$1" | sed -n "s/, /|/g; /^$2|/p"
}

# field FILE NAME KEY VALUE: a field of the record of a .rec file in which KEY is VALUE.
field() {
    awk -v name="$2: " -v wanted="$3: $4" 'BEGIN { RS = ""; FS = "\n" }
        { found = 0; value = ""
          for (i = 1; i <= NF; i++) {
              if ($i == wanted) found = 1
              if (index($i, name) == 1) value = substr($i, length(name) + 1) }
          if (found) print value }' "$1"
}

# The records below are for fxt-make, and are those of StarPU 1.4. Worker N runs on thread 100 + N.

# start_up WORKERS
start_up() {
    echo "0 0x5122 0 1"
    awk -v n="$1" 'BEGIN { for (w = 0; w < n; w++) {
        print 10, "0x5100 0x100", w, w, 0, w, 1, 100 + w
        print 10, "0x5101", 100 + w, w } }'
}

# shut_down TIME WORKERS
shut_down() {
    awk -v t="$1" -v n="$2" 'BEGIN { for (w = 0; w < n; w++) print t, "0x5117 0x100", 100 + w }'
}

# task START END JOB WORKER NAME [KILOFLOPS]
task() {
    printf '%s\n' "$1 0x512b $3 $((100 + $4)) \"$5\"" "$1 0x5102 $3 0 $4 0" \
        "$1 0x513e 0 8 0xf ${6:-0} 0 $4 $3" "$2 0x5103 $3 8 0xf $4 $((100 + $4)) \"cpu\""
}

# mpi_start RANK SIZE TIME: with the first barrier.
mpi_start() {
    printf '%s\n' "$3 0x5201 $1 $2 50" "$3 0x5203 $1 $2 1234 0 50"
}

# send TIME TO TAG SIZE, and receive TIME FROM TAG
send() {
    echo "$1 0x5205 0x100 $2 $3 $4 -1 0 0 50"
}

receive() {
    echo "$1 0x521b $2 $3 -1 50 0"
}
