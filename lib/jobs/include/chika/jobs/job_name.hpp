#pragma once

#include <chika/jobs/detail/compiler.hpp>
#include <chika/profiler/detail/can_record.hpp>
#include <chika/profiler/detail/names.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace chika::jobs {

// The id of a name, the same for the life of the process. There is room for 1,048,576 names of up to 1,024 bytes;
// beyond that jobs run as usual, under the name "(too many names)".
// Traces show the first call with that text as the place where such jobs were named.
inline uint32_t InternName(std::string_view name,
                           profiler::detail::SourceLocation where = profiler::detail::SourceLocation::Here()) {
    return profiler::detail::InternOnce(name, where).id;
}

// A parameter that takes a literal, any other string, or an id from InternName. The text is not kept. It also
// takes the caller's file and line, for traces. A function of your own that passes a JobName on keeps its caller's.
class JobName {
public:
    using Place = profiler::detail::SourceLocation;

    constexpr JobName(const char* text, Place where = Place::Here())
        : JobName(text != nullptr ? std::string_view(text) : std::string_view(), where) {}
    constexpr JobName(std::string_view text, Place where = Place::Here())
        : m_text(text.empty() ? nullptr : text.data()),
          m_sizeOrId(text.size()),
          m_where(profiler::detail::kCanRecord ? where : Place()) {}
    JobName(const std::string& text, Place where = Place::Here()) : JobName(std::string_view(text), where) {}
    constexpr JobName(uint32_t id) : m_sizeOrId(id) {}

    // Each `Site`, in practice each lambda, remembers the first name it was given. Comparing the text rather than the
    // address is safe for buffers, and for a literal it compiles to a few compares with constants.
    template <class Site>
    [[nodiscard]] CHIKA_PER_MODULE CHIKA_INLINE uint32_t Id() const {
        if (m_text == nullptr) return static_cast<uint32_t>(m_sizeOrId);
        static constinit std::atomic<const profiler::detail::NameEntry*> first = nullptr;
        const auto* entry = first.load(std::memory_order_acquire);
        if (entry != nullptr && entry->size == m_sizeOrId && entry->line == m_where.line &&
            std::memcmp(entry->text, m_text, m_sizeOrId) == 0) {
            return entry->id;
        }
        const auto& found = profiler::detail::FindEntry(m_text, m_sizeOrId, m_where);
        if (entry == nullptr) first.store(&found, std::memory_order_release);
        return found.id;
    }

    // An id that is the same for the same text, wherever that was written.
    [[nodiscard]] uint32_t TextId() const {
        const auto id = static_cast<uint32_t>(m_sizeOrId);
        const std::string_view text =
            m_text != nullptr ? std::string_view(m_text, m_sizeOrId) : profiler::detail::NameText(id);
        return m_text == nullptr && id <= profiler::detail::kOverflowName ? id : profiler::detail::InternEntry(text).id;
    }

private:
    const char* m_text = nullptr;
    size_t m_sizeOrId = 0;
    Place m_where;
};

}  // namespace chika::jobs
