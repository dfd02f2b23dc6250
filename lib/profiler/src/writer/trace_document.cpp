#include "writer/trace_document.hpp"

#include "writer/item_writer.hpp"

namespace chika::profiler::detail {
namespace {

constexpr uint64_t kTraceVersion = 1;

void WriteThreadName(const ThreadEvents& thread, JsonOutput& out) {
    out << ",\n"
        << R"({"ph":"M","name":"thread_name","pid":1,"tid":)" << thread.id << R"(,"args":{"name":)"
        << QuoteJson(NameOfThread(thread));
    if (thread.role != ThreadRole::Other) {
        out << R"(,"role":)"
            << (thread.role == ThreadRole::Main     ? R"("main")"
                : thread.role == ThreadRole::Worker ? R"("worker")"
                                                    : R"("background")");
    }
    if (thread.bornNs != 0) out << R"(,"born":)" << Microseconds{thread.bornNs};
    if (thread.exitedNs != INT64_MAX) out << R"(,"exited":)" << Microseconds{thread.exitedNs};
    out << "}}";
}

void WriteSummary(const CaptureSnapshot& snapshot, const Timeline& timeline, JsonOutput& out) {
    out << R"("chikajobs":{"version":)" << kTraceVersion << R"(,"duration":)" << Microseconds{timeline.durationNs}
        << R"(,"droppedEvents":)" << snapshot.droppedEvents << R"(,"completeFrom":)"
        << Microseconds{timeline.completeFromNs} << R"(,"completeUntil":)" << Microseconds{timeline.completeUntilNs}
        << R"(,"statistics":{)";
    std::string_view separator;
    for (const auto& [name, value] : snapshot.statistics) {
        out << std::exchange(separator, ",") << QuoteJson(name) << ":" << value;
    }
    out << "}}";
}

}  // namespace

void WriteTraceDocument(const CaptureSnapshot& snapshot, const TextSink& sink) {
    const Timeline timeline = *BuildTimeline(snapshot);
    JsonOutput out(sink);
    // Perfetto stops at a key that it does not know, so ours comes last. The first event repeats the version, which a
    // file that was cut off would otherwise lose.
    out << "{\"traceEvents\":[\n"
        << R"({"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"ChikaJobs","chikajobsVersion":)"
        << kTraceVersion << "}}";
    for (const ThreadEvents& thread : snapshot.threads) WriteThreadName(thread, out);
    ItemWriter writer(snapshot, timeline, out);
    ForEachItemByStart(timeline,
                       [&](const Item& item, uint32_t lane) { writer.Write(item, snapshot.threads[lane].id); });
    out << "\n],\n";
    WriteSummary(snapshot, timeline, out);
    out << "}\n";
    out.Flush();
}

}  // namespace chika::profiler::detail
