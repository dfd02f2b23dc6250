#include "report/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "check/slowdown.hpp"
#include "report/escape.hpp"
#include "results/summary.hpp"
#include "support/duration.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kComparisonFormat = "chikajobs-comparison";
constexpr uint32_t kComparisonVersion = 1;
constexpr std::string_view kMetricNames[] = {"Wall time", "CPU time", "Frame time at p99"};

std::string Capitals(std::string_view word) {
    std::string capitals(word);
    for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
    return capitals;
}

std::string MedianText(const Finding& finding, const std::vector<double>& samples) {
    return finding.CountsMissedFrames() ? fmt::format("{:.4g}", Median(samples) - 1) : FormatDuration(Median(samples));
}

std::string SignedPercent(double fraction) {
    return fmt::format("{:+.1f}%", 100 * fraction);
}

// A count of missed frames often starts from none, where a percentage would mean nothing.
std::string ChangeText(const Finding& finding) {
    return finding.CountsMissedFrames()
               ? fmt::format("{:+.4g}", Median(finding.candidateNs) - Median(finding.baselineNs))
               : SignedPercent(finding.change->estimate);
}

std::string IntervalText(const Finding& finding) {
    if (!finding.change || !finding.change->interval || finding.CountsMissedFrames()) return "";
    return SignedPercent(finding.change->interval->low) + " to " + SignedPercent(finding.change->interval->high);
}

std::vector<std::string> VerdictRow(const Finding& finding) {
    const std::string_view word = WordFor(finding.verdict);
    std::vector cells{finding.verdict <= Verdict::Inconclusive ? Capitals(word) : std::string(word), finding.name};
    if (!finding.change) return cells;
    cells.insert(cells.end(), {MedianText(finding, finding.baselineNs), MedianText(finding, finding.candidateNs),
                               ChangeText(finding), IntervalText(finding),
                               fmt::format("{}+{}", finding.baselineNs.size(), finding.candidateNs.size())});
    return cells;
}

// Many cases often share one cause, which is then said once.
std::vector<std::string> NotesOn(const std::vector<Finding>& findings) {
    std::map<std::string_view, size_t> sharers;
    for (const Finding& finding : findings) ++sharers[finding.message];
    std::vector<std::string> notes;
    for (const Finding& finding : findings) {
        const size_t count = std::exchange(sharers[finding.message], 0);
        if (count == 0 || finding.message.empty()) continue;
        notes.push_back(fmt::format("{}{}: {}", finding.name, count > 1 ? " and " + Counted(count - 1, "other") : "",
                                    finding.message));
    }
    return notes;
}

std::string InOneLine(const Finding& finding) {
    std::string text(WordFor(finding.verdict));
    if (finding.change) text += ": " + ChangeText(finding);
    if (const std::string interval = IntervalText(finding); !interval.empty()) text += " (" + interval + ")";
    return finding.message.empty() ? text : text + "; " + finding.message;
}

// Returns the body of a JUnit element. It repeats the message, because many CI systems show only the body.
std::string JunitText(const Finding& finding, const Comparison& comparison) {
    std::string text = EscapeMarkup(finding.name + ": " + InOneLine(finding));
    if (!finding.change) return text;
    const auto side = [&](const std::string& name, const std::vector<double>& timesNs) {
        return fmt::format("{}, the median of {}, of {}", MedianText(finding, timesNs), timesNs.size(),
                           EscapeMarkup(name));
    };
    return fmt::format("{}\nbaseline: {}\ncandidate: {}\nthreshold: {:.3g}%", text,
                       side(comparison.baseline, finding.baselineNs), side(comparison.candidate, finding.candidateNs),
                       100 * ThresholdFor(finding, comparison.threshold, comparison.minChangeNs));
}

// Empty for a case that passes.
std::string_view JunitElement(const Finding& finding, const Comparison& comparison) {
    if (comparison.IsUnproven(finding)) return "failure";
    switch (finding.verdict) {
        case Verdict::Error: return "error";
        case Verdict::Failed:
        case Verdict::Slower: return "failure";
        case Verdict::Faster:
        case Verdict::Unchanged: return "";
        default: return "skipped";
    }
}

void WriteFinding(JsonWriter& json, const Finding& finding) {
    json.BeginObject().Key("name").String(finding.name).Key("verdict").String(WordFor(finding.verdict));
    if (!finding.message.empty()) json.Key("message").String(finding.message);
    if (finding.change) {
        json.Key("change").Number(finding.change->estimate);
        if (const auto& interval = finding.change->interval) {
            json.Key("interval").Numbers(std::vector{interval->low, interval->high});
        }
        for (auto [side, samples] :
             {std::pair("baseline", finding.baselineNs), std::pair("candidate", finding.candidateNs)}) {
            for (double& sample : samples) sample -= finding.CountsMissedFrames() ? 1 : 0;
            json.Key(fmt::format("{}{}", side, finding.CountsMissedFrames() ? "Missed" : "Ns")).Numbers(samples);
        }
    }
    if (!finding.changes.empty()) WriteChanges(json, finding.changes);
    json.End();
}

}  // namespace

std::string Headline(const Comparison& comparison) {
    std::vector<std::string> counts;
    for (size_t i = 0; i < std::size(kVerdictWords); ++i) {
        const auto verdict = static_cast<Verdict>(i);
        const size_t count = comparison.Count(verdict);
        if (count > 0) counts.push_back(Counted(count, WordFor(verdict), verdict == Verdict::Error ? "s" : ""));
    }
    const Outcome outcome = comparison.Overall();
    const std::string word = outcome == Outcome::Passed ? "passed" : Capitals(WordFor(outcome));
    return counts.empty() ? word : fmt::format("{} ({})", word, fmt::join(counts, ", "));
}

Section Tabulate(const Comparison& comparison) {
    std::vector<Finding> findings = comparison.findings;
    std::ranges::stable_sort(findings, {}, &Finding::verdict);

    Section section;
    section.title = fmt::format("{} of {} against {}, with a threshold of {:g}%",
                                kMetricNames[static_cast<size_t>(comparison.metric)], comparison.candidate,
                                comparison.baseline, 100 * comparison.threshold);
    if (comparison.minChangeNs > 0) section.title += " and " + FormatDuration(comparison.minChangeNs);
    for (const char* heading : {"verdict", "case"}) section.table.AddColumn(heading, TextTable::Align::Left);
    for (const char* heading : {"baseline", "candidate", "change"}) section.table.AddColumn(heading);
    section.table.AddColumn(fmt::format("{:g}% interval", 100 * kConfidence));
    section.table.AddColumn("samples");
    for (const Finding& finding : findings) section.table.AddRow(VerdictRow(finding));
    section.notes = NotesOn(findings);
    return section;
}

std::string RenderTable(const Comparison& comparison) {
    return Tabulate(comparison).Render() + Headline(comparison) + '\n';
}

std::string RenderJunit(const Comparison& comparison) {
    std::map<std::string_view, size_t> counts;
    std::string cases;
    double totalSeconds = 0;
    const auto add = [&](const Finding& finding) {
        const std::string_view element = JunitElement(finding, comparison);
        const double seconds = finding.CountsMissedFrames() ? 0 : Median(finding.candidateNs) * 1e-9;
        const std::string text = JunitText(finding, comparison);
        ++counts[element];
        ++counts["all"];
        totalSeconds += seconds;
        cases += fmt::format("    <testcase classname=\"chikajobs.{}\" name=\"{}\" time=\"{:.9f}\">\n",
                             WordFor(comparison.metric), EscapeMarkup(finding.name), seconds);
        if (!element.empty()) {
            cases +=
                fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", element, EscapeMarkup(InOneLine(finding)), text);
        }
        cases += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", text);
    };
    std::ranges::for_each(comparison.findings, add);
    if (comparison.interrupted) add({"the remaining cases", Verdict::Error, "interrupted"});
    if (comparison.Overall() == Outcome::Error && counts["error"] == 0) {
        add({"the comparison", Verdict::Error, "no case could be compared"});
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"chikajobs\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.9f}\">\n"
        "{}  </testsuite>\n</testsuites>\n",
        counts["all"], counts["failure"], counts["error"], counts["skipped"], totalSeconds, cases);
}

std::string RenderJson(const Comparison& comparison) {
    JsonWriter json;
    json.BeginObject().Key("format").String(kComparisonFormat).Key("version").Number(kComparisonVersion);
    json.Key("outcome").String(WordFor(comparison.Overall()));
    json.Key("baseline").String(comparison.baseline).Key("candidate").String(comparison.candidate);
    json.Key("metric").String(WordFor(comparison.metric)).Key("threshold").Number(comparison.threshold);
    if (comparison.minChangeNs > 0) json.Key("minChangeNs").Number(comparison.minChangeNs);
    json.Key("confidence").Number(kConfidence).Key("warnings").BeginArray();
    for (const std::string& warning : comparison.warnings) json.String(warning);
    json.End().Key("cases").BeginArray();
    for (const Finding& finding : comparison.findings) WriteFinding(json, finding);
    return json.End().End().Take();
}

}  // namespace chika::bench
