#include "panels/words.hpp"

#include "model/text.hpp"

namespace chika::viewer {

std::string_view OutcomeWord(JobOutcome outcome) {
    constexpr std::string_view kWords[] = {"unfinished", "completed", "failed", "cancelled"};
    return kWords[static_cast<size_t>(outcome)];
}

Colour OutcomeColour(JobOutcome outcome) {
    constexpr Colour kColours[] = {colours::kUnfinished, colours::kCompleted, colours::kFailed, colours::kCancelled};
    return kColours[static_cast<size_t>(outcome)];
}

std::string_view PhaseWords(JobPhase phase, JobOutcome outcome) {
    constexpr std::string_view kWords[] = {"not yet scheduled", "waits for prerequisites", "queued", "running",
                                           "started, and not running"};
    return phase == JobPhase::Ended ? OutcomeWord(outcome) : kWords[static_cast<size_t>(phase)];
}

std::string_view QueueWords(JobQueue queue) {
    constexpr std::string_view kWords[] = {"local queue",           "injection queue",     "main-thread queue",
                                           "worker-only queue",     "high-priority queue", "low-priority queue",
                                           "run at once, unqueued", "background queue",    "attached thread's queue",
                                           "unknown queue"};
    return kWords[static_cast<size_t>(queue)];
}

Colour ChangeColour(int64_t before, int64_t after) {
    if (std::abs(after - before) <= before / 20) return colours::kQuietText;
    return after > before ? colours::kPlayhead : colours::kCompleted;
}

std::string SliceTitle(const Run& run, const Slice& slice) {
    if (slice.kind == SliceKind::Sleep) return "asleep";
    if (slice.kind == SliceKind::LockWait) return "wait for the lock " + run.labels[slice.name];
    if (slice.kind == SliceKind::Await) return "wait for " + run.labels[slice.name];
    if (slice.kind != SliceKind::Wait) return run.labels[slice.name];
    return slice.job == kNone ? "wait" : std::string("wait for ").append(run.LabelOf(slice.job));
}

std::string UnfinishedWords(const Run& run, const Unfinished& entry) {
    constexpr size_t kMostNames = 3;
    if (entry.waitsFor.empty())
        return std::string(entry.state == UnfinishedState::Counter ? "needs a signal" : WordsFor(entry.state));
    std::string text = entry.state == UnfinishedState::Lock ? "is held by " : "waits for ";
    for (size_t index = 0; index < std::min(entry.waitsFor.size(), kMostNames); ++index) {
        text.append(index == 0 ? "" : ", ").append(run.unfinished.all[entry.waitsFor[index]].name);
    }
    if (entry.waitsFor.size() > kMostNames) text += " and " + FormatCount(entry.waitsFor.size() - kMostNames) + " more";
    return LabelFor(text);
}

std::string ExtentWords(const View& view) {
    if (view.Frame()) return "frame " + std::to_string(view.sides[0].run->frameNumbers[*view.Frame()]);
    if (!view.Range()) return view.sides[0].run->whole ? "the part that is loaded" : "the whole run";
    const Interval range = Interval::Of(*view.Range());
    return FormatDuration(view.Range()->DurationNs()) + " from " +
           FormatTime(range.startNs, range.LengthNs() / 100, range.startNs);
}

}  // namespace chika::viewer
