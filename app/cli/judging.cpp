#include "cli/judging.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "report/markdown.hpp"
#include "report/verdicts.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

Metric ParseMetric(std::string_view text) {
    const auto* word = std::ranges::find_if(kMetricWords, [&](auto choice) { return SameWord(choice, text); });
    if (word == std::end(kMetricWords))
        throw InputError("unknown metric " + Quoted(text) + Suggest(text, kMetricWords));
    return static_cast<Metric>(word - kMetricWords);
}

// A bare 0.5 could be either half a percent or a half.
double ParseThreshold(std::string_view text) {
    text = Trim(text);
    const auto percent = text.ends_with('%') ? ParseNumber(Trim(text.substr(0, text.size() - 1))) : std::nullopt;
    if (!percent || *percent <= 0) {
        throw InputError("--threshold takes a percentage above zero with its sign, as in 5%, not " + Quoted(text));
    }
    return *percent / 100;
}

}  // namespace

void JudgingOptions::AddTo(CLI::App& parser) {
    parser.add_option("--metric", metric, "What to judge: wall (default), cpu or frameP99")->type_name("NAME");
    parser.add_option("--threshold", threshold, "The least change that matters (default: 5%)")->type_name("N%");
    parser.add_flag("--strict", strict, "Exit with 3 if a case is inconclusive");
    parser.add_option("--markdown", markdown, "Write the verdicts for a pull request; - is stdout")->type_name("FILE");
    parser.add_option("--junit", junit, "Write them as JUnit XML")->type_name("FILE");
    parser.add_option("--out", out, "Write them as JSON, with the samples")->type_name("FILE");
}

Comparison JudgingOptions::Begin() const {
    Comparison comparison;
    comparison.metric = ParseMetric(metric);
    comparison.threshold = ParseThreshold(threshold);
    comparison.strict = strict;
    return comparison;
}

Outputs JudgingOptions::CheckOutputs(std::span<const std::string> inputs) const {
    return {{markdown, junit, out}, inputs};
}

ExitStatus JudgingOptions::Conclude(const Comparison& comparison, const Outputs& outputs) const {
    // An interruption that leaves nothing must not replace an earlier file.
    if (comparison.interrupted && comparison.findings.empty()) return ExitStatus::Interrupted;
    if (!markdown.empty()) WriteFile(markdown, RenderMarkdown(comparison));
    if (!junit.empty()) WriteFile(junit, RenderJunit(comparison));
    if (!out.empty()) WriteFile(out, RenderJson(comparison));
    outputs.Print(RenderTable(comparison));
    for (const std::string& warning : comparison.warnings) SayWarning(warning);

    switch (comparison.Overall()) {
        case Outcome::Passed: return ExitStatus::Success;
        case Outcome::Failed: return ExitStatus::Failure;
        case Outcome::Interrupted: return ExitStatus::Interrupted;
        case Outcome::Inconclusive:
            SayWarning("INCONCLUSIVE: a regression is not ruled out" +
                       std::string(strict ? "" : "; --strict fails on this"));
            return strict ? ExitStatus::Inconclusive : ExitStatus::Success;
        case Outcome::Error: break;
    }
    const size_t errors = comparison.Count(Verdict::Error);
    SayError((errors > 0 ? Counted(errors, "case") + " could not" : "no case could") + " be compared");
    return ExitStatus::BadInput;
}

}  // namespace chika::bench
