#!/usr/bin/env bash
# Drives the lanes, the graph and the simulation with a real pointer and keyboard.
# usage: xvfb-run workbench_test.sh VIEWER
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$scratch"

{
    echo '['
    for ((thread = 1; thread <= 64; thread++)); do
        echo "{\"ph\":\"X\",\"name\":\"job$thread\",\"pid\":1,\"tid\":$thread,\"ts\":0,\"dur\":100},"
        echo "{\"ph\":\"X\",\"name\":\"inner\",\"pid\":1,\"tid\":$thread,\"ts\":10,\"dur\":20},"
    done
} >wide.json
start "$1" wide.json
expect "64 threads fit" 'is[lanes] == 64 && is[shrunk] == 63'
click "$(x_of 50)" "${is[lastRowY]}"
expect "a job in a low lane can be clicked" 1 job64
xdotool key h
expect "H hides its lane" 'is[hidden] == 1 && is[lanes] == 63' ''
click 60 "${is[lastRowY]}" 3
expect "a right click hides another" 'is[hidden] == 2 && is[lanes] == 62'
click 60 "${is[rulerY]}"
expect "a click on their count shows them" 'is[hidden] == 0 && is[lanes] == 64'
click 60 "${is[lastRowY]}" 3
expect "it can be hidden again" 'is[hidden] == 1'
xdotool key u
expect "U shows it" 'is[hidden] == 0'
click 60 "${is[lastRowY]}"
expect "a click on a name expands the lane" 'is[shrunk] == 62'
xdotool key z
expect "Z stops the shrinking" 'is[shrunk] == 0 && is[lanes] < 20'
first=${is[rowY]}
xdotool key Down Down
expect "the first lane stays while the others scroll" "is[scroll] > 0 && is[rowY] == $first"

xdotool key 5
expect "5 shows the graph" 'is[tab] == 5 && is[nodes] == 64'
last=${is[nodeY]}
xdotool mousemove --window "$window" 100 500 click --repeat 3 --delay 1 4
expect "the wheel zooms the graph" "is[nodeY] > $last + 100"
last=${is[nodeY]}
xdotool mousedown 1 mousemove --window "$window" 100 450 mouseup 1
expect "a drag pans it" "is[nodeY] < $last - 40"
xdotool key 1

# The copy has no frames, and says where "mesh" was named.
sed -e '/"Frame"/d' -e 's/"job":2,"submitted"/"job":2,"file":"level.cpp","line":5,"submitted"/' \
    -e '/"ts":700,"id":5/s/,$//' "$samples/level.json" >level.json
seq 20 >level.cpp
enter ctrl+o level.json
expect "another file opens" 'is[lanes] == 2'
xdotool key 5
expect "the graph is of the new file" 'is[tab] == 5 && is[nodes] == 5'
click "${is[nodeX]}" "${is[nodeY]}"
expect "a click on a node selects its job in the timeline" 'is[lines] > 0' publish
xdotool key ctrl+e
expect "Ctrl+E saves the graph" 'is[saved]'
grep -q 'n0 -> n1' graph-1.dot
click "$(x_of 500)" "${is[rowY]}"
expect "a job shows the source around its line" 'is[source] == 7' mesh

xdotool key 6
expect "What if simulates the run as it was" 'is[simulated] && is[runs] == 2 && is[threads] == 2 && is[predicted] > 0'
xdotool key period period
expect "the full stop adds threads" 'is[simulated] && is[threads] == 4'
xdotool key comma comma comma
expect "the comma takes them away" 'is[simulated] && is[threads] == 1'
before=${is[predicted]}
xdotool key Escape x
expect "X speeds up what gains most" "is[changes] == 1 && is[predicted] < $before" ''
click "$(x_of 850)" "${is[rowY]}"
expect "the recorded run can still be clicked" 1 publish
xdotool key b
expect "B drops a dependency" 'is[changes] == 2 && is[simulated]'
click 400 $((is[bottom] + 101))
expect "a click in the list speeds up the second name" 'is[changes] == 3 && is[simulated]'
xdotool key Escape Escape
expect "Esc ends the simulation" '!is[simulated] && is[runs] == 1 && is[tab] == 1'
quit
