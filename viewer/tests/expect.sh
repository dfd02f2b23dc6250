# shellcheck shell=bash
# Starts the viewer, sends it real input, and reads the states that it prints into the array "is".
declare -A is
game= # a test that starts the example game puts its process id here
# shellcheck disable=SC2034 # the tests use it
samples=$(cd "$(dirname "${BASH_SOURCE[0]}")/samples" && pwd)
scratch=$(mktemp -d)
export XDG_STATE_HOME=$scratch/state # the user's list of recent files stays untouched
trap 'kill -KILL ${pid:+"$pid"} ${game:+"$game"} 2>/dev/null || true; rm -rf "$scratch"' EXIT

# expect WHAT CONDITION [SELECTED]: reads states until the arithmetic holds and, if one is named, that job is selected.
expect() {
    local line field
    while read -r -t 60 line <&"$states"; do
        for field in $line; do is[${field%%=*}]=${field#*=}; done
        if (($2)) && [[ ${is[selected]} == "${3-${is[selected]}}" ]]; then
            echo "ok: $1"
            return
        fi
    done
    echo "FAILED: $1: $2 ${3:-}; the last state was: $(declare -p is)"
    exit 1
}

# start VIEWER [ARGUMENT...]: opens a window of 1280x720, and gives it the keyboard.
start() {
    exec {states}< <(exec "$@" --size 1280x720 --internal-print-state)
    pid=$!
    window=$(xdotool search --sync --onlyvisible --name 'ChikaJobs$')
    xdotool windowfocus --sync "$window"
}

quit() {
    xdotool key ctrl+q
    wait "$pid"
}

# click X Y [BUTTON]
click() { xdotool mousemove --window "$window" "$1" "$2" click "${3:-1}"; }

# The pixel of a time in microseconds.
x_of() { echo $((is[left] + ($1 * 1000 - is[from]) * (is[right] - is[left]) / (is[to] - is[from]))); }

# enter KEY TEXT [KEY...]: types into the field that the first key opens, and presses the others straight after.
# The viewer is stopped meanwhile, so it gets them all at once, as it does after a slow frame.
enter() {
    kill -STOP "$pid"
    xdotool key "$1" type "$2"
    xdotool key Return "${@:3}"
    kill -CONT "$pid"
}
