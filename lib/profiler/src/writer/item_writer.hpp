#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "writer/json_output.hpp"

#include <span>
#include <unordered_map>

namespace chika::profiler::detail {

// Spells slices and instants as trace events. The timelines of a capture's windows are given to it in turn, and a job
// keeps its number from one to the next.
class ItemWriter {
public:
    explicit ItemWriter(JsonOutput& out) : m_out(out) {}

    // Slices that begin before `wholeFromNs` may only stand for the real ones, so no flow is tied to them.
    void BeginTimeline(const Timeline& timeline, const RecordedTexts& texts, int64_t wholeFromNs, int64_t ownEndNs);
    void Write(const Item& item, uint32_t thread);

private:
    void WriteArguments();
    void WriteJobArguments();
    void WriteInstantArguments();
    void WriteJobFacts();
    void WritePlace(uint32_t name);
    void WriteFlows();
    bool IsFlow(const Edge& edge) const;
    void BeginEvent(char phase, std::string_view category, std::string_view quotedName, uint32_t thread,
                    int64_t timeNs);
    JsonOutput& Argument(std::string_view key);
    void WriteJob(std::string_view key, JobNumber job);
    void EndEvent();
    std::string_view QuotedText(uint32_t number);

    JsonOutput& m_out;
    const Timeline* m_timeline = nullptr;
    const RecordedTexts* m_texts = nullptr;
    std::optional<EdgeIndex> m_incoming;
    int64_t m_wholeFromNs = 0;
    std::unordered_map<uint64_t, uint64_t> m_numberOfId;
    std::unordered_map<uint64_t, std::vector<uint64_t>> m_prerequisitesOfId;  // in the file, for the timeline's jobs
    std::vector<uint64_t> m_numbers;  // the same, by their numbers in the timeline
    uint64_t m_jobCount = 0;
    uint64_t m_flowCount = 0;
    std::vector<std::string> m_quotedTexts;
    const Item* m_item = nullptr;
    uint32_t m_thread = 0;
    bool m_hasArguments = false;
};

}  // namespace chika::profiler::detail
