#!/usr/bin/env bash
# Drives the viewer with a real pointer and keyboard, and checks the state that it prints after drawing.
# usage: xvfb-run window_test.sh VIEWER
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
point() { xdotool mousemove --window "$window" "$(x_of "$1")" "${2:-${is[rowY]}}"; }

cd "$samples"
start "$1"
expect "it starts empty" 'is[runs] == 0'

enter ctrl+o level.json
expect "Ctrl+O opens a file" 'is[runs] == 1 && is[labels] == 8 && !is[typing]'
whole=$((is[to] - is[from]))

point 300
anchor=$(x_of 300)
xdotool click --repeat 4 --delay 1 4
expect "the wheel zooms in" "is[to] - is[from] < $whole * 2 / 5"
(($(x_of 300) - anchor <= 3 && anchor - $(x_of 300) <= 3)) || { echo "FAILED: the zoom moved the pointer's time" && exit 1; }
from=${is[from]}
xdotool key d
expect "D pans" "is[from] > $from"
xdotool key Home
expect "Home shows all" "is[to] - is[from] == $whole"

point 850
xdotool click 1
expect "a click selects, and arrows appear" 'is[lines] > 0' publish
xdotool key bracketleft
expect "[ goes to the prerequisite" 1 mesh
xdotool key f
expect "F fits it" 'is[from] > 180000 && is[to] < 630000'
xdotool key Home Escape
expect "Esc clears the selection" "is[lines] == 0 && is[to] - is[from] == $whole" ''

point 650
xdotool mousedown 1
point 900
xdotool mouseup 1 key 3
expect "a drag measures, and the table follows" 'is[range] > 245000 && is[range] < 255000 && is[names] == 1'
xdotool key Escape
expect "Esc clears the range" 'is[range] == 0 && is[names] == 5'

enter slash textur
expect "/ searches, and its letters are no shortcuts" 'is[matches] == 1 && is[tab] == 3 && !is[typing]' texture

xdotool key space
expect "Space plays" 'is[playing] && is[playhead] > 0 && is[tab] == 2'
xdotool key space
expect "Space pauses" '!is[playing]'
point 500 "${is[rulerY]}"
xdotool click 1 key Right
expect "the ruler seeks, and Right steps to the next event" 'is[playhead] == 600000'

enter ctrl+shift+o other.json
expect "Ctrl+Shift+O compares" 'is[runs] == 2 && is[tab] == 4 && is[names] == 6 && is[to] > 1200000'
[[ $(xdotool getwindowname "$window") == 'level.json vs other.json - ChikaJobs' ]]

enter ctrl+o ../window_test.sh 1
expect "a bad file keeps what was open, and no key is lost" 'is[failed] && is[runs] == 2 && is[tab] == 1' texture
xdotool key F5
expect "F5 reloads" '!is[failed] && is[runs] == 2' ''

gutter=${is[left]}
xdotool key ctrl+minus
expect "smaller text is still painted" "is[left] < $gutter && is[painted]"

quit
