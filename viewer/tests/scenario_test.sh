#!/usr/bin/env bash
# Opens a scenario, changes its settings, runs it again, and cancels a run.
# usage: xvfb-run scenario_test.sh VIEWER
set -euo pipefail
# shellcheck source=viewer/tests/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$scratch"
mkdir temporary
# shellcheck disable=SC2016 # a shell must never see this name
scenario='a $(touch ran) b.json'
cp "$samples/scenario.json" "$scenario"
sed -i 's/"version": 1,/& "name": "sample", "scheduler": {"workerCount": 1},/' "$scenario"

TMPDIR=$scratch/temporary start "$1" "$scenario"
expect "a scenario runs with the first value of each parameter" 'is[results] == 1 && is[runs] == 1 && is[tab] == 7'
[[ ${is[settings]} == chika,2threads,work=20us,count=8 && ! -e ran ]]

xdotool key period v type 30us
enter Tab 12
expect "Enter runs it again, beside the run before" 'is[results] == 2 && is[runs] == 2 && !is[running] && !is[typing]'
[[ ${is[settings]} == chika,3threads,work=30us,count=12 ]]

enter v nonsense
expect "the bench's error is shown, and the runs stay" 'is[failed] && is[results] == 2 && !is[running]'

# This run would take minutes, so the test ends in time only if it is stopped.
enter v 50s
expect "a long run starts" 'is[running] && !is[failed] && !is[typing]'
xdotool key 3
expect "the window answers meanwhile" 'is[running] && is[tab] == 3'
xdotool key Escape
expect "Esc cancels the run" '!is[running] && !is[failed] && is[results] == 2'
xdotool key F5
expect "F5 starts it again" 'is[running]'
xdotool key e
expect "E chooses the next engine" 'is[engine] == 1'
quit
[[ -z $(ls -A temporary) ]]
