#include <fmt/format.h>

#include <cmath>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "explain/explanation.hpp"
#include "measure/scheduler_costs.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct AnalyzeOptions {
    std::string file;
    bool json = false;
    std::optional<std::string> frame, costs;
    std::vector<std::string> predict, faster;
};

std::vector<uint32_t> ParsePredict(std::span<const std::string> options) {
    std::vector<uint32_t> threads;
    for (const std::string& option : options) {
        for (const std::string_view word : Split(option, ',')) {
            threads.push_back(ParseCount("--predict", word, trace::kMaximumPredictedThreads));
        }
    }
    return threads;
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

ExitStatus Analyze(const AnalyzeOptions& options) {
    Questions questions{.threads = ParsePredict(options.predict)};
    const bool predicts = !options.predict.empty() || !options.faster.empty();
    if (options.costs && !predicts) throw InputError("--costs is for predictions: add --predict or --faster");
    if (options.costs) questions.costs = ParseCosts(*options.costs);

    const trace::Trace trace = trace::ReadTrace(std::filesystem::path(options.file));
    for (const std::string& warning : trace.warnings) SayWarning(options.file + ": " + warning);
    if (options.frame) questions.frame = trace::ChooseFrame(trace, *options.frame);
    for (const std::string& text : options.faster) questions.speedups.push_back(ParseSpeedup(text, trace));
    if (predicts && !options.costs) questions.costs = CostsHere();

    const Explanation explanation = Explain(trace, std::move(questions));
    WriteFile(std::string(kStandardOutput), options.json ? ExplanationJson(explanation) : ExplanationText(explanation));
    return ExitStatus::Success;
}

}  // namespace

Command AddAnalyze(CLI::App& program) {
    const auto options = std::make_shared<AnalyzeOptions>();
    CLI::App& parser = *program.add_subcommand("analyze", "Explain a trace: critical path, advice and predictions");
    parser.add_option("TRACE", options->file, "A Chrome trace, plain or gzipped")->required()->type_name("");
    parser.add_flag("--json", options->json, "Print JSON, with every list in full");
    parser.add_option("--frame", options->frame, "Explain one frame, numbered from 0")->type_name("N|worst");
    AddRepeatable(parser, "--predict", options->predict, "1,2,64", "Predict the time on these numbers of threads");
    AddRepeatable(parser, "--faster", options->faster, "NAME[=2]", "Predict the time if these jobs were twice as fast");
    parser.add_option("--costs", options->costs, "The scheduler's costs in predictions (default: measured now)")
        ->type_name("JOB,STEAL,WAKE");
    parser.footer("Example:\n  chikajobs-bench analyze frame.json --frame worst --predict 2,8 --faster physics");
    return {&parser, [options] { return Analyze(*options); }};
}

}  // namespace chika::bench
