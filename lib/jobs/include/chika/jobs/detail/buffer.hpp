// Memory from a JobAllocator, for which a refusal is a result and not an exception.
#pragma once

#include <chika/jobs/job_allocator.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace chika::jobs::detail {

inline void Free(const JobAllocator& allocator, void* memory, size_t bytes, size_t alignment) {
    if (allocator.free != nullptr) allocator.free(allocator.user, memory, bytes, alignment);
}

// Null if refused. The constructor must not throw.
template <class T, class... Arguments>
T* New(const JobAllocator& allocator, Arguments&&... arguments) {
    void* memory = allocator.allocate(allocator.user, sizeof(T), alignof(T));
    return memory != nullptr ? ::new (memory) T(std::forward<Arguments>(arguments)...) : nullptr;
}

// The allocator is copied, since it may be a member of the object.
template <class T>
void Delete(JobAllocator allocator, T* object) {
    if (object == nullptr) return;
    object->~T();
    Free(allocator, object, sizeof(T), alignof(T));
}

// A growing array. Each call that returns false was refused, and has changed nothing.
template <class T>
class Buffer {
public:
    explicit Buffer(const JobAllocator& allocator) : m_allocator(allocator) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() {
        Clear();
        FreeMemory();
    }

    // Elements that cannot be moved must all be reserved before the first is added.
    [[nodiscard]] bool Reserve(size_t capacity) {
        if (capacity <= m_capacity) return true;
        if (capacity > SIZE_MAX / sizeof(T[1])) return false;
        auto* data = static_cast<T*>(m_allocator.allocate(m_allocator.user, capacity * sizeof(T[1]), alignof(T)));
        if (data == nullptr) return false;
        if constexpr (std::is_move_constructible_v<T>) {
            for (size_t i = 0; i < m_size; ++i) {
                ::new (static_cast<void*>(data + i)) T(std::move(m_data[i]));
                m_data[i].~T();
            }
        }
        FreeMemory();
        m_data = data;
        m_capacity = capacity;
        return true;
    }

    template <class... Arguments>
    [[nodiscard]] bool Add(Arguments&&... arguments) {
        if (m_size == m_capacity && !Reserve(2 * m_capacity + 8)) return false;
        AddReserved(std::forward<Arguments>(arguments)...);
        return true;
    }
    template <class... Arguments>
    T& AddReserved(Arguments&&... arguments) {
        ::new (static_cast<void*>(m_data + m_size)) T(std::forward<Arguments>(arguments)...);
        return m_data[m_size++];
    }

    // Replaces the contents with `count` elements that are value-initialized.
    [[nodiscard]] bool Assign(size_t count) {
        if (!Reserve(count)) return false;
        for (Clear(); m_size < count;) AddReserved();
        return true;
    }

    void RemoveLast() { m_data[--m_size].~T(); }
    void Clear() {
        while (m_size != 0) RemoveLast();
    }
    void Swap(Buffer& other) noexcept {
        std::swap(m_allocator, other.m_allocator);
        std::swap(m_data, other.m_data);
        std::swap(m_size, other.m_size);
        std::swap(m_capacity, other.m_capacity);
    }

    T& operator[](size_t index) const { return m_data[index]; }
    [[nodiscard]] T& Last() const { return m_data[m_size - 1]; }
    [[nodiscard]] T* begin() const { return m_data; }
    [[nodiscard]] T* end() const { return m_data + m_size; }
    [[nodiscard]] size_t size() const { return m_size; }
    [[nodiscard]] bool empty() const { return m_size == 0; }
    [[nodiscard]] const JobAllocator& Allocator() const { return m_allocator; }

private:
    friend struct DebuggerLayout;

    void FreeMemory() {
        if (m_data != nullptr) Free(m_allocator, static_cast<void*>(m_data), m_capacity * sizeof(T[1]), alignof(T));
    }

    JobAllocator m_allocator;
    T* m_data = nullptr;
    size_t m_size = 0;
    size_t m_capacity = 0;
};

}  // namespace chika::jobs::detail
