#!/usr/bin/env bash
# usage: xvfb-run command_line_test.sh VIEWER
set -euo pipefail
viewer=$1
level=$(cd "$(dirname "$0")/samples" && pwd)/level.json
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_STATE_HOME=$scratch

fail() {
    echo "FAILED: $*"
    exit 1
}

# refuses MESSAGE COMMAND...
refuses() {
    local status=0
    "${@:2}" 2>message || status=$?
    [[ $status == 2 && $(<message) == *"$1"* ]] || fail "${*:2} ended with $status: $(<message)"
    [[ ! -e refused.png ]] || fail "${*:2} wrote a picture"
}

"$viewer" "$level" --screenshot plain.png --size 800x500
[[ $(od -An -tx1 -N24 plain.png | tr -d ' \n') == 89504e47*00000320000001f4 ]] || fail "not a PNG of 800x500"
"$viewer" "$level" --screenshot - --size 800x500 | cmp - plain.png || fail "the same view gave another picture"
"$viewer" "$level" --screenshot at.png --size 800x500 --at 0.3ms
! cmp -s plain.png at.png || fail "--at changed nothing"
"$viewer" "$level" --screenshot worst.png --size 800x500 --frame worst
! cmp -s plain.png worst.png || fail "--frame changed nothing"

"$viewer" "$level" --screenshot budget.png --size 800x500 --frame-budget 0.5ms
! cmp -s plain.png budget.png || fail "--frame-budget changed nothing"

refuses "did you mean 'graph'" "$viewer" "$level" --tab grahp --screenshot refused.png
refuses 'takes from 1ns' "$viewer" "$level" --frame-budget 0 --screenshot refused.png
refuses 'there is no display' env -u DISPLAY -u WAYLAND_DISPLAY XDG_RUNTIME_DIR="$scratch" "$viewer" "$level"
refuses 'missing.json' "$viewer" "$level" missing.json --screenshot refused.png
refuses 'needs a unit' "$viewer" "$level" --at 3 --screenshot refused.png
refuses 'past the end' "$viewer" "$level" --at 3s --screenshot refused.png
refuses 'choose from 0 to 1' "$viewer" "$level" --frame 2 --screenshot refused.png
refuses 'is not a size' "$viewer" "$level" --size 12 --screenshot refused.png
refuses 'nowhere/refused.png' "$viewer" "$level" --screenshot nowhere/refused.png
