#include "writer/trace_document.hpp"

#include "writer/item_writer.hpp"

#include <set>

namespace chika::profiler::detail {
namespace {

constexpr uint64_t kTraceVersion = 1;

void WriteThreadName(const ThreadEvents& thread, JsonOutput& out) {
    out << ",\n"
        << R"({"ph":"M","name":"thread_name","pid":1,"tid":)" << thread.id << R"(,"args":{"name":)"
        << QuoteJson(NameOfThread(thread));
    if (thread.role != ThreadRole::Other)
        out << R"(,"role":)" << QuoteJson(kRoleWords[static_cast<size_t>(thread.role)]);
    if (thread.bornNs != 0) out << R"(,"born":)" << Microseconds{thread.bornNs};
    if (thread.exitedNs != INT64_MAX) out << R"(,"exited":)" << Microseconds{thread.exitedNs};
    out << "}}";
}

void WriteSummary(const CaptureIndex& capture, TimeSpan range, JsonOutput& out) {
    const bool isWhole = range.startNs == capture.StartNs() && range.endNs == capture.DurationNs();
    TimeSpan complete = capture.Complete();
    const bool hasLoss = isWhole || complete.startNs > range.startNs || complete.endNs < range.endNs;
    complete.startNs = std::max(complete.startNs, range.startNs);
    complete.endNs = std::max(std::min(complete.endNs, range.endNs), complete.startNs);
    out << R"("chikajobs":{"version":)" << kTraceVersion << R"(,"duration":)" << Microseconds{range.endNs}
        << R"(,"droppedEvents":)" << (hasLoss ? capture.DroppedEvents() : 0) << R"(,"completeFrom":)"
        << Microseconds{complete.startNs} << R"(,"completeUntil":)" << Microseconds{complete.endNs}
        << R"(,"statistics":{)";
    std::string_view separator;
    for (const auto& [name, value] : isWhole ? capture.GetStatistics() : Statistics()) {
        out << std::exchange(separator, ",") << QuoteJson(name) << ":" << value;
    }
    out << "}}";
}

}  // namespace

std::string WriteTraceDocument(const CapturePart& part, const ByteSink& sink) {
    const CaptureIndex& capture = part.capture;
    const TimeSpan range{std::max(part.range.startNs, capture.StartNs()),
                         std::min(part.range.endNs, capture.DurationNs())};
    JsonOutput out(sink);
    // Perfetto stops at a key that it does not know, so ours comes last. The first event repeats the version, which a
    // file that was cut off would otherwise lose.
    out << "{\"traceEvents\":[\n"
        << R"({"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"ChikaJobs","chikajobsVersion":)"
        << kTraceVersion << "}}";
    ItemWriter writer(out);
    std::set<uint32_t> namedThreads;
    const std::vector<CaptureIndex::Mark> marks = capture.NumberedMarks();
    const std::vector<TimeSpan> windows = capture.Windows(range, part.sizes);
    for (const TimeSpan& own : windows) {
        const EventWindow window = capture.Load(own, part.sizes, marks);
        if (!window.error.empty()) return window.error;
        const std::optional<Timeline> timeline = BuildTimeline(window.events);
        if (!timeline) return kTooManyCuts;
        for (const ThreadEvents& thread : window.events.threads) {
            if (namedThreads.insert(thread.id).second) WriteThreadName(thread, out);
        }
        // Each item is written by the window in which it ends. The last one also writes all that has not ended.
        const bool isLast = &own == &windows.back();
        const int64_t lastStartNs = range.endNs == capture.DurationNs() ? INT64_MAX : range.endNs;
        writer.BeginTimeline(*timeline, *window.events.texts, own.startNs == 0 ? 0 : window.complete.startNs,
                             own.endNs);
        ForEachItemByStart(*timeline, [&](const Item& item, uint32_t lane) {
            const bool isOwn =
                item.kind == Item::Kind::Submit
                    ? isLast && item.startNs <= lastStartNs
                    : item.endNs >= own.startNs && (isLast ? item.startNs <= lastStartNs : item.endNs < own.endNs);
            if (isOwn) writer.Write(item, window.events.threads[lane].id);
        });
        if (part.progress)
            part.progress(static_cast<double>(&own - windows.data() + 1) / static_cast<double>(windows.size()));
    }
    out << "\n],\n";
    WriteSummary(capture, range, out);
    out << "}\n";
    out.Flush();
    return {};
}

}  // namespace chika::profiler::detail
