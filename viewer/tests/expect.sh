# shellcheck shell=bash
# Reads the states that the viewer prints, from the descriptor in $states, into the array "is".
declare -A is

# expect WHAT CONDITION [SELECTED]: reads states until the arithmetic holds and, if one is named, that job is selected.
expect() {
    local line field
    while read -r -t 60 line <&"${states:?}"; do
        for field in $line; do is[${field%%=*}]=${field#*=}; done
        if (($2)) && [[ ${is[selected]} == "${3-${is[selected]}}" ]]; then
            echo "ok: $1"
            return
        fi
    done
    echo "FAILED: $1: $2 ${3:-}; the last state was: $(declare -p is)"
    exit 1
}
