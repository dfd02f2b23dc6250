#include <fmt/format.h>

#include <cmath>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/outputs.hpp"
#include "cli/part_options.hpp"
#include "engines/registry.hpp"
#include "explain/difference.hpp"
#include "explain/explanation.hpp"
#include "measure/machine.hpp"
#include "measure/scheduler_costs.hpp"
#include "measure/tracing.hpp"
#include "report/text_table.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct AnalyzeOptions {
    std::string file, otherFile, frameMark;
    bool json = false;
    bool details = false;
    std::optional<std::string> frame, costs, failOn, threads, frameBudget;
    std::vector<std::string> predict, faster, without, deadlines;
    PartOptions part;
};

// "8", or "4+8x0.5" for four cores and eight of half the speed.
trace::Machine ParseMachine(std::string_view text) {
    trace::Machine machine;
    for (const std::string_view group : Split(text, '+')) {
        const std::vector<std::string_view> words = Split(group, 'x');
        const std::optional<double> speed = words.size() == 1 ? 1 : ParseNumber(words[1]);
        if (words.size() > 2 || !speed)
            throw InputError("--predict takes cores such as 8 or 4+8x0.5, not " + Quoted(text));
        machine.push_back({ParseCount("--predict", words[0], trace::kMaximumPredictedThreads), *speed});
    }
    return machine;
}

std::vector<trace::Machine> ParsePredict(std::span<const std::string> options) {
    std::vector<trace::Machine> machines;
    for (const std::string& option : options) {
        for (const std::string_view word : Split(option, ',')) machines.push_back(ParseMachine(word));
    }
    return machines;
}

int64_t ParseLimit(std::string_view option, std::string_view text) {
    constexpr double kLongestNs = 3600e9;
    try {
        const double ns = ParseDuration(text);
        if (ns < 1 || ns > kLongestNs) throw InputError("takes a time above zero, up to an hour, not " + Quoted(text));
        return std::llround(ns);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", option, error.what()));
    }
}

// A name may itself hold '='.
trace::Deadline ParseDeadline(const std::string& text) {
    const size_t equals = text.rfind('=');
    if (equals == std::string::npos)
        throw InputError("--deadline takes NAME=TIME, as in Mix=10ms, not " + Quoted(text));
    return {text.substr(0, equals), ParseLimit("--deadline", std::string_view(text).substr(equals + 1))};
}

trace::SchedulerCosts ParseCosts(std::string_view text) {
    const std::vector<std::string_view> words = Split(text, ',');
    const auto cost = [&](size_t index) {
        const double ns = ParseDuration(words[index]);
        if (ns > 1e9) throw InputError(Quoted(words[index]) + " is over the limit of 1 s");
        return std::llround(ns);
    };
    try {
        if (words.size() != 3) throw InputError("takes JOB,STEAL,WAKE, as in 40ns,200ns,25us");
        return {.jobNs = cost(0), .stealNs = cost(1), .wakeNs = cost(2)};
    } catch (const InputError& error) {
        throw InputError(fmt::format("--costs: {}", error.what()));
    }
}

trace::SchedulerCosts CostsHere() {
    if (const auto measured = MeasureSchedulerCosts()) return *measured;
    SayWarning("no second CPU is free to measure the scheduler's costs, so typical ones are used; --costs sets them");
    return {};
}

// A job's name may itself hold '='.
trace::Speedup ParseSpeedup(const std::string& text, const trace::Trace& trace) {
    if (std::ranges::count(trace.names, text) > 0) return {text};
    const size_t equals = text.rfind('=');
    const std::string name = text.substr(0, equals);
    if (std::ranges::count(trace.names, name) == 0) {
        const std::vector<std::string_view> names(trace.names.begin() + 1, trace.names.end());
        throw InputError(fmt::format("--faster: the trace has no job named {}{}", Quoted(name), Suggest(name, names)));
    }
    const std::optional<double> factor = ParseNumber(Trim(text.substr(equals + 1)));
    if (!factor) throw InputError("--faster takes NAME or NAME=FACTOR, as in physics=1.5, not " + Quoted(text));
    return {name, *factor};
}

// Either name may itself hold ':'.
trace::NamedDependency ParseDependency(const std::string& text, const trace::Trace& trace) {
    const std::vector<std::string_view> names(trace.names.begin() + 1, trace.names.end());
    std::string unknown;
    for (size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
        trace::NamedDependency ends{text.substr(0, colon), text.substr(colon + 1)};
        const bool knowsFirst = std::ranges::count(names, ends.prerequisite) > 0;
        if (knowsFirst && std::ranges::count(names, ends.dependent) > 0) return ends;
        if (knowsFirst || unknown.empty()) unknown = knowsFirst ? ends.dependent : ends.prerequisite;
    }
    if (unknown.empty())
        throw InputError("--without takes PREREQUISITE:DEPENDENT, as in Audio:Cull, not " + Quoted(text));
    throw InputError(
        fmt::format("--without: the trace has no job named {}{}", Quoted(unknown), Suggest(unknown, names)));
}

// Whether the argument names a scenario instead of a trace. If no such file exists, it may name a shipped scenario. An
// existing file is a scenario if it does not look like a trace and contains the key "steps".
bool IsScenario(const std::string& argument) {
    std::error_code error;
    const std::filesystem::path path = PathOf(argument);
    if (!std::filesystem::exists(path, error)) {
        const auto isCalledSo = [&](const std::string& file) { return PathOf(file).stem() == path.filename(); };
        return std::ranges::any_of(ShippedScenarios(), isCalledSo);
    }
    return std::filesystem::is_regular_file(path, error) && std::filesystem::file_size(path, error) <= kMaxFileBytes &&
           !trace::LooksLikeTrace(path) && ReadFile(argument).find("\"steps\"") != std::string::npos;
}

void RecordScenario(const AnalyzeOptions& options, const std::string& path) {
    const std::vector<Point> points = LoadPoints(FindScenarios({&options.file, 1}), {});
    const Point& point = points.at(0);
    if (points.size() > 1)
        SayWarning("this is the first of " + Counted(points.size(), "point") +
                   " in the sweep; `run --set --trace` records another");
    const uint32_t threads = options.threads ? ParseThreads({&*options.threads, 1}).at(0)
                                             : point.threads.value_or(std::max(ThisMachine().cpus, 2U));
    RecordTrace(point.RequestFor(kChikaEngine, threads, CalibrationFrom("")), path);
}

ExitStatus JudgeRaces(const Explanation& explanation) {
    const trace::RaceReport& report = explanation.summary.races;
    if (!report.races.empty()) {
        SayError(Counted(report.races.size(), "race") + " found");
        return ExitStatus::Failure;
    }
    if (const std::string why = trace::WhyIncomplete(explanation.Outline()); !why.empty()) {
        throw InputError("races are not ruled out, because the trace " + why);
    }
    if (!report.partial.empty()) throw InputError(report.partial + " Record a shorter run.");
    if (explanation.summary.accesses == 0) {
        throw InputError("the trace can show no race, because it declares no data: add CHIKA_READS and CHIKA_WRITES");
    }
    return ExitStatus::Success;
}

trace::Recording Open(const std::string& path, const std::string& shownAs, const AnalyzeOptions& options,
                      trace::WindowSizes sizes = {}) {
    trace::Recording recording(PathOf(path), {.frameMark = options.frameMark}, sizes);
    for (const std::string& warning : recording.Outline().warnings) SayWarning(fmt::format("{}: {}", shownAs, warning));
    return recording;
}

void Print(const std::string& answer, const AnalyzeOptions& options) {
    const Outputs terminal({}, {});
    terminal.Print(!options.json && terminal.TakesColour() ? Highlighted(answer, Colour::Yes) : answer);
}

ExitStatus ExplainDifference(const AnalyzeOptions& options) {
    const trace::Recording before = Open(options.file, options.file, options);
    const trace::Recording after = Open(options.otherFile, options.otherFile, options);
    Print(options.json ? DifferenceJson(before, after) : DifferenceText(before, after), options);
    return ExitStatus::Success;
}

ExitStatus Analyze(const AnalyzeOptions& options) {
    if (!options.otherFile.empty()) return ExplainDifference(options);
    Questions questions{.machines = ParsePredict(options.predict)};
    std::ranges::transform(options.deadlines, std::back_inserter(questions.deadlines), ParseDeadline);
    const int64_t budgetNs = options.frameBudget ? ParseLimit("--frame-budget", *options.frameBudget) : 0;
    const bool predicts = !options.predict.empty() || !options.faster.empty() || !options.without.empty();
    if (options.costs && !predicts)
        throw InputError("--costs is for predictions: add --predict, --faster or --without");
    if (options.costs) questions.costs = ParseCosts(*options.costs);
    if (options.failOn && *options.failOn != "races")
        throw InputError("--fail-on takes races, not " + Quoted(*options.failOn));
    const bool isScenario = IsScenario(options.file);
    if (options.threads && !isScenario)
        throw InputError("--threads is for running a scenario; --predict is for a trace");

    if (options.part.IsGiven() && options.frame) throw InputError("--frame cannot be given with --from or --to");

    const TemporaryFile recorded("scenario.chika");
    if (isScenario) RecordScenario(options, recorded.Path());
    // Races can be ruled out only if the whole trace is loaded at once, which takes about 150 bytes for each event.
    constexpr uint64_t kMostEventsInOnePiece = 20'000'000;
    const trace::WindowSizes sizes =
        options.failOn ? trace::WindowSizes{.whole = kMostEventsInOnePiece} : trace::WindowSizes{};
    trace::Recording recording = Open(isScenario ? recorded.Path() : options.file, options.file, options, sizes);
    recording.SetFrameBudget(budgetNs);
    if (budgetNs > 0 && trace::Frames(recording.Outline()).empty())
        throw InputError("--frame-budget: the trace has no frames; call FrameMark(), or give --frame-mark");
    const Subject subject(
        recording, options.part.RangeIn(recording),
        options.frame ? std::optional(trace::ChooseFrame(recording.Outline(), *options.frame)) : std::nullopt);
    const trace::Trace& trace = *subject.detail;
    for (const std::string& text : options.faster) questions.speedups.push_back(ParseSpeedup(text, trace));
    for (const std::string& text : options.without) questions.without.push_back(ParseDependency(text, trace));
    if (predicts && !options.costs) questions.costs = CostsHere();

    const Explanation explanation = [&] {
        const ProgressBar bar;
        questions.progress = [&](double share) {
            if (recording.IsLong()) bar.Show(share, "analysing");
            return true;
        };
        return Explain(subject, std::move(questions));
    }();
    for (const trace::DeadlineReport& report : explanation.summary.deadlines) {
        const std::vector<std::string_view> names(trace.names.begin() + 1, trace.names.end());
        const std::string& name = report.deadline.name;
        if (report.runs == 0)
            throw InputError(
                fmt::format("--deadline: no job or scope named {} ran{}", Quoted(name), Suggest(name, names)));
    }
    Print(options.json ? ExplanationJson(explanation) : ExplanationText(explanation, options.details), options);
    return options.failOn ? JudgeRaces(explanation) : ExitStatus::Success;
}

}  // namespace

Command AddAnalyze(CLI::App& program) {
    const auto options = std::make_shared<AnalyzeOptions>();
    CLI::App& parser =
        *program.add_subcommand("analyze", "Explain a trace: slow frames, hangs, races, advice and predictions");
    parser.add_option("TRACE", options->file, "A .chika capture or a Chrome trace; or a scenario to run and record")
        ->required()
        ->type_name("");
    CLI::Option* other =
        parser.add_option("OTHER_TRACE", options->otherFile, "A later trace: explain why it is slower")->type_name("");
    parser
        .add_option("--frame-mark", options->frameMark,
                    "The slice or instant that marks frames in another tool's trace")
        ->type_name("NAME");
    parser.add_flag("--json", options->json, "Print JSON, with every list in full");
    const size_t forBothForms = parser.get_options().size();
    parser.add_flag("--details", options->details, "Add the critical path, and the times of threads, names and locks");
    parser.add_option("--frame-budget", options->frameBudget, "Take the frames over this time as the hitches")
        ->type_name("TIME");
    AddRepeatable(parser, "--deadline", options->deadlines, "NAME=TIME",
                  "Count the jobs of that name that end too late");
    parser.add_option("--frame", options->frame, "Explain one frame")->type_name("N|worst");
    options->part.AddTo(parser);
    AddRepeatable(parser, "--predict", options->predict, "2,8,4+8x0.5",
                  "Predict the time on these cores; x0.5 is half the speed");
    AddRepeatable(parser, "--faster", options->faster, "NAME[=2]", "Predict the time if these jobs were twice as fast");
    AddRepeatable(parser, "--without", options->without, "A:B", "Predict the time if B did not wait for A");
    parser.add_option("--fail-on", options->failOn, "Exit with 1 if there is a race, or 2 if one is not ruled out")
        ->type_name("races");
    parser.add_option("--threads", options->threads, "Threads to run a scenario on (default: as in `run`)")
        ->type_name("N");
    parser.add_option("--costs", options->costs, "The scheduler's costs in predictions (default: measured now)")
        ->type_name("JOB,STEAL,WAKE");
    const std::vector<CLI::Option*> all = parser.get_options();
    for (CLI::Option* option : std::span(all).subspan(forBothForms)) other->excludes(option);
    parser.footer(
        "Examples:\n"
        "  chikajobs-bench analyze game.chika --frame-budget 16.7ms --deadline Mix=10ms\n"
        "  chikajobs-bench analyze game.chika --frame worst --predict 2,8 --faster Physics\n"
        "  chikajobs-bench analyze yesterday.chika today.chika");
    return {&parser, [options] { return Analyze(*options); }};
}

}  // namespace chika::bench
