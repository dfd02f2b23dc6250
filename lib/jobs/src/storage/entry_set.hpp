#pragma once

#include <chika/jobs/detail/buffer.hpp>

#include "storage/entry.hpp"

namespace chika::jobs::detail {

// A hash set in a JobAllocator's memory.
class EntrySet {
public:
    explicit EntrySet(const JobAllocator& allocator) : m_cells(allocator) {}

    [[nodiscard]] bool Contains(Entry entry) const { return !m_cells.empty() && CellFor(entry) == entry; }
    [[nodiscard]] size_t Size() const { return m_size; }

    // False if memory was refused.
    bool Insert(Entry entry) {
        if (2 * m_size >= m_cells.size()) {
            Buffer<Entry> cells(m_cells.Allocator());
            if (!cells.Assign(m_cells.empty() ? 16 : 2 * m_cells.size())) return false;
            m_cells.Swap(cells);
            for (const Entry old : cells) CellFor(old) = old;
        }
        if (std::exchange(CellFor(entry), entry) == 0) ++m_size;
        return true;
    }

    // A small set keeps its memory, so that using it again allocates nothing.
    void Clear() {
        m_cells.size() > 1024 ? m_cells.Clear() : static_cast<void>(m_size == 0 || m_cells.Assign(m_cells.size()));
        m_size = 0;
    }

private:
    // Returns the cell that holds the entry, or the empty cell where it would go.
    [[nodiscard]] Entry& CellFor(Entry entry) const {
        for (size_t index = ((entry ^ entry >> 29) * 0x9E3779B97F4A7C15) >> 32;; ++index) {
            Entry& cell = m_cells[index & (m_cells.size() - 1)];
            if (cell == entry || cell == 0) return cell;
        }
    }

    Buffer<Entry> m_cells;
    size_t m_size = 0;
};

}  // namespace chika::jobs::detail
