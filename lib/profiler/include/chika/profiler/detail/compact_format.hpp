// The bytes of a .chika file and of a live connection, as docs/traces.md describes them. Not for programs: it changes
// without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <array>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

namespace chika::profiler::detail {

constexpr std::string_view kCompactSignature =
    "\x89"
    "CHIKA\r\n";

// What a thread's next event is written as a change from.
struct CompactHistory {
    int64_t timeNs = 0;
    uint64_t job = 0;
    std::array<uint32_t, static_cast<size_t>(kLastEventKind) + 1> names{};  // for each kind
    std::array<uint64_t, static_cast<size_t>(kLastEventKind) + 1> values{};
};

class CompactEncoder {
public:
    using Sink = std::function<void(std::string_view)>;

    // A whole snapshot, or the next piece of a capture. It gives the sink whole records.
    void Encode(const CaptureSnapshot& piece, const Sink& sink);

private:
    struct ThreadState {
        std::string description;
        CompactHistory history;
    };

    void DescribeThreads(const CaptureSnapshot& piece);
    void WriteTotals(const CaptureSnapshot& piece);
    void WriteRun(const CaptureSnapshot& piece, const ThreadEvents& thread, size_t first, size_t end);
    void WriteEvent(const CaptureSnapshot& piece, const Event& event, CompactHistory& history);
    uint32_t NumberOfText(uint32_t& number, std::string_view text);

    std::string m_bytes;
    bool m_begun = false;
    std::map<uint32_t, ThreadState> m_threads;
    // By id: the text's number in the file, or 0 if it has not been written.
    std::vector<uint32_t> m_nameNumbers;
    std::vector<uint32_t> m_failureNumbers;
    uint32_t m_textsWritten = 0;
    uint64_t m_droppedEvents = 0;
};

// The record that says that nothing follows.
std::string_view CompactEnding();

class CompactDecoder {
public:
    // Knowing about how many bytes will come saves copying the events as they grow.
    explicit CompactDecoder(uint64_t expectedBytes = 0);

    // Takes the bytes in parts of any size. Returns the whole records that these complete, valid until the next call.
    std::string_view Decode(std::string_view bytes);
    // Why the bytes are no capture. Once it is set, nothing more is decoded.
    const std::string& Error() const { return m_error; }
    bool HasBegun() const { return m_begun; }
    bool HasEnded() const { return m_ended; }

    // Up to here, all threads' events have arrived.
    int64_t DurationNs() const { return m_snapshot.durationNs; }
    uint64_t DroppedEvents() const { return m_snapshot.droppedEvents; }
    uint64_t EventsHeld() const { return m_eventsHeld; }
    CaptureSnapshot Copy() const;
    CaptureSnapshot Take() &&;
    // Bounds the memory of a long stream. What is forgotten does not count as dropped.
    void ForgetBefore(int64_t timeNs);

private:
    class Input;

    void ReadHeader(Input& input);
    void ReadRecord(Input& input);
    void ReadEvent(Input& input, EventKind kind);
    void ReadThread(Input& input);
    void ReadTotals(Input& input);

    CaptureSnapshot m_snapshot;
    std::vector<CompactHistory> m_histories;  // for each of its threads
    std::unordered_map<uint64_t, size_t> m_threadPlaces;
    size_t m_current = SIZE_MAX;
    std::string m_pending;
    size_t m_decoded = 0;  // of m_pending
    uint64_t m_bytesBefore = 0;
    uint64_t m_expectedBytes;
    uint64_t m_eventsHeld = 0;
    std::string m_error;
    bool m_begun = false;
    bool m_ended = false;
};

}  // namespace chika::profiler::detail
