#pragma once

#include <cstddef>

namespace chika::jobs::platform {

// Throws std::bad_alloc.
void* MapZeroedPages(size_t bytes);
void UnmapPages(void* pages, size_t bytes) noexcept;

// An array of all-zero elements that costs memory only where it is touched. No constructor or destructor runs.
template <class T>
class ZeroedArray {
public:
    explicit ZeroedArray(size_t count)
        : m_data(static_cast<T*>(MapZeroedPages(sizeof(T[1]) * count))), m_count(count) {}
    ZeroedArray(const ZeroedArray&) = delete;
    ZeroedArray& operator=(const ZeroedArray&) = delete;
    ~ZeroedArray() { UnmapPages(static_cast<void*>(m_data), sizeof(T[1]) * m_count); }

    T& operator[](size_t index) const { return m_data[index]; }

private:
    T* m_data;
    size_t m_count;
};

}  // namespace chika::jobs::platform
