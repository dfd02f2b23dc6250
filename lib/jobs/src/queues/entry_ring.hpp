#pragma once

#include "platform/assert.hpp"
#include "platform/pages.hpp"
#include "storage/entry.hpp"

#include <cstddef>
#include <cstdint>

namespace chika::jobs::detail {

// A queue with two ends. Like a deque's cells its memory is pages, since a job that was accepted must not be lost to
// an allocator's refusal.
class EntryRing {
public:
    struct Item {
        Entry entry;
        uint64_t order;
    };

    [[nodiscard]] size_t Size() const { return m_size; }
    [[nodiscard]] bool IsEmpty() const { return m_size == 0; }
    Item& operator[](size_t index) const { return m_items[(m_first + index) & (m_items.Size() - 1)]; }
    [[nodiscard]] Item& Front() const { return (*this)[0]; }
    [[nodiscard]] Item& Back() const { return (*this)[m_size - 1]; }

    void PushBack(Item item) {
        MakeRoom();
        (*this)[m_size++] = item;
    }
    void PushFront(Item item) {
        MakeRoom();
        --m_first;
        ++m_size;
        Front() = item;
    }
    Entry PopBack() { return (*this)[--m_size].entry; }
    Entry PopFront() {
        const Entry entry = Front().entry;
        m_first = --m_size == 0 ? 0 : m_first + 1;
        return entry;
    }

    // With these three it is a binary heap instead, with the greatest `order` at the front.
    void PushHeap(Item item) {
        PushBack(item);
        SiftUp(m_size - 1);
    }
    Entry PopHeap() {
        const Entry entry = std::exchange(Front(), Back()).entry;
        --m_size;
        for (size_t index = 0, child = 1; child < m_size; index = child, child = 2 * child + 1) {
            if (child + 1 < m_size && (*this)[child + 1].order > (*this)[child].order) ++child;
            if ((*this)[index].order >= (*this)[child].order) break;
            std::swap((*this)[index], (*this)[child]);
        }
        return entry;
    }
    void MakeHeap() {
        for (size_t index = 1; index < m_size; ++index) SiftUp(index);
    }

    template <class Predicate>
    void RemoveIf(Predicate unwanted) {
        size_t kept = 0;
        for (size_t index = 0; index < m_size; ++index) {
            if (!unwanted((*this)[index].entry)) (*this)[kept++] = (*this)[index];
        }
        m_size = kept;
    }

private:
    void SiftUp(size_t index) {
        for (; index != 0 && (*this)[(index - 1) / 2].order < (*this)[index].order; index = (index - 1) / 2) {
            std::swap((*this)[(index - 1) / 2], (*this)[index]);
        }
    }

    void MakeRoom() {
        if (m_size < m_items.Size()) return;
        platform::ZeroedArray<Item> larger(m_size == 0 ? 4096 : 2 * m_size);
        if (!larger.IsMapped()) platform::Abort("the system has no memory for a queue of jobs");
        for (size_t index = 0; index < m_size; ++index) larger[index] = (*this)[index];
        m_items = std::move(larger);
        m_first = 0;
    }

    platform::ZeroedArray<Item> m_items;
    size_t m_first = 0;
    size_t m_size = 0;
};

}  // namespace chika::jobs::detail
