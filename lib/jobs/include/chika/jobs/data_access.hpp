#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/job_name.hpp>

#include <concepts>
#include <cstdint>
#include <ranges>

namespace chika::jobs {

// The data that a graph's node reads, or that it writes. Reads and Writes make one.
class DataAccess {
public:
    DataAccess() : m_names(GetDefaultAllocator()) {}
    DataAccess(const DataAccess& other)
        : m_names(other.m_names.Allocator()), m_writes(other.m_writes), m_lacksMemory(other.m_lacksMemory) {
        for (const uint32_t name : other.m_names) Add(name);
    }
    DataAccess& operator=(const DataAccess&) = delete;
    ~DataAccess() = default;

private:
    friend class JobGraph;
    template <class... Names>
    friend DataAccess Reads(const Names&... names);
    template <class... Names>
    friend DataAccess Writes(const Names&... names);

    void Add(JobName name) { m_lacksMemory = m_lacksMemory || !m_names.Add(name.TextId()); }
    template <std::ranges::range Names>
        requires(!std::convertible_to<const Names&, JobName>)
    void Add(const Names& names) {
        for (const auto& name : names) Add(JobName(name));
    }

    detail::Buffer<uint32_t> m_names;
    bool m_writes = false;
    bool m_lacksMemory = false;
};

// Each argument is a name, or a range of names. They are the names that CHIKA_READS and CHIKA_WRITES take.
template <class... Names>
DataAccess Reads(const Names&... names) {
    DataAccess access;
    (access.Add(names), ...);
    return access;
}

// A node that writes some data may read it too.
template <class... Names>
DataAccess Writes(const Names&... names) {
    DataAccess access = Reads(names...);
    access.m_writes = true;
    return access;
}

}  // namespace chika::jobs
