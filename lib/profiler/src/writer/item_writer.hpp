#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "writer/json_output.hpp"

#include <span>
#include <unordered_map>

namespace chika::profiler::detail {

// Writes slices and instants as JSON trace events. It is given the timeline of each window in turn, and keeps each
// job's number the same across windows.
class ItemWriter {
public:
    explicit ItemWriter(JsonOutput& out) : m_out(out) {}

    // A slice that begins before `wholeFromNs` may be only a placeholder for the real one, so no flow is attached to
    // it.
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
    // For each job id, the numbers that its prerequisites have in the file.
    std::unordered_map<uint64_t, std::vector<uint64_t>> m_prerequisitesOfId;
    std::vector<uint64_t> m_numbers;  // each job's number in the file, indexed by its number in the timeline
    uint64_t m_jobCount = 0;
    uint64_t m_flowCount = 0;
    std::vector<std::string> m_quotedTexts;
    const Item* m_item = nullptr;
    uint32_t m_thread = 0;
    bool m_hasArguments = false;
};

}  // namespace chika::profiler::detail
