#include "compact/index_file.hpp"
#include "compact/records.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

// The race search compares only accesses that are in one window, so it is worth reaching further back for them.
constexpr uint64_t kMarginsBeforeAccesses = 4;
constexpr const char* kCannotRead = "the file has changed or can no longer be read";

// Gives each Frame event the number that its frame has in the whole capture.
void NumberFrames(ThreadEvents& thread, std::span<const CaptureIndex::Mark> marks) {
    auto next = marks.begin();
    for (Event& event : thread.events) {
        if (event.kind != EventKind::Frame) continue;
        next = std::ranges::lower_bound(next, marks.end(), event.timeNs, {}, &CaptureIndex::Mark::timeNs);
        while (next != marks.end() && next->timeNs == event.timeNs && (next->isEnd || next->thread != thread.id))
            ++next;
        if (next != marks.end() && next->timeNs == event.timeNs) event.value = next++->number;
    }
}

}  // namespace

TimeSpan CaptureIndex::Complete() const {
    const int64_t endNs = DurationNs();
    std::vector<TimeSpan> losses = m_losses;
    losses.push_back({endNs, endNs});
    std::ranges::sort(losses, {}, &TimeSpan::startNs);
    TimeSpan longest{StartNs(), StartNs()};
    int64_t clearFromNs = StartNs();
    for (const TimeSpan& loss : losses) {
        const int64_t untilNs = std::min(loss.startNs, endNs);
        if (untilNs - clearFromNs >= longest.endNs - longest.startNs) longest = {clearFromNs, untilNs};
        clearFromNs = std::max(clearFromNs, loss.endNs);
    }
    return longest;
}

uint64_t CaptureIndex::FramesCountedBefore(int64_t timeNs) const {
    const auto isCounted = [fromNs = Complete().startNs, timeNs](const Mark& mark) {
        return !mark.isEnd && mark.timeNs >= fromNs && mark.timeNs < timeNs;
    };
    return m_framesBeforePart + static_cast<uint64_t>(std::ranges::count_if(m_marks, isCounted));
}

std::vector<CaptureIndex::Mark> CaptureIndex::NumberedMarks() const {
    std::vector<Mark> marks = m_marks;
    std::ranges::stable_sort(marks, {}, &Mark::timeNs);
    const int64_t fromNs = Complete().startNs;
    uint64_t counted = m_framesBeforePart;
    for (Mark& mark : marks) {
        if (mark.isEnd || mark.timeNs < fromNs) continue;
        ++counted;
        if (mark.number == 0) mark.number = counted;
    }
    return marks;
}

std::vector<TimeSpan> CaptureIndex::Windows(TimeSpan range, const WindowSizes& sizes) const {
    const auto [first, end] = BlocksFor(range, 0, 0);
    const auto eventsBefore = [&](size_t block) {
        return block < m_blocks.size() ? m_blocks[block].eventsBefore
                                       : m_blocks.back().eventsBefore + m_blocks.back().events;
    };
    if (first == end || eventsBefore(end) - eventsBefore(first) <= sizes.whole) return {range};

    std::vector<int64_t> frameStarts;
    for (const Mark& mark : m_marks) {
        if (!mark.isEnd) frameStarts.push_back(mark.timeNs);
    }
    std::ranges::sort(frameStarts);
    const auto blockAfter = [&](size_t block, uint64_t events) {
        const uint64_t wanted = eventsBefore(block) + events;
        while (block < end && eventsBefore(block) < wanted) ++block;
        return block;
    };
    std::vector<TimeSpan> windows;
    for (size_t block = blockAfter(first, sizes.events); block < end; block = blockAfter(block, sizes.events)) {
        // A frame is cut only if it is longer than a whole window.
        int64_t cutNs = m_blocks[block].span.startNs;
        const auto frame = std::ranges::lower_bound(frameStarts, cutNs);
        if (frame != frameStarts.end() && *frame <= m_blocks[blockAfter(block, sizes.whole) - 1].span.endNs)
            cutNs = *frame;
        while (block + 1 < end && m_blocks[block].span.endNs <= cutNs) ++block;
        if (cutNs > range.startNs && cutNs < range.endNs)
            windows.push_back({std::exchange(range.startNs, cutNs), cutNs});
    }
    windows.push_back(range);
    return windows;
}

// Returns the half-open range of blocks to decode. It starts at a key block.
std::pair<size_t, size_t> CaptureIndex::BlocksFor(TimeSpan range, uint64_t marginBefore, uint64_t marginAfter) const {
    if (m_blocks.empty()) return {0, 0};
    const auto blockAt = [&](int64_t timeNs) {
        const auto found =
            std::ranges::lower_bound(m_blocks, timeNs, {}, [](const Block& each) { return each.span.endNs; });
        return std::min(static_cast<size_t>(found - m_blocks.begin()), m_blocks.size() - 1);
    };
    size_t first = blockAt(range.startNs);
    size_t end = std::max(blockAt(range.endNs), first) + 1;
    for (uint64_t more = 0; first > 0 && (more < marginBefore || !m_blocks[first].isKey);)
        more += m_blocks[--first].events;
    for (uint64_t more = 0; end < m_blocks.size() && (more < marginAfter || m_blocks[end].span.endNs <= range.endNs);)
        more += m_blocks[end++].events;
    return {first, end};
}

std::shared_ptr<const std::string> CaptureIndex::BytesOf(const Block& block) const {
    if (block.bytes) return block.bytes;
    const auto bytes = std::make_shared<std::string>(block.size, '\0');
    const std::lock_guard lock(m_file->mutex);
    m_file->stream->clear();
    m_file->stream->seekg(static_cast<std::streamoff>(block.offset));
    return m_file->stream->read(bytes->data(), static_cast<std::streamsize>(block.size)) ? bytes : nullptr;
}

EventWindow CaptureIndex::Load(TimeSpan range, const WindowSizes& sizes, std::span<const Mark> marks) const {
    const auto [first, end] =
        BlocksFor(range, sizes.margin * (m_hasAccesses ? kMarginsBeforeAccesses : 1), sizes.margin);
    const TimeSpan loaded =
        first == end ? TimeSpan{0, 0} : TimeSpan{m_blocks[first].span.startNs, m_blocks[end - 1].span.endNs};
    std::map<uint32_t, ThreadEvents> threads;
    for (const auto& [id, thread] : m_threads) {
        if (thread.bornNs <= loaded.endNs && thread.exitedNs >= loaded.startNs) threads.emplace(id, thread);
    }
    const auto listOf = [&](uint32_t id) -> std::vector<Event>* {
        const auto known = m_threads.find(id);
        return known == m_threads.end() ? nullptr : &threads.try_emplace(id, known->second).first->second.events;
    };
    EventWindow window;
    for (size_t index = first; index < end; ++index) {
        const Block& block = m_blocks[index];
        const std::shared_ptr<const std::string> bytes = BytesOf(block);
        if (!bytes) return {.events = {}, .complete = {}, .error = kCannotRead};
        RecordInput input(std::string_view(*bytes).substr(index == first ? block.repeatedAt : block.eventsAt));
        input.ReadSection(m_texts.size(), listOf);
        if (!input.IsGood()) return {.events = {}, .complete = {}, .error = DamageAt(block.offset, input.Problem())};
    }
    for (const auto& [id, event] : m_absences) {
        const int64_t fromNs = event.timeNs - static_cast<int64_t>(event.value);
        if (fromNs >= loaded.endNs || event.timeNs <= loaded.endNs || !threads.contains(id)) continue;
        std::vector<Event>& events = threads[id].events;
        if (events.empty() || events.back().timeNs <= loaded.endNs)
            events.push_back({loaded.endNs, event.kind, 0, 0, static_cast<uint64_t>(loaded.endNs - fromNs)});
    }

    for (auto& [id, thread] : threads) NumberFrames(window.events.threads.emplace_back(std::move(thread)), marks);
    window.events.endNs = loaded.endNs;
    window.events.texts = &m_texts;
    window.events.droppedEvents = m_droppedEvents;
    window.events.statistics = m_statistics;
    const TimeSpan complete = Complete();
    window.complete.startNs = std::max(complete.startNs, loaded.startNs);
    window.complete.endNs = std::max(std::min(complete.endNs, loaded.endNs), window.complete.startNs);
    return window;
}

std::string CaptureIndex::Save(TimeSpan range, const ByteSink& sink) const {
    range = {std::max(range.startNs, StartNs()), std::min(range.endNs, DurationNs())};
    const bool isWhole = range.startNs == 0 && range.endNs == DurationNs() && m_part.endNs == INT64_MAX;
    const auto [first, end] = BlocksFor(range, 0, 0);
    std::string bytes;
    PutHeader(bytes);
    for (size_t number = 1; number < m_texts.size(); ++number) PutText(bytes, m_texts[number]);
    for (const auto& [id, thread] : m_threads) PutThread(bytes, thread);
    const auto isInRange = [&](const TimeSpan& loss) {
        return loss.startNs < range.endNs && loss.endNs > range.startNs;
    };
    PutTotals(bytes, isWhole || std::ranges::any_of(m_losses, isInRange) ? m_droppedEvents : 0,
              isWhole ? m_statistics : Statistics());
    if (!isWhole) {
        bytes += static_cast<char>(RecordType::Part);
        PutNumber(bytes, static_cast<uint64_t>(range.startNs));
        PutNumber(bytes, static_cast<uint64_t>(range.endNs));
        PutNumber(bytes, FramesCountedBefore(range.startNs));
    }
    sink(bytes);
    for (size_t index = first; index < end; ++index) {
        const std::shared_ptr<const std::string> record = BytesOf(m_blocks[index]);
        if (!record) return kCannotRead;
        sink(*record);
    }
    sink(kCompactEnding);
    return {};
}

void CaptureIndex::ForgetBefore(int64_t timeNs) {
    timeNs = std::min(timeNs, DurationNs());
    if (timeNs <= m_part.startNs) return;
    m_framesBeforePart = FramesCountedBefore(timeNs);
    m_part.startNs = timeNs;
    for (size_t count = BlocksFor({timeNs, timeNs}, 0, 0).first; count > 0; --count) {
        m_eventCount -= m_blocks.front().events;
        m_blocks.pop_front();
    }
    std::erase_if(m_marks, [&](const Mark& mark) { return mark.timeNs < timeNs; });
    std::erase_if(m_losses, [&](const TimeSpan& loss) { return loss.endNs < timeNs; });
    std::erase_if(m_absences, [&](const LongAbsence& absence) { return absence.event.timeNs < timeNs; });
}

}  // namespace chika::profiler::detail
