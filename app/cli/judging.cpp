#include "cli/judging.hpp"

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "report/html/page.hpp"
#include "report/markdown.hpp"
#include "report/verdicts.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {

namespace {

ExitStatus ConcludeInDoubt(const Comparison& comparison) {
    const auto unproven =
        std::ranges::find_if(comparison.findings, [&](auto& each) { return comparison.IsUnproven(each); });
    if (unproven == comparison.findings.end()) {
        SayWarning("INCONCLUSIVE: no case looks slower, but a regression is not ruled out; --strict fails on this");
        return ExitStatus::Success;
    }
    const bool looksSlower = LooksSlower(*unproven, comparison.threshold, comparison.minChangeNs);
    SayError(Quoted(unproven->name) +
             (looksSlower ? " looks slower, though the samples are too few or too noisy to be sure"
                          : " is " + std::string(WordFor(unproven->verdict)) + ", which --strict does not pass"));
    return ExitStatus::Inconclusive;
}

}  // namespace

void JudgingOptions::AddTo(CLI::App& parser) {
    parser.add_option("--metric", metric, "What to judge: wall (default), cpu or frameP99")->type_name("NAME");
    parser.add_option("--threshold", threshold, "The least change that matters (default: 5%)")->type_name("N%");
    parser.add_option("--min-change", minChange, "A smaller change does not matter, whatever its percentage")
        ->type_name("TIME");
    parser.add_option("--only", only, "Judge only the cases whose names match")->type_name("PATTERN");
    parser.add_flag("--strict", strict, "Exit with 3 if any case is inconclusive or removed");
    parser.add_option("--markdown", markdown, "Write the verdicts for a pull request; - is stdout")->type_name("FILE");
    parser.add_option("--junit", junit, "Write them as JUnit XML")->type_name("FILE");
    parser.add_option("--html", html, "Write them as a web page")->type_name("FILE");
    parser.add_option("--out", out, "Write them as JSON, with the samples")->type_name("FILE");
}

Comparison JudgingOptions::Begin() const {
    Comparison comparison;
    comparison.metric = ParseWord<Metric>("metric", metric, kMetricWords);
    comparison.threshold = ParsePercentage("--threshold", threshold);
    try {
        comparison.minChangeNs = ParseDuration(minChange);
    } catch (const InputError& error) {
        throw InputError(std::string("--min-change: ") + error.what());
    }
    comparison.only = NamePattern(only);
    comparison.strict = strict;
    return comparison;
}

Outputs JudgingOptions::CheckOutputs(std::span<const std::string> inputs) const {
    return {{markdown, junit, html, out}, inputs};
}

ExitStatus JudgingOptions::Conclude(const Comparison& comparison, const Outputs& outputs) const {
    // If the run was interrupted before it had any findings, leave existing output files as they are.
    if (comparison.interrupted && comparison.findings.empty()) return ExitStatus::Interrupted;
    if (!markdown.empty()) WriteFile(markdown, RenderMarkdown(comparison));
    if (!junit.empty()) WriteFile(junit, RenderJunit(comparison));
    if (!html.empty()) WriteFile(html, RenderHtml(comparison));
    if (!out.empty()) WriteFile(out, RenderJson(comparison));
    outputs.Print(RenderTable(comparison));
    for (const std::string& warning : comparison.warnings) SayWarning(warning);

    switch (comparison.Overall()) {
        case Outcome::Passed: return ExitStatus::Success;
        case Outcome::Failed: return ExitStatus::Failure;
        case Outcome::Interrupted: return ExitStatus::Interrupted;
        case Outcome::Inconclusive: return ConcludeInDoubt(comparison);
        case Outcome::Error: break;
    }
    const size_t errors = comparison.Count(Verdict::Error);
    SayError((errors > 0 ? Counted(errors, "case") + " could not" : "no case could") + " be compared");
    return ExitStatus::BadInput;
}

}  // namespace chika::bench
