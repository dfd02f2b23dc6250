#include <chika/profiler/detail/compact_encoder.hpp>

#include "compact/block_encoder.hpp"
#include "compact/records.hpp"
#include "immortal.hpp"
#include "string_table.hpp"

namespace chika::profiler::detail {

CompactEncoder::CompactEncoder(ByteSink sink) : m_sink(std::move(sink)), m_blocks(std::make_unique<BlockEncoder>()) {
    PutHeader(m_bytes);
}

CompactEncoder::~CompactEncoder() = default;

void CompactEncoder::Encode(const EventStretch& stretch) {
    EventStretch numbered = stretch;
    std::map<uint32_t, std::string> threadRecords;
    for (ThreadEvents& thread : numbered.threads) {
        std::string& record = threadRecords[thread.id];
        PutThread(record, thread);
        if (record != m_threadRecords[thread.id]) m_bytes += record;
        for (Event& event : thread.events) {
            if (event.name != 0) event.name = NumberOfName(stretch, event.name);
            if (event.kind == EventKind::Fail && event.value != 0)
                event.value = NumberOfMessage(stretch, static_cast<uint32_t>(event.value));
        }
    }
    m_threadRecords = std::move(threadRecords);
    std::string totals;
    PutTotals(totals, stretch.droppedEvents, stretch.statistics);
    if (totals != m_totalsRecord) m_bytes += m_totalsRecord = std::move(totals);
    m_blocks->Encode(numbered, m_bytes);
    m_sink(m_bytes);
    m_bytes.clear();
}

void CompactEncoder::EncodeAll(const CaptureSnapshot& snapshot) {
    if (snapshot.readEvents) snapshot.readEvents([&](const EventStretch& stretch) { Encode(stretch); });
}

void CompactEncoder::End() {
    m_sink(std::exchange(m_bytes, {}).append(kCompactEnding));
}

uint32_t CompactEncoder::NumberOfName(const EventStretch& stretch, uint32_t id) {
    if (id >= m_nameNumbers.size()) m_nameNumbers.resize(id + size_t{1});
    if (m_nameNumbers[id] != 0) return m_nameNumbers[id];
    const NameEntry& entry = EntryOf(id);
    RecordedText text = stretch.texts != nullptr ? (*stretch.texts)[id]
                                                 : RecordedText{{entry.text, entry.size}, entry.file, entry.line};
    if (text.file != 0) text.file = NumberOfName(stretch, text.file);
    return m_nameNumbers[id] = AddText(text);
}

uint32_t CompactEncoder::NumberOfMessage(const EventStretch& stretch, uint32_t id) {
    if (stretch.texts != nullptr) return NumberOfName(stretch, id);
    if (id >= m_messageNumbers.size()) m_messageNumbers.resize(id + size_t{1});
    if (m_messageNumbers[id] != 0) return m_messageNumbers[id];
    const NameEntry& entry = Immortal<TextTable>().At(id);
    return m_messageNumbers[id] = AddText({{entry.text, entry.size}});
}

uint32_t CompactEncoder::AddText(const RecordedText& text) {
    PutText(m_bytes, text);
    return ++m_textsWritten;
}

}  // namespace chika::profiler::detail
