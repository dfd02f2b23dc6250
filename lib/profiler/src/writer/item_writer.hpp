#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "writer/json_output.hpp"

#include <span>

namespace chika::profiler::detail {

// Spells slices and instants as trace events, each followed by the ends of flows that belong to it.
class ItemWriter {
public:
    ItemWriter(const CaptureSnapshot& snapshot, const Timeline& timeline, JsonOutput& out);

    void Write(const Item& item, uint32_t thread);

private:
    void WriteJobSlice();
    void WriteJobInstant(std::string_view quotedName);
    void WriteAccess();
    void WriteLockInstant(std::string_view state);
    void WriteJobFacts();
    void WriteFlowEnds(std::span<const uint32_t> edges, std::string_view phase);
    void BeginEvent(std::string_view phase, std::string_view category, std::string_view quotedName);
    void BeginSlice(std::string_view category, std::string_view quotedName);
    void EndSlice();
    JsonOutput& Argument(std::string_view key);
    void EndEvent();
    std::string_view QuotedName(uint32_t name);

    const CaptureSnapshot& m_snapshot;
    const Timeline& m_timeline;
    JsonOutput& m_out;
    const EdgeIndex m_incoming;  // an edge's place in the timeline's list gives its flow's id
    const EdgeIndex m_outgoing;
    std::vector<std::string> m_quotedNames;
    const Item* m_item = nullptr;
    uint32_t m_thread = 0;
    bool m_hasArguments = false;
};

}  // namespace chika::profiler::detail
