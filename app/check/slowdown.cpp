#include "check/slowdown.hpp"

#include <fmt/format.h>

#include <chika/trace/detail/text.hpp>

#include "support/files.hpp"
#include "support/json_writer.hpp"

namespace chika::bench {
namespace {

std::shared_ptr<const trace::Trace> TypicalPartOf(const trace::Recording& recording) {
    const std::vector<trace::TimeRange> windows = recording.Windows(recording.Outline().complete);
    std::shared_ptr<const trace::Trace> middle = recording.Load(windows[windows.size() / 2]);
    if (!middle->medianFrame.trace) return middle;
    const int64_t medianNs = middle->medianFrame.range.startNs;
    return recording.Load(
        *std::ranges::upper_bound(windows.begin(), windows.end() - 1, medianNs, {}, &trace::TimeRange::endNs));
}

}  // namespace

std::vector<trace::Change> ChangesBetween(const trace::Recording& before, const trace::Recording& after) {
    return trace::ExplainChanges(*TypicalPartOf(before), *TypicalPartOf(after));
}

bool WantsExplanation(const Finding& finding, const Comparison& comparison) {
    return finding.verdict == Verdict::Slower || LooksSlower(finding, comparison.threshold, comparison.minChangeNs);
}

void ExplainSlowdown(const std::string& baselineTrace, const std::string& candidateTrace, const Comparison& comparison,
                     std::span<Finding> findings) {
    constexpr size_t kMostInMessage = 3;
    const auto wantsExplanation = [&](const Finding& finding) { return WantsExplanation(finding, comparison); };
    if (std::ranges::none_of(findings, wantsExplanation)) return;
    const trace::ReadOptions options{.frameMark = comparison.frameMark};
    const std::vector<trace::Change> changes = ChangesBetween(trace::Recording(PathOf(baselineTrace), options),
                                                              trace::Recording(PathOf(candidateTrace), options));
    std::string text;
    for (const trace::Change& change : std::span(changes).first(std::min(changes.size(), kMostInMessage)))
        text += fmt::format("{}{} That adds about {}.", text.empty() ? "" : " ", change.sentence,
                            trace::detail::FormatDuration(change.ns));
    for (Finding& finding : findings) {
        if (!wantsExplanation(finding) || changes.empty()) continue;
        finding.changes = changes;
        finding.message += (finding.message.empty() ? "" : ". ") + text;
    }
}

void WriteChanges(JsonWriter& json, const std::vector<trace::Change>& changes) {
    json.Key("changes").BeginArray();
    for (const trace::Change& change : changes) {
        json.BeginObject(JsonWriter::Layout::OneLine).Key("name").String(change.name);
        json.Key("kind").String(trace::kChangeKindWords[static_cast<size_t>(change.kind)]);
        json.Key("ns").Raw(std::to_string(change.ns)).Key("sentence").String(change.sentence).End();
    }
    json.End();
}

}  // namespace chika::bench
