# From samples to a file in results/, and from that to Markdown.
include "statistics";

# Reads lines of case, engine and figure. A case is {name, figures: {engine: [...]}, skipped: {engine: reason}}.
def stored($part; $context; $guard):
    (reduce (inputs | split("\t")) as [$name, $engine, $figure] ({};
        if $figure | test("^[0-9]") then .[$name].figures[$engine] += [$figure | tonumber]
        else .[$name].skipped[$engine] = $figure end)
     | to_entries | map({name: .key} + .value | tojson)) as $cases
    | {part: $part, date: $context.date[:10], machine: $context.machine, build: $context.chikajobs,
       peers: ($context | {tbb, openmp, taskflow} | map_values(values)), guard: $guard}
    | tojson[:-1] + ",\"cases\":[\n" + ($cases | join(",\n")) + "\n]}";

def titles: {chika: "ChikaJobs", tbb: "oneTBB", openmp: "OpenMP", taskflow: "Taskflow"};

def fixed($places):
    (. * pow(10; $places) | round | tostring) as $digits
    | (("0" * ($places + 1 - ($digits | length)) // "") + $digits)
    | if $places == 0 then . else .[:-$places] + "." + .[-$places:] end;
def three_figures: fixed(if . >= 100 then 0 elif . >= 10 then 1 else 2 end);
def duration:
    if . >= 1e6 then "\(. / 1e6 | three_figures) ms" elif . >= 1e3 then "\(. / 1e3 | three_figures) us"
    else "\(three_figures) ns" end;
def with_interval: (.ratio | fixed(2)) + if .low then " (\(.low | fixed(2)) to \(.high | fixed(2)))" else "" end;
def verdict: if . then "met" else "MISSED" end;
def as_text: gsub("(?<mark>[\\\\`*_\\[\\]<>|&~$])"; "\\\(.mark)");

def row: "| " + join(" | ") + " |";
def table($headings; rows): ($headings | row), ($headings | map("---") | row), (rows | row), "";

def shapes: [
    {name: "fork-join", title: "fork-join: fib(25), a job", jobs: 121392, target: 0.7},
    {name: "burst", title: "burst: 30,000 from one thread, a job", jobs: 30000, target: 0.5},
    {name: "chain", title: "chain: 20,000, built and run, a job", jobs: 20000, target: 0.6},
    {name: "stencil", title: "stencil: 16 by 1,000, built and run, a job", jobs: 16000, target: 0.4},
    {name: "prebuilt-stencil", title: "the same stencil, built beforehand, a job", jobs: 16000, target: 0.7},
    {name: "small-loop", title: "small loop: 32 chunks, 4.7 us of work", jobs: 1, target: 0.9},
    {name: "small-jobs", title: "128 jobs of 1 us", jobs: 1, target: 0.9, speedup: 1.75}
];

def speed($peers):
    (.cases | INDEX(.name)) as $cases
    | [shapes[] | . + ($cases[.name] // empty)] as $rows
    | table(["shape", titles["chika", $peers[]], "ours / the best (95%)", "target"];
        $rows[] | . as $row | .figures as $times
        | paired($times.chika; [$times[$peers[]] | values] | min_by(median)) as $ratio
        | [.title, ($times["chika", $peers[]] | if . then median / $row.jobs | duration else "-" end),
           ($ratio | with_interval), "\(.target): \($ratio.ratio <= .target | verdict)"]),
      ($rows[] | select(.speedup) | paired(.figures.serial; .figures.chika) as $speedup
       | "Our speedup on \(.title) is \($speedup | with_interval); target \(.speedup): \($speedup.ratio >= .speedup | verdict).", "");

def rest($peers):
    (.cases | INDEX(.name)) as $cases
    | def figures($name): $cases[$name].figures["chika", $peers[]] | median;
      def share($name; $title; $most):
        [$title, (figures($name) * 100 | fixed(2) + "%"),
         "under \($most)%: \(($cases[$name].figures.chika | median) * 100 < $most | verdict)"];
    table(["", titles["chika", $peers[]], "target"];
        share("idle"; "CPU of an idle pool, in parts of one core"; 1),
        share("trickle"; "the same with one empty job every 16 ms"; 3),
        (("p50", "p99", "worst") | ["from scheduling to start after 16 ms of rest, \(.)", (figures(.) | duration), ""]));

def contests($peers):
    .cases | sort_by(.name) as $cases
    | [$peers[] as $peer | $cases[] | select(.figures[$peer])
       | {peer: $peer, name: (.name | as_text), ours: .figures.chika, theirs: .figures[$peer]}
       | . + paired(.ours; .theirs)] as $all
    | table(["against", "cases", "ours / theirs, geometric mean (95%)", "under 1", "no case wholly above 1.05"];
        $peers[] as $peer | $all | map(select(.peer == $peer)) | select(length > 0)
        | (map([.ours, .theirs] | transpose | map(.[0] / .[1])) | transpose | map(geometric_mean) | estimate) as $rounds
        | (map(.ratio) | geometric_mean) as $mean
        | ($rounds | map_values(. * $mean / $rounds.ratio)) as $overall
        | [titles[$peer], (length | tostring), ($overall | with_interval), ($mean < 1 | verdict),
           (all((.low // .ratio) <= 1.05) | verdict)]),
      ($all | map(select(.ratio > 1.02)) | sort_by(-.ratio) | select(length > 0)
       | table(["over 2% slower in", "than", "our time", "theirs", "ours / theirs (95%)"];
           .[] | [.name, titles[.peer], (.ours, .theirs | median | duration), with_interval])),
      ([$cases[] | (.name | as_text) as $name | .skipped // {} | to_entries | group_by(.value)[]
        | [$name, (map(titles[.key]) | join(", ")), .[0].value]] | select(length > 0)
       | table(["skipped", "by", "because"]; .[]));

def markdown:
    [("tbb", "openmp", "taskflow") as $peer | select(any(.cases[]; .figures[$peer] or .skipped[$peer])) | $peer] as $peers
    | "### " + {speed: "Microbenchmarks on two threads", rest: "A pool at rest", scenarios: "Scenarios on two threads",
                crowded: "Scenarios on eight threads", outside: "Four outside threads"}[.part], "",
      (if .part == "speed" then speed($peers) elif .part == "rest" then rest($peers) else contests($peers) end),
      "Rounds: \([.cases[].figures.chika | length] | max)."
      + (.guard | if .kept == 0 then "" else " Of \(.kept) turns, \(.unsteady) never had two whole cores;"
          + " \(.repeated) attempts were discarded for that reason." end),
      "\(.date); \(.machine); \(.build); \([.peers[$peers[]]] | join("; ")).", "";
