#include <chika/profiler/detail/names.hpp>

#include "compact/index_file.hpp"
#include "compact/version1_reader.hpp"

namespace chika::profiler::detail {
namespace {

constexpr size_t kMostThreads = 1'000'000;
constexpr size_t kMostTexts = kMaximumNames * size_t{2};
constexpr uint64_t kMostStatistics = 256;
constexpr uint64_t kMostBytesInSection = uint64_t{1} << 30;
// This is usually enough to hold all the records between two blocks.
constexpr size_t kBytesInScan = 4096;

}  // namespace

CaptureParser::CaptureParser() = default;
CaptureParser::~CaptureParser() = default;

std::string_view CaptureParser::Append(std::string_view bytes) {
    if (!m_error.empty()) return {};
    m_pendingOffset += m_parsed;
    m_pending.erase(0, std::exchange(m_parsed, 0)).append(bytes);
    RecordInput input(m_pending);
    while (m_parsed < m_pending.size() && m_bytesToSkip == 0) {
        if (m_hasEnded) input.Refuse("more follows the end of the capture");
        HasBegun() ? ReadRecord(input) : ReadHeader(input);
        if (!input.IsGood() || !m_error.empty()) break;
        m_parsed = static_cast<size_t>(input.Position() - m_pending.data());
    }
    if (input.Problem() != nullptr) m_error = DamageAt(m_pendingOffset + m_parsed, input.Problem());
    return std::string_view(m_pending).substr(0, m_parsed);
}

void CaptureParser::Scan(std::unique_ptr<std::istream> file, uint64_t size,
                         const std::function<bool(uint64_t)>& progress) {
    m_fileSize = size;
    m_index.m_file = std::make_shared<CaptureIndex::File>();
    std::istream& stream = *(m_index.m_file->stream = std::move(file));
    std::string bytes;
    for (uint64_t position = 0; position < size && m_error.empty();) {
        // A long record is read in ever larger parts, so that it is not parsed over and over.
        const uint64_t wanted = m_version1 ? uint64_t{1} << 16 : kBytesInScan + m_pending.size() - m_parsed;
        bytes.resize(static_cast<size_t>(std::min(wanted, size - position)));
        stream.seekg(static_cast<std::streamoff>(position));
        if (!stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
            m_error = "the input cannot be read";
        Append(bytes);
        position += bytes.size() + m_bytesToSkip;
        m_pendingOffset += std::exchange(m_bytesToSkip, 0);
        if (!progress(std::min(position, size))) m_error = "reading was cancelled";
    }
}

CaptureIndex& CaptureParser::Index() {
    ConvertVersion1();
    return m_index;
}

void CaptureParser::ConvertVersion1() {
    const std::string record = m_version1 ? m_version1->MakeBlock(m_index.m_threads) : std::string();
    if (record.empty()) return;
    RecordInput input(std::string_view(record).substr(1));
    ReadBlock(input, record.data(), false);
    if (!input.IsGood()) m_error = DamageAt(m_pendingOffset + m_parsed, "too many events have no progress record");
}

void CaptureParser::ReadHeader(RecordInput& input) {
    const std::string_view start = std::string_view(m_pending).substr(0, kCompactSignature.size());
    if (!kCompactSignature.starts_with(start)) {
        const bool wasConverted = start.starts_with(kCompactSignature.substr(0, kCompactSignature.find('\r')));
        m_error =
            wasConverted ? "its line ends were converted; copy a capture as binary" : "it is not a ChikaJobs capture";
        return;
    }
    input.Bytes(kCompactSignature.size());
    const uint64_t version = input.Number();
    if (!input.IsGood()) return;
    if (version == 0 || version > kCompactVersion) {
        m_error = "the capture has format version " + std::to_string(version) + ", and this program reads up to " +
                  std::to_string(kCompactVersion) + "; use a newer ChikaJobs";
        return;
    }
    m_version = version;
    if (version == 1) m_version1 = std::make_unique<Version1Reader>();
}

void CaptureParser::ReadRecord(RecordInput& input) {
    const char* start = input.Position();
    const uint8_t type = input.Byte();
    if (m_version1 && m_version1->TryRead(type, input, m_index.m_threads, m_index.m_texts.size())) {
        if (m_version1->HasEnoughForBlock()) ConvertVersion1();
        return;
    }
    switch (m_version1 && type > static_cast<uint8_t>(RecordType::End) ? RecordType::Select : RecordType{type}) {
        case RecordType::Text: return ReadText(input, false);
        case RecordType::PlacedText: return ReadText(input, true);
        case RecordType::Thread: return ReadThread(input);
        case RecordType::Totals: return ReadTotals(input);
        case RecordType::Part: return ReadPart(input);
        case RecordType::Block: return ReadBlock(input, start, m_index.m_file != nullptr);
        case RecordType::End: m_hasEnded = input.IsGood(); return;
        default: input.Refuse("a record is of no known type");
    }
}

void CaptureParser::ReadText(RecordInput& input, bool hasPlace) {
    RecordedTexts& texts = m_index.m_texts;
    if (texts.size() == kMostTexts) input.Refuse("it has more texts than the limit of 2,097,152");
    RecordedText text{std::string(input.Text())};
    if (hasPlace) {
        text.file = static_cast<uint32_t>(input.Number(texts.size() - 1, "a name's file has not been given"));
        text.line = static_cast<uint32_t>(input.Number(UINT32_MAX));
    }
    if (input.IsGood()) texts.push_back(std::move(text));
}

void CaptureParser::ReadThread(RecordInput& input) {
    ThreadEvents thread;
    thread.id = static_cast<uint32_t>(input.Number(UINT32_MAX));
    thread.role = static_cast<ThreadRole>(
        input.Number(static_cast<uint64_t>(ThreadRole::Background), "a thread has no known role"));
    thread.bornNs = input.Time();
    if (const int64_t afterExitNs = input.Time(); afterExitNs != 0) thread.exitedNs = afterExitNs - 1;
    thread.name = input.Text();
    if (m_index.m_threads.size() == kMostThreads) input.Refuse("it has more threads than the limit of 1,000,000");
    if (input.IsGood()) m_index.m_threads.insert_or_assign(thread.id, thread);
}

void CaptureParser::ReadTotals(RecordInput& input) {
    const uint64_t dropped = input.Number();
    Statistics statistics(
        static_cast<size_t>(input.Number(kMostStatistics, "it has more statistics than the limit of 256")));
    for (auto& [name, value] : statistics) {
        name = input.Text();
        value = input.Number();
    }
    if (!input.IsGood()) return;
    m_index.m_droppedEvents = dropped;
    m_index.m_statistics = std::move(statistics);
}

void CaptureParser::ReadPart(RecordInput& input) {
    const TimeSpan part{input.Time(), input.Time()};
    const uint64_t framesBefore = input.Number(kLatestNs);
    if (part.endNs < part.startNs) input.Refuse("its part ends before it starts");
    if (!input.IsGood()) return;
    m_index.m_part = part;
    m_index.m_framesBeforePart = framesBefore;
}

void CaptureParser::ReadBlock(RecordInput& input, const char* start, bool staysInFile) {
    std::deque<CaptureIndex::Block>& blocks = m_index.m_blocks;
    CaptureIndex::Block block{.span = {input.Time(), input.Time()}};
    block.events = input.Number(kMostBytesInSection);
    const uint64_t flags = input.Number();
    const auto sectionSize = [&] {
        return static_cast<size_t>(input.Number(kMostBytesInSection, "a block is over the limit of 1 GiB"));
    };
    const size_t sizes[] = {sectionSize(), sectionSize(), sectionSize()};
    const std::string_view landmarks = input.Bytes(sizes[0]);
    if (block.span.endNs < block.span.startNs || (!blocks.empty() && block.span.startNs != blocks.back().span.endNs))
        input.Refuse("a block does not begin where the one before it ends");
    block.isKey = (flags & kIsKeyBlock) != 0;
    block.offset = m_pendingOffset + m_parsed;
    block.repeatedAt = static_cast<size_t>(input.Position() - start);
    block.eventsAt = block.repeatedAt + sizes[1];
    block.size = block.eventsAt + sizes[2];

    const size_t rest = sizes[1] + sizes[2];
    const size_t atHand = staysInFile ? std::min(rest, input.BytesLeft()) : rest;
    input.Bytes(atHand);
    if (!input.IsGood()) return;
    m_bytesToSkip = rest - atHand;
    if (staysInFile && block.offset + block.size > m_fileSize) return;  // the file is cut off within this block
    AddLandmarks(input, landmarks);
    if (!input.IsGood()) return;
    if (!staysInFile) block.bytes = std::make_shared<const std::string>(start, block.size);
    if (!blocks.empty()) block.eventsBefore = blocks.back().eventsBefore + blocks.back().events;
    m_index.m_eventCount += block.events;
    m_index.m_hasAccesses |= (flags & kHasAccesses) != 0;
    blocks.push_back(std::move(block));
}

void CaptureParser::AddLandmarks(RecordInput& input, std::string_view section) {
    std::map<uint32_t, std::vector<Event>> byThread;
    RecordInput events(section);
    events.ReadSection(1, [&](uint32_t id) { return m_index.m_threads.contains(id) ? &byThread[id] : nullptr; });
    if (!events.IsGood()) return input.Refuse(events.Problem());
    for (auto& [thread, landmarks] : byThread) {
        for (Event& event : landmarks) {
            if (event.kind == EventKind::Frame || event.kind == EventKind::FrameEnd) {
                m_index.m_marks.push_back({event.timeNs, event.value, thread, event.kind == EventKind::FrameEnd});
                continue;
            }
            event.value = std::min(event.value, static_cast<uint64_t>(event.timeNs));
            if (event.kind == EventKind::Lost)
                m_index.m_losses.push_back({event.timeNs - static_cast<int64_t>(event.value), event.timeNs});
            if (event.kind == EventKind::Blocked || event.kind == EventKind::Preempted)
                m_index.m_absences.push_back({thread, event});
        }
    }
}

CaptureIndex IndexOf(const CaptureSnapshot& snapshot) {
    CaptureParser parser;
    CompactEncoder encoder([&](std::string_view bytes) { parser.Append(bytes); });
    encoder.EncodeAll(snapshot);
    encoder.End();
    return std::move(parser.Index());
}

}  // namespace chika::profiler::detail
