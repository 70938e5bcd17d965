# shellcheck shell=sh
# For the tests of Linux's trace.dat. See ftrace-make.c for how events are written in them.
# shellcheck source=tests/support/lib.sh
. "${abs_top_srcdir:?}/tests/support/lib.sh"

# record [OPTION...]: makes t.dat from standard input.
record() {
    needs_library TRACEEVENT
    ftrace-make "$@" >t.dat
}

# show [OPTION...]: goes on to t.paje.
show() {
    record "$@"
    convert t.dat -o t.paje
    valid t.paje
}

# spans ROW: its states in t.paje as "NAME START-END", in nanoseconds, but for empty ones.
spans() {
    rows t.paje State | awk -F '|' -v row="$1" '$2 == row && $5 > $4 {
        printf "%s%s %.0f-%.0f", n++ ? ", " : "", $8, $4 * 1e6, $5 * 1e6 }'
}

links() {
    rows t.paje Link | awk -F '|' '{ printf "%s>%s %.0f-%.0f\n", $8, $9, $4 * 1e6, $5 * 1e6 }' |
        sort | paste -s -d , -
}

levels() {
    rows t.paje Variable | awk -F '|' -v row="$1" -v type="$2" '$2 == row && $3 == type {
        printf "%s%.15g@%.0f", n++ ? " " : "", $7, $4 * 1e6 }'
}

points() {
    rows t.paje Event | cut -d '|' -f 2,5- | sort
}

# point_times: the point events of t.paje as "NAME@TIME", in time order.
point_times() {
    rows t.paje Event | awk -F '|' '{ printf "%.0f %s\n", $4 * 1e6, $5 }' | sort -n |
        awk '{ printf "%s%s@%s", n++ ? " " : "", $2, $1 }'
}

listed() {
    trace2paje --dump "$@" | grep -v '^#' | tr '\t' ' '
}

# overwrite OFFSET BYTES: in t.dat. The bytes are as printf's %b takes them.
overwrite() {
    printf %b "$2" | dd of=t.dat bs=1 seek="$1" conv=notrunc 2>/dev/null
}

# workload ROUNDS: 16 events a round, on two CPUs.
workload() {
    awk -v rounds="$1" 'BEGIN { for (i = 0; i < rounds; i++) {
        t = 1000 + 100 * i; cpu = i % 2; a = 7 + 2 * cpu + i % 3 * 10; b = a + 1
        print t, cpu, 0, "sched_switch idle 0 0 a", a
        print t + 1, cpu, a, "sys_enter", i % 5
        print t + 2, cpu, a, "funcgraph_entry 0xc0001000 0"
        print t + 3, cpu, a, "sched_waking b", b, cpu
        print t + 4, cpu, a "h irq_handler_entry 9 disk"
        print t + 5, cpu, a "h irq_handler_exit 9"
        print t + 6, cpu, a, "funcgraph_exit 0xc0001000 0"
        print t + 7, cpu, a, "sys_exit", i % 5
        print t + 8, cpu, a, "sched_switch a", a, "1 b", b
        print t + 9, cpu, b, "print 0xc0003000 B|7|step" i % 4
        print t + 10, cpu, b, "print 0xc0003000 C|7|level|" i
        print t + 11, cpu, b, "other -" i, "text more 16 0x01010101"
        print t + 12, cpu, b, "softirq_entry 1"
        print t + 13, cpu, b, "softirq_exit 1"
        print t + 14, cpu, b, "print 0xc0003000 E"
        print t + 15, cpu, b, "sched_switch b", b, "2 idle 0" } }'
}
