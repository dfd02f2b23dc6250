// Makes the bytes of a .chika file or of a live connection. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <map>
#include <memory>

namespace chika::profiler::detail {

constexpr std::string_view kCompactSignature =
    "\x89"
    "CHIKA\r\n";
// The record that marks the end of a capture.
constexpr std::string_view kCompactEnding = "\x85";

// Takes a file's bytes, a part at a time.
using ByteSink = std::function<void(std::string_view)>;

class BlockEncoder;

class CompactEncoder {
public:
    // The sink is given whole records.
    explicit CompactEncoder(ByteSink sink);
    ~CompactEncoder();

    // Stretches must be passed in order of time.
    void Encode(const EventStretch& stretch);
    void EncodeAll(const CaptureSnapshot& snapshot);
    void End();

private:
    uint32_t NumberOfName(const EventStretch& stretch, uint32_t id);
    uint32_t NumberOfMessage(const EventStretch& stretch, uint32_t id);
    uint32_t AddText(const RecordedText& text);

    const ByteSink m_sink;
    const std::unique_ptr<BlockEncoder> m_blocks;
    std::string m_bytes;
    std::map<uint32_t, std::string> m_threadRecords;  // the last record written for each thread, by id
    std::string m_totalsRecord;
    // These map a text's id to its number in the file, or to 0 if it has not been written yet.
    std::vector<uint32_t> m_nameNumbers;
    std::vector<uint32_t> m_messageNumbers;
    uint32_t m_textsWritten = 0;
};

}  // namespace chika::profiler::detail
