#!/usr/bin/env bash
# Connects the viewer to a running game, whose job "Economy" is slow in every 25th frame.
# usage: xvfb-run live_test.sh VIEWER EXAMPLE_GAME
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$scratch"
exec {said}< <(exec "$2" spike live frames=1000000)
game=$!
read -r port <&"$said"
start "$1"
expect "it starts empty" 'is[runs] == 0'
enter ctrl+k "127.0.0.1:$port"

# A busy machine makes hitches of its own, so it may pause on others first.
for ((pauses = 0; pauses < 50; pauses++)); do
    expect "it pauses on a hitch" '!is[follows] && is[range] > 0'
    [[ ${is[heldBy]} != Economy ]] || break
    xdotool key p
    expect "P follows again" 'is[follows]'
done
[[ ${is[heldBy]} == Economy ]]

kill -KILL "$game"
xdotool key ctrl+s
expect "it outlives the game, and Ctrl+S saves" 'is[saved] && !is[failed]'
quit
"$1" capture-1.chika --frame worst --screenshot saved.png --size 800x500

status=0
"$1" --connect nonsense --screenshot refused.png 2>message || status=$?
[[ $status == 2 && $(<message) == *'is not HOST:PORT'* ]]
