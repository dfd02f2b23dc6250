// Knows where everything is in a .chika capture, so that any part can be decoded alone. Not for programs: it changes
// without notice.
#pragma once

#include <chika/profiler/detail/compact_encoder.hpp>

#include <deque>
#include <iosfwd>
#include <span>

namespace chika::profiler::detail {

// Some of a capture's events, with what was still open from before them.
struct EventWindow {
    EventStretch events;
    TimeSpan complete;  // where none is missing, because it was lost or was not loaded
    std::string error;  // why a block could not be decoded
};

struct WindowSizes {
    // About how many events a window has of its own. Small windows stay in the processor's cache, which is quicker.
    uint64_t events = 250'000;
    // How many more are loaded on each side of those.
    uint64_t margin = 25'000;
    // A capture that is no longer than this is one window.
    uint64_t whole = 500'000;
};

class CaptureIndex {
public:
    // A FrameMark or a FrameEndMark.
    struct Mark {
        int64_t timeNs;
        uint64_t number;  // the program's + 1, or 0
        uint32_t thread;
        bool isEnd;
    };

    int64_t DurationNs() const { return std::min(m_blocks.empty() ? 0 : m_blocks.back().span.endNs, m_part.endNs); }
    // Where the capture begins. That is after 0 if it is a part of a longer one.
    int64_t StartNs() const { return std::min(m_part.startNs, DurationNs()); }
    uint64_t EventCount() const { return m_eventCount; }
    uint64_t DroppedEvents() const { return m_droppedEvents; }
    const Statistics& GetStatistics() const { return m_statistics; }
    bool HasAccesses() const { return m_hasAccesses; }
    // The longest stretch in which no thread has lost an event.
    TimeSpan Complete() const;
    // By time. Frames that the program did not number are counted from the first one in Complete().
    std::vector<Mark> NumberedMarks() const;

    // Cuts that range into windows, at the starts of frames where it can.
    std::vector<TimeSpan> Windows(TimeSpan range, const WindowSizes& sizes) const;
    // `marks` are the NumberedMarks. Any thread may call this.
    EventWindow Load(TimeSpan range, const WindowSizes& sizes, std::span<const Mark> marks) const;
    // Gives the bytes of a capture that has only that range. Returns why it could not, or nothing.
    std::string Save(TimeSpan range, const ByteSink& sink) const;
    // Bounds the memory of a long stream. What is forgotten does not count as dropped.
    void ForgetBefore(int64_t timeNs);

private:
    friend class CaptureParser;

    struct File;
    struct Block {
        TimeSpan span;
        uint64_t eventsBefore = 0;
        uint64_t events = 0;
        bool isKey = false;
        // Where its record is in the file, and where the last two of its sections begin in the record.
        uint64_t offset = 0;
        size_t repeatedAt = 0;
        size_t eventsAt = 0;
        size_t size = 0;
        std::shared_ptr<const std::string> bytes{};  // null if they are read from the file when they are needed
    };
    // Time off the processor that began in an earlier block than the one that tells of it.
    struct LongAbsence {
        uint32_t thread;
        Event event;
    };

    std::pair<size_t, size_t> BlocksFor(TimeSpan range, uint64_t marginBefore, uint64_t marginAfter) const;
    std::shared_ptr<const std::string> BytesOf(const Block& block) const;
    uint64_t FramesCountedBefore(int64_t timeNs) const;

    std::shared_ptr<File> m_file;
    RecordedTexts m_texts{{"(unnamed)"}};
    std::map<uint32_t, ThreadEvents> m_threads;  // without their events
    std::deque<Block> m_blocks;
    std::vector<Mark> m_marks;
    std::vector<TimeSpan> m_losses;
    std::vector<LongAbsence> m_absences;
    TimeSpan m_part;
    uint64_t m_framesBeforePart = 0;
    uint64_t m_eventCount = 0;
    uint64_t m_droppedEvents = 0;
    Statistics m_statistics;
    bool m_hasAccesses = false;
};

class RecordInput;
class Version1Reader;

// Builds an index from a capture's bytes.
class CaptureParser {
public:
    CaptureParser();
    ~CaptureParser();

    // Takes the bytes in parts of any size, and keeps the blocks in memory. Returns the whole records that these bytes
    // complete, which are valid until the next call.
    std::string_view Append(std::string_view bytes);
    // In place of Append: reads only what lies between the blocks, and leaves those in the file. `progress` is given
    // the position now and then, and returns false to stop.
    void Scan(std::unique_ptr<std::istream> file, uint64_t size, const std::function<bool(uint64_t)>& progress);

    // Why the bytes are no capture. Once it is set, nothing more is read.
    const std::string& Error() const { return m_error; }
    bool HasBegun() const { return m_version != 0; }
    bool HasEnded() const { return m_hasEnded; }
    // All that has come so far.
    CaptureIndex& Index();

private:
    void ReadHeader(RecordInput& input);
    void ReadRecord(RecordInput& input);
    void ReadText(RecordInput& input, bool hasPlace);
    void ReadThread(RecordInput& input);
    void ReadTotals(RecordInput& input);
    void ReadPart(RecordInput& input);
    void ReadBlock(RecordInput& input, const char* start, bool staysInFile);
    void AddLandmarks(RecordInput& input, std::string_view section);
    void ConvertVersion1();

    CaptureIndex m_index;
    std::unique_ptr<Version1Reader> m_version1;
    uint64_t m_version = 0;
    std::string m_pending;
    size_t m_parsed = 0;           // of m_pending
    uint64_t m_pendingOffset = 0;  // in the file
    uint64_t m_fileSize = 0;       // while it scans
    uint64_t m_bytesToSkip = 0;
    std::string m_error;
    bool m_hasEnded = false;
};

// The snapshot's events, held in memory in their compact form.
CaptureIndex IndexOf(const CaptureSnapshot& snapshot);

}  // namespace chika::profiler::detail
