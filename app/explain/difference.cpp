#include "explain/difference.hpp"

#include <fmt/format.h>

#include <chika/trace/detail/text.hpp>

#include "check/slowdown.hpp"
#include "explain/wrap.hpp"
#include "support/json_writer.hpp"

namespace chika::bench {
namespace {

using trace::detail::FormatDuration;

// Returns the percentiles of the frame times if `byFrame` is set. Otherwise the run's length is the only sample.
trace::Percentiles TimesOf(const trace::Recording& recording, bool byFrame) {
    if (!byFrame) return trace::PercentilesOf({trace::DefaultRange(recording.Outline()).DurationNs()});
    std::vector<int64_t> timesNs;
    for (const trace::TimeRange frame : trace::Frames(recording.Outline())) timesNs.push_back(frame.DurationNs());
    return trace::PercentilesOf(std::move(timesNs));
}

bool BothHaveFrames(const trace::Recording& before, const trace::Recording& after) {
    return !trace::Frames(before.Outline()).empty() && !trace::Frames(after.Outline()).empty();
}

std::string HeadlineOf(const trace::Recording& before, const trace::Recording& after) {
    std::string text;
    for (const auto& [side, recording] : {std::pair("First", &before), std::pair("Second", &after)}) {
        const std::string loss = trace::LossSentence(recording->Outline());
        if (!loss.empty()) text += fmt::format("{} trace: {} ", side, loss);
    }
    const bool byFrame = BothHaveFrames(before, after);
    const trace::Percentiles was = TimesOf(before, byFrame);
    const trace::Percentiles is = TimesOf(after, byFrame);
    text += fmt::format("The {} went from {} to {}", byFrame ? "median frame" : "run", FormatDuration(was.p50Ns),
                        FormatDuration(is.p50Ns));
    if (byFrame) text += fmt::format(", and p99 from {} to {}", FormatDuration(was.p99Ns), FormatDuration(is.p99Ns));
    return text + '.';
}

}  // namespace

std::string DifferenceText(const trace::Recording& before, const trace::Recording& after) {
    const std::vector<trace::Change> changes = ChangesBetween(before, after);
    std::string text = Wrapped(HeadlineOf(before, after));
    if (changes.empty()) return text + "No change in the program adds as much as 1%.\n";
    text += after.Outline().fromProfiler ? "\nWhat each change adds, from a simulation\n" : "\nWhat has grown\n";
    for (const trace::Change& change : changes) {
        constexpr size_t kIndent = 13;
        text += Wrapped(change.sentence, kIndent)
                    .replace(0, kIndent, fmt::format("  {:>9}  ", '+' + FormatDuration(change.ns)));
    }
    return text;
}

std::string DifferenceJson(const trace::Recording& before, const trace::Recording& after) {
    JsonWriter json;
    json.BeginObject().Key("format").String("chikajobs-difference").Key("version").Number(1);
    json.Key("headline").String(HeadlineOf(before, after));
    for (const auto& [key, recording] : {std::pair("before", &before), std::pair("after", &after)}) {
        const trace::Percentiles times = TimesOf(*recording, BothHaveFrames(before, after));
        json.Key(key).BeginObject(JsonWriter::Layout::OneLine).Key("count").Raw(std::to_string(times.count));
        json.Key("p50Ns").Raw(std::to_string(times.p50Ns)).Key("p99Ns").Raw(std::to_string(times.p99Ns)).End();
    }
    WriteChanges(json, ChangesBetween(before, after));
    return json.End().Take();
}

}  // namespace chika::bench
