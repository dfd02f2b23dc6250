// An index of a .chika capture, with which any part can be decoded without the rest. Not for programs: it changes
// without notice.
#pragma once

#include <chika/profiler/detail/compact_encoder.hpp>

#include <deque>
#include <iosfwd>
#include <span>

namespace chika::profiler::detail {

// The events in one range of a capture, preceded by the earlier events of any work that was still unfinished.
struct EventWindow {
    EventStretch events;
    TimeSpan complete;  // the span in which no event is missing: none was lost, and all were loaded
    std::string error;  // why a block could not be decoded
};

struct WindowSizes {
    // The approximate number of events in a window, without its margins. Small windows are faster because they fit in
    // the processor's cache.
    uint64_t events = 250'000;
    // How many extra events are loaded before and after a window.
    uint64_t margin = 25'000;
    // A capture with at most this many events is loaded as a single window.
    uint64_t whole = 500'000;
};

class CaptureIndex {
public:
    // A FrameMark or a FrameEndMark.
    struct Mark {
        int64_t timeNs;
        uint64_t number;  // the number that the program gave the frame plus 1, or 0 if it gave none
        uint32_t thread;
        bool isEnd;
    };

    int64_t DurationNs() const { return (std::min)(m_blocks.empty() ? 0 : m_blocks.back().span.endNs, m_part.endNs); }
    // Where the capture begins. That is after 0 if it is a part of a longer one.
    int64_t StartNs() const { return (std::min)(m_part.startNs, DurationNs()); }
    uint64_t EventCount() const { return m_eventCount; }
    uint64_t DroppedEvents() const { return m_droppedEvents; }
    const Statistics& GetStatistics() const { return m_statistics; }
    bool HasAccesses() const { return m_hasAccesses; }
    // Returns the longest span of time in which no thread lost an event.
    TimeSpan Complete() const;
    // Returns the marks in order of time. Frames that the program did not number are counted from the first one in
    // Complete().
    std::vector<Mark> NumberedMarks() const;

    // Cuts that range into windows, at the starts of frames where it can.
    std::vector<TimeSpan> Windows(TimeSpan range, const WindowSizes& sizes) const;
    // Decodes that range and its margins. `marks` must be the result of NumberedMarks. Any thread may call this.
    EventWindow Load(TimeSpan range, const WindowSizes& sizes, std::span<const Mark> marks) const;
    // Writes that range to the sink as a capture of its own. Returns an error message, which is empty on success.
    std::string Save(TimeSpan range, const ByteSink& sink) const;
    // Discards the events before that time, to bound the memory of a long live stream. They are not counted as dropped.
    void ForgetBefore(int64_t timeNs);

private:
    friend class CaptureParser;

    struct File;
    struct Block {
        TimeSpan span;
        uint64_t eventsBefore = 0;
        uint64_t events = 0;
        bool isKey = false;
        // `offset` is the position of the block's record in the file. `repeatedAt` and `eventsAt` are the positions of
        // its last two sections within that record.
        uint64_t offset = 0;
        size_t repeatedAt = 0;
        size_t eventsAt = 0;
        size_t size = 0;
        std::shared_ptr<const std::string> bytes{};  // null if they are read from the file when they are needed
    };
    // An interval off the processor that began in an earlier block than the one that records it.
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

    // Parses the next bytes, which may come in pieces of any size, and keeps the blocks in memory. Returns the records
    // that these bytes complete. The result is valid until the next call.
    std::string_view Append(std::string_view bytes);
    // An alternative to Append that indexes a file without loading its events, which stay in the file. `progress` is
    // called periodically with the position in the file, and returns false to cancel.
    void Scan(std::unique_ptr<std::istream> file, uint64_t size, const std::function<bool(uint64_t)>& progress);

    // Says why the bytes are not a valid capture, or is empty. After an error, nothing more is read.
    const std::string& Error() const { return m_error; }
    bool HasBegun() const { return m_version != 0; }
    bool HasEnded() const { return m_hasEnded; }
    // Returns the index of everything that has been parsed so far.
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
    size_t m_parsed = 0;           // how many bytes of m_pending have been parsed
    uint64_t m_pendingOffset = 0;  // the position of m_pending in the file
    uint64_t m_fileSize = 0;       // set only by Scan
    uint64_t m_bytesToSkip = 0;
    std::string m_error;
    bool m_hasEnded = false;
};

// The snapshot's events, held in memory in their compact form.
CaptureIndex IndexOf(const CaptureSnapshot& snapshot);

}  // namespace chika::profiler::detail
