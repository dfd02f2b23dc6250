#!/usr/bin/env bash
# Uses the start screen, the menus and the dialogs with only the keyboard.
# usage: xvfb-run keyboard_test.sh VIEWER
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
mkdir -p "$scratch/files/traces"
cp "$samples/level.json" "$scratch/files/traces"
cd "$scratch/files"

start "$1"
expect "it starts empty" 'is[runs] == 0'
xdotool key Down Return
expect "the start screen's first row opens the dialog" 'is[typing]'
xdotool key Down Down Return Up Return
expect "the arrows choose a folder and then a file" 'is[runs] == 1 && !is[typing]'

xdotool key F10
expect "F10 opens a menu" 'is[menu]'
xdotool key 3 Escape
expect "a menu takes all keys until Esc" '!is[menu] && is[tab] == 1'
xdotool key F10 Right Down Return
expect "the second enabled item of View goes to the slowest frame" '!is[menu] && is[frame] == 0'
click 20 10
expect "the pointer opens a menu" 'is[menu]'
xdotool key Up Up Return
expect "and the keys choose Close all" 'is[runs] == 0 && !is[menu]'
xdotool key ctrl+k
expect "Ctrl+K asks for an address" 'is[typing]'
xdotool key Escape
expect "Esc closes that dialog" '!is[typing] && !is[follows]'
quit

# From here on the keys are given by their codes, since the Russian layout has no Latin letters to name them by.
command -v setxkbmap >/dev/null && setxkbmap ru
start "$1"
expect "it starts empty again" 'is[runs] == 0'
xdotool key Down Down Down Return
expect "the start screen offers the recent file" 'is[runs] == 1 && is[frame] == -1'
xdotool key 42
expect "the key of G works in a Cyrillic layout" 'is[frame] == 0'
xdotool key ctrl+32
expect "and so does Ctrl+O" 'is[typing]'
xdotool key ctrl+24
wait "$pid"
