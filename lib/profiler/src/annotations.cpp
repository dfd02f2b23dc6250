#include <chika/profiler/annotations.hpp>
#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/lockable.hpp>

#include "event_block.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace chika::profiler::detail {
namespace {

constexpr size_t kLongestNote = 256;
constexpr uint64_t kMostItems = UINT64_MAX >> PackedEvent::kNameBits;
constexpr uint64_t kLastItem = uint64_t{1} << 60;

constinit std::atomic<uint32_t> g_locksMade{0};

uint32_t IdOf(std::string_view name) {
    return FindEntry(name.data(), name.size()).id;
}

uint64_t TakeEightBytes(std::string_view& text) {
    uint64_t word = 0;
    for (int shift = 0; shift < 64 && !text.empty(); shift += 8, text.remove_prefix(1)) {
        word |= uint64_t{static_cast<unsigned char>(text.front())} << shift;
    }
    return word;
}

}  // namespace

void RecordPlot(std::string_view name, double value) noexcept {
    if (IsCapturing() && std::isfinite(value)) Record(EventKind::Plot, std::bit_cast<uint64_t>(value), IdOf(name));
}

// The text goes into the thread's buffer and not into a table, so any number of different notes take bounded memory.
void RecordNote(std::string_view text) noexcept {
    if (!IsCapturing()) return;
    size_t size = std::min(text.size(), kLongestNote);
    while (size != 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
    Record(EventKind::Note, 0, 0, size);
    for (text = text.substr(0, size); !text.empty();) {
        const uint64_t first = TakeEightBytes(text);
        Record(EventKind::NoteText, first, 0, TakeEightBytes(text));
    }
}

void RecordAccess(bool writes, std::string_view name) noexcept {
    if (IsCapturing()) Record(writes ? EventKind::Write : EventKind::Read, 0, IdOf(name), 0);
}

// A range that exceeds the limits is clamped to them. That may hide a race, but never creates a false one.
void RecordAccess(bool writes, std::string_view name, uint64_t begin, uint64_t end) noexcept {
    if (!IsCapturing() || begin >= end || begin > kLastItem) return;
    Record(writes ? EventKind::Write : EventKind::Read, begin, IdOf(name), std::min(end - begin, kMostItems));
}

void RecordHandOver(std::string_view name, uint64_t number) noexcept {
    if (IsCapturing()) Record(EventKind::HandOver, number, IdOf(name));
}

Await::Await(std::string_view name, uint64_t number) noexcept : m_number(number), m_isOpen(IsCapturing()) {
    // The name is needed even outside a capture, in case one begins during the wait.
    m_name = IdOf(name);
    if (m_isOpen) Record(EventKind::AwaitBegin, m_number, m_name);
}

Await::~Await() {
    if (!IsCapturing()) return;
    if (!m_isOpen) Record(EventKind::AwaitBegin, m_number, m_name);
    Record(EventKind::AwaitEnd, m_number, m_name);
}

LockRecorder::LockRecorder(std::string_view name) noexcept : LockRecorder(kCanRecord ? IdOf(name) : 0) {}

LockRecorder::LockRecorder(uint32_t nameId) noexcept
    : m_name(nameId), m_number(kCanRecord ? g_locksMade.fetch_add(1, std::memory_order_relaxed) + 1 : 0) {}

void LockRecorder::RecordIfCapturing(EventKind kind) const noexcept {
    if (IsCapturing()) Record(kind, 0, m_name, m_number);
}

}  // namespace chika::profiler::detail
