#include <sstream>

#include "explain/explanation.hpp"
#include "explain/import_trace.hpp"
#include "fuzzer.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/writer.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace chika::bench {

namespace {

void Examine(const trace::Recording& recording, std::string_view input) {
    const trace::Trace& read = recording.Outline();
    // The input's size selects just one of the code paths below, which keeps fuzzing fast.
    std::optional<size_t> frame;
    if (input.size() % 2 == 0 && !trace::Frames(read).empty()) frame = trace::ChooseFrame(read, "worst");
    if (input.size() % 3 != 0) {
        const Subject subject(recording, std::nullopt, frame);
        const Explanation explanation = Explain(subject, {.machines = {{{1}}, {{1}, {2, 0.5}}}});
        Require(
            explanation.analysis.criticalPathNs <= explanation.analysis.workNs + explanation.analysis.otherBlockedNs,
            "the path is a part of the work");
        if (frame) {
            int64_t heldNs = 0;
            for (const trace::HeldBy& part : explanation.frame->heldBy) heldNs += part.ns;
            Require(heldNs == explanation.analysis.wallNs, "what held a frame adds up to its time");
        }
        if (input.size() % 3 == 1) return static_cast<void>(ExplanationText(explanation, true));
        return static_cast<void>(JsonDocument(ExplanationJson(explanation), "analysis.json"));
    }
    Scenario scenario;
    try {
        if (recording.IsLong()) return;
        scenario = ImportTrace(read, "input.json", frame).scenario;
    } catch (const InputError&) {
        return;
    }
    Require(ReadScenario(WriteScenario(scenario)).steps[0].nodes.size() == scenario.steps[0].nodes.size(),
            "an imported trace reads back whole");
}

}  // namespace

void Fuzz(std::string_view input) {
    // With these sizes, even a small capture is read window by window.
    constexpr trace::WindowSizes kTinyWindows{.events = 8, .margin = 2, .whole = 8};
    try {
        std::istringstream stream{std::string(input)};
        Examine(trace::Recording(stream, {}, input.size() % 5 < 2 ? kTinyWindows : trace::WindowSizes{}), input);
    } catch (const trace::TraceError&) {
        return;
    }
}

}  // namespace chika::bench
