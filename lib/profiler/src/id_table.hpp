#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace chika::profiler::detail {

// Maps job ids to consecutive numbers from 1, in the order in which they are first seen. It uses open addressing,
// because with std::unordered_map these lookups would take half the time of opening a capture.
class IdTable {
public:
    // `expected` is only a hint: the table grows as needed.
    explicit IdTable(size_t expected) : m_entries(expected * 2 + 64) {}

    // The id 0 has the number 0.
    uint32_t NumberOf(uint64_t id) {
        if (id == m_latest.id) return m_latest.number;
        if (id == 0) return 0;
        if (size_t{m_count} * 3 / 2 > m_entries.size()) Grow();
        Entry& entry = EntryFor(id);
        if (entry.id == 0) entry = {id, ++m_count};
        m_latest = entry;
        return entry.number;
    }
    // Returns 0 for an id that has not been seen.
    uint32_t Find(uint64_t id) { return EntryFor(id).number; }

private:
    struct Entry {
        uint64_t id = 0;
        uint32_t number = 0;
    };

    Entry& EntryFor(uint64_t id) {
        auto place = static_cast<size_t>((id * 0x9E3779B97F4A7C15U >> 32) * m_entries.size() >> 32);
        while (m_entries[place].id != id && m_entries[place].id != 0)
            place = place + 1 == m_entries.size() ? 0 : place + 1;
        return m_entries[place];
    }

    void Grow() {
        for (const Entry& entry : std::exchange(m_entries, std::vector<Entry>(m_entries.size() * 2))) {
            if (entry.id != 0) EntryFor(entry.id) = entry;
        }
    }

    std::vector<Entry> m_entries;
    Entry m_latest;
    uint32_t m_count = 0;
};

}  // namespace chika::profiler::detail
