#pragma once

#include <cstddef>
#include <utility>

namespace chika::jobs::platform {

// Null if the system refuses.
void* MapZeroedPages(size_t bytes);
// Sets addresses aside without any memory behind them. Returns null if the system refuses.
void* ReservePages(size_t bytes);
// Makes the first `bytes` of a reservation usable. New pages hold zeroes. Returns false if the system refuses.
[[nodiscard]] bool CommitPages(void* pages, size_t bytes);
// How many bytes of addresses the process may use in all, or SIZE_MAX.
size_t AddressSpaceLimit();
// For either kind of pages.
void UnmapPages(void* pages, size_t bytes);

// An array of all-zero elements that costs memory only where it is touched. No constructor or destructor runs.
template <class T>
class ZeroedArray {
public:
    ZeroedArray() = default;
    explicit ZeroedArray(size_t count)
        : m_data(static_cast<T*>(MapZeroedPages(sizeof(T[1]) * count))), m_count(count) {}
    ZeroedArray(const ZeroedArray&) = delete;
    ZeroedArray& operator=(ZeroedArray&& other) noexcept {
        std::swap(m_data, other.m_data);
        std::swap(m_count, other.m_count);
        return *this;
    }
    ~ZeroedArray() {
        if (IsMapped()) UnmapPages(static_cast<void*>(m_data), sizeof(T[1]) * m_count);
    }

    [[nodiscard]] bool IsMapped() const { return m_data != nullptr; }
    [[nodiscard]] size_t Size() const { return m_count; }
    T& operator[](size_t index) const { return m_data[index]; }

private:
    T* m_data = nullptr;  // first, for the debugger
    size_t m_count = 0;
};

// The same, for an array that grows at its end and never moves. The type of its elements is left to its user.
class GrowingPages {
public:
    GrowingPages(size_t elementSize, size_t mostElements)
        : m_data(ReservePages(elementSize * mostElements)), m_elementSize(elementSize), m_mostElements(mostElements) {}
    GrowingPages(const GrowingPages&) = delete;
    GrowingPages& operator=(const GrowingPages&) = delete;
    ~GrowingPages() {
        if (m_data != nullptr) UnmapPages(m_data, m_elementSize * m_mostElements);
    }

    // Makes the first `count` elements usable. Returns false if the system refuses, or has refused the addresses.
    [[nodiscard]] bool GrowTo(size_t count) { return m_data != nullptr && CommitPages(m_data, m_elementSize * count); }

protected:
    [[nodiscard]] void* Data() const { return m_data; }

private:
    void* m_data;  // first, for the debugger
    size_t m_elementSize;
    size_t m_mostElements;
};

template <class T>
class GrowingArray : public GrowingPages {
public:
    explicit GrowingArray(size_t mostElements) : GrowingPages(sizeof(T[1]), mostElements) {}

    [[nodiscard]] T* begin() const { return static_cast<T*>(Data()); }
    T& operator[](size_t index) const { return begin()[index]; }
};

}  // namespace chika::jobs::platform
