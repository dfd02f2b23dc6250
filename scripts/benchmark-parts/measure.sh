# The measuring half of scripts/benchmark, which sets the variables used here.
# Each part adds lines to $samples: case, engine, nanoseconds or another figure. A case's lines pair up in order.
# shellcheck shell=bash disable=SC2154

samples=$scratch/samples
shapes=(fork-join burst chain stencil prebuilt-stencil small-loop small-jobs)

# Runs the program, and shows its messages only if it fails.
program() {
    "$bench" "$@" 2>"$scratch/messages" || {
        cat "$scratch/messages" >&2
        fail "chikajobs-bench $* failed"
    }
}

gbench() {
    program gbench --threads 2 --calibration "$scratch/calibration.json" "$@"
}

# One calibration for every process, and what to say about the machine and the peers.
prepare() {
    program run fork-join --set leaf=0 --repetitions 1 --out "$scratch/calibration.json" >/dev/null
    gbench --benchmark_list_tests >"$scratch/benchmarks"
    gbench --benchmark_filter=^plain-threads --benchmark_min_time=0.001 --benchmark_format=json >"$scratch/context.json"
    peers=$(jq -r '[.context | keys[] | select(IN("tbb", "openmp", "taskflow"))] | join(",")' "$scratch/context.json")
    [[ -n $peers ]] || fail "the program was built without oneTBB, OpenMP and Taskflow: see scripts/setup"
}

begin_part() {
    : >"$samples"
    kept=0 repeated=0 unsteady=0
    was_steady=false
}

has_two_cores() {
    gbench --benchmark_filter=^plain-threads --benchmark_min_time=0.008 --benchmark_format=csv >"$scratch/plain"
    awk -F, 'END { exit !($NF >= 1.9) }' "$scratch/plain"
}

# Keeps the lines that a command prints, if two plain threads ran at 1.9 times one before and after it.
guarded() {
    local attempt
    for attempt in 1 2 3; do
        for _ in 1 2 3; do
            $was_steady || ! has_two_cores || was_steady=true
        done
        "$@" >"$scratch/round"
        $was_steady && has_two_cores && break
        was_steady=false
        if ((attempt < 3)); then ((++repeated)); else ((++unsteady)); fi
    done
    ((++kept))
    cat "$scratch/round" >>"$samples"
}

engines_of() {
    grep -E "^$1/(chika|serial|${peers//,/|})/" "$scratch/benchmarks" | cut -d/ -f2
}

# Each engine in a process of its own, whose figure is the median of five stretches.
time_shape() {
    local engine
    for engine in $(engines_of "$1" | shuf); do
        gbench --benchmark_filter="^$1/$engine/" --benchmark_min_time=0.004 --benchmark_repetitions=5 \
            --benchmark_format=csv >"$scratch/csv"
        awk -F, -v OFS='\t' -v shape="$1" -v engine="$engine" '/_median"/ { print shape, engine, $3 * 1000 }' "$scratch/csv"
    done
}

measure_speed() {
    local chosen round shape
    chosen=$(printf '%s\n' "${shapes[@]}" | grep -E -- "$only") || fail "no shape matches '$only': ${shapes[*]}"
    for ((round = 0; round < ${rounds:-30}; ++round)); do
        for shape in $(shuf <<<"$chosen"); do guarded time_shape "$shape"; done
    done
}

measure_rest() {
    local round engine
    for ((round = 0; round < ${rounds:-1}; ++round)); do
        for engine in $(engines_of wake | shuf); do
            gbench --benchmark_filter="^(wake|idle|trickle)/$engine/" --benchmark_min_time=0.8 \
                --benchmark_format=json >"$scratch/json"
            jq -r --arg engine "$engine" '.benchmarks[] | (.name | split("/")[0]) as $name
                | if $name == "wake" then ["p50", .p50_ns], ["p99", .p99_ns], ["worst", .worst_ns]
                  else [$name, .cpu_time / .real_time] end
                | [.[0], $engine, .[1]] | @tsv' "$scratch/json" >>"$samples"
        done
    done
}

# One round of `run`. A case that an engine skips has the reason in place of a time.
time_scenario() {
    program run "$@" --processes 1 --calibration "$scratch/calibration.json" --out "$scratch/json" >/dev/null
    jq -r '.cases as $cases | $cases[] | . as $case
        | [.parameters | to_entries[] | select(. as $p | any($cases[]; .parameters[$p.key] != $p.value))
           | "\(.key)=\(.value)"] as $swept
        | [([.scenario] + $swept | join(" ")), .engine, .message // (.busyNs // .wallNs).median] | @tsv' "$scratch/json"
}

# time_scenarios ROUNDS THREADS PEERS FILE...
time_scenarios() {
    local count=${rounds:-$1} threads=$2 engines=chika,$3 round file files=("${@:4}") contested
    for ((round = 0; round < count; ++round)); do
        contested=()
        for file in "${files[@]}"; do
            [[ $(basename "$file" .json) =~ $only ]] || continue
            guarded time_scenario "$file" --threads "$threads" --engine "$engines"
            # One that every peer skips need not run again.
            if awk -F'\t' '$2 != "chika" && $3 ~ /^[0-9]/ { found = 1 } END { exit !found }' "$scratch/round"; then
                contested+=("$file")
            fi
        done
        ((${#contested[@]} > 0)) || fail "no peer runs a scenario that matches '$only'"
        mapfile -d '' files < <(shuf -z -e -- "${contested[@]}")
    done
}

# Sets `scenarios` to the shipped ones, and the workflows at 10 us a task on average.
gather_scenarios() {
    local file name tasks
    scenarios=("$root"/scenarios/*.json)
    [[ -n $workflows ]] || return 0
    for file in "$workflows"/*.json; do
        name=$(basename "$file" .json)
        [[ $name =~ $only ]] || continue
        tasks=$(jq '.workflow.specification.tasks | length' "$file")
        program import "$file" --total-work "$((tasks * 10))us" --out "$scratch/json" >/dev/null
        mkdir -p "$scratch/workflows"
        jq --arg name "$name" '.name = $name' "$scratch/json" >"$scratch/workflows/$name.json"
        scenarios+=("$scratch/workflows/$name.json")
    done
}

measure_scenarios() {
    gather_scenarios
    time_scenarios 6 2 "$peers" "${scenarios[@]}"
}

measure_crowded() {
    [[ $peers == *tbb* ]] || fail "the part 'crowded' needs oneTBB"
    gather_scenarios
    time_scenarios 5 8 tbb "${scenarios[@]}"
}

measure_outside() {
    time_scenarios 10 2 "$peers" "$parts_folder/outside-threads.json"
}

store() {
    jq -R -n -r -L "$parts_folder" --arg part "$1" --slurpfile run "$scratch/context.json" \
        --argjson guard "{\"kept\": $kept, \"repeated\": $repeated, \"unsteady\": $unsteady}" \
        'include "tables"; stored($part; $run[0].context; $guard)' "$samples" >"$scratch/stored"
    mv "$scratch/stored" "$out/$1.json"
}
