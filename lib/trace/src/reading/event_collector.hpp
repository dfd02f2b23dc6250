#pragma once

#include "reading/catalog.hpp"
#include "reading/item_collector.hpp"
#include "reading/raw_event.hpp"

#include <map>

namespace chika::trace::detail {

// Throws if the profiler that wrote the trace is newer than this reader.
void CheckTraceVersion(std::string_view version);

// Adds what each event says to a draft.
class EventCollector {
public:
    explicit EventCollector(Draft& draft) : m_draft(draft), m_trace(draft.trace), m_catalog(draft.trace) {}

    void Take(const RawEvent& event);
    void Skip(std::string_view reason);
    // Like Skip, for an event that may have been a slice. It also notes that work may be missing from the trace.
    void SkipUnusable(std::string_view reason);
    void Finish();

private:
    void TakeMetadata(const RawEvent& event);
    void TakeSlice(const RawEvent& event, int64_t startNs);
    // Returns the kind of profiler item that this event represents, if any.
    std::optional<Item::Kind> KindOf(const RawEvent& event, bool isSlice) const;
    Item ItemIn(const RawEvent& event, Item::Kind kind, int64_t timeNs);
    uint64_t ValueIn(const RawEvent& event, const Item& item);
    void TakeInstant(const RawEvent& event, int64_t timeNs);
    void TakeJobFacts(const RawEvent& event, JobIndex index);
    void TakeFlowPoint(const RawEvent& event, int64_t timeNs);
    void TakePlotPoints(const RawEvent& event, int64_t timeNs);
    void NamePlots();
    uint32_t KeepArguments(const RawEvent& event);
    void TakeAsyncEdge(const RawEvent& event, int64_t timeNs);

    int64_t Keep(int64_t timeNs) { return m_draft.Keep(timeNs); }
    ThreadIndex ThreadIn(const RawEvent& event, Field tid = Field::Tid);
    JobIndex JobIn(const RawEvent& event, Field field);

    Draft& m_draft;
    Trace& m_trace;
    Catalog m_catalog;
    std::map<std::string, uint64_t, std::less<>> m_skipped;
    uint64_t m_negativeDurations = 0;
    std::map<std::string, std::map<std::string, std::vector<PlotPoint>>> m_plots;  // by label, then by process
};

}  // namespace chika::trace::detail
