#!/usr/bin/env bash
# Moves through a capture of the example game, with windows so small that it counts as long.
# usage: xvfb-run long_capture_test.sh VIEWER EXAMPLE_GAME
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$scratch"
"$2" frames=100 workers=1 unpaced out=game.chika >/dev/null

start "$1" game.chika --internal-window-events 1000 --frame 3 --frame-budget 1us --tab graph
expect "--frame and --tab choose where it opens" 'is[frame] == 3 && is[tab] == 5 && is[nodes] > 0'
click $((is[right] - 2)) "${is[stripY]}"
expect "a click on the capture's strip loads another window" 'is[frame] > 80 && is[nodes] > 0'
frame=${is[frame]}
xdotool key Prior
expect "PgUp steps back" "is[frame] == $frame - 1"
quit
