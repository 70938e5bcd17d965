# shellcheck shell=sh disable=SC2034 # the variables are for the scripts
# Shared by the test scripts for HPCToolkit.

first=my-app.x-000000-000-000000a1-100-0

# In measurements: main is 0x1000, solve 0x2000, dot 0x3000 and norm 0x4000.
story() {
    printf '%s\n' "line 0 0" "0 main/solve/dot" "1000 main/solve/dot" "2000 main/solve/norm" \
        "3000 main" "4000 idle" "6000 main/solve" "7000 main/solve"
}
told="T0|0|4|0|main T0|0|3|1|solve T0|0|2|2|dot T0|2|3|2|norm T0|4|6|0|<idle> T0|6|7|0|main"
told="$told T0|6|7|1|solve"
addresses="T0|0|3|0|app+0x1010 T0|0|3|1|app+0x2010 T0|0|2|2|app+0x3000 T0|2|3|2|app+0x4000"
addresses="$addresses T0|3|4|0|app+0x1000 T0|4|6|0|<idle> T0|6|7|0|app+0x1010 T0|6|7|1|app+0x2000"

# busy THREADS SAMPLES: calls at random, with many equal times.
busy() {
    awk -v threads="$1" -v samples="$2" 'BEGIN { srand(5)
        for (t = 0; t < threads; t++) {
            print "line", int(t / 4), t % 4
            for (i = 0; i < samples; i++) {
                path = "main"
                while (rand() < 0.6 && length(path) < 16) path = path "/f" int(rand() * 3)
                print 10 * i + int(rand() * 3), rand() < 0.1 ? "idle" : path } } }'
}

# states FILE: row, start, end, depth and name of those that last, on one line.
states() {
    rows "$1" State | awk -F '|' '$6 > 0 { print $2 "|" $4 + 0 "|" $5 + 0 "|" $7 + 0 "|" $8 }' |
        sort -t '|' -k 1,1 -k 2,2n -k 4,4n | paste -s -d ' ' -
}

# shows STATES ARGUMENTS...
shows() {
    expected=$1
    shift
    convert "$@" -o t.paje
    equal "$(states t.paje)" "$expected"
}

containers() {
    awk -F '\t' '$1 == 7 { gsub(/"/, ""); print $6 }' "$1" | paste -s -d , -
}

# poke FILE OFFSET BYTES: the bytes are printf's escapes.
poke() {
    # shellcheck disable=SC2059
    printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

shorten() {
    head -c $(($(wc -c <"$1") - $2)) "$1" >short
    mv short "$1"
}
