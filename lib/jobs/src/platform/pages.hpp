#pragma once

#include <cstddef>
#include <utility>

namespace chika::jobs::platform {

// Null if the system refuses.
void* MapZeroedPages(size_t bytes);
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

}  // namespace chika::jobs::platform
