#pragma once

#include <chika/jobs/detail/compiler.hpp>
#include <chika/profiler/detail/names.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace chika::jobs {

// The id of a name, the same for the life of the process. There is room for 1,048,576 names of up to 1,024 bytes;
// beyond that jobs run as usual, under the name "(too many names)".
inline uint32_t InternName(std::string_view name) {
    return profiler::detail::InternEntry(name).id;
}

// A parameter that takes a literal, any other string, or an id from InternName. The text is not kept.
class JobName {
public:
    constexpr JobName(const char* text) : JobName(text != nullptr ? std::string_view(text) : std::string_view()) {}
    constexpr JobName(std::string_view text) : m_text(text.empty() ? nullptr : text.data()), m_sizeOrId(text.size()) {}
    JobName(const std::string& text) : JobName(std::string_view(text)) {}
    constexpr JobName(uint32_t id) : m_sizeOrId(id) {}

    // Each `Site`, in practice each lambda, remembers the first name it was given. Comparing the text rather than the
    // address is safe for buffers, and for a literal it compiles to a few compares with constants.
    template <class Site>
    [[nodiscard]] CHIKA_PER_MODULE CHIKA_INLINE uint32_t Id() const {
        if (m_text == nullptr) return static_cast<uint32_t>(m_sizeOrId);
        static constinit std::atomic<const profiler::detail::NameEntry*> first = nullptr;
        const auto* entry = first.load(std::memory_order_acquire);
        if (entry != nullptr && entry->size == m_sizeOrId && std::memcmp(entry->text, m_text, m_sizeOrId) == 0) {
            return entry->id;
        }
        const auto& found = profiler::detail::FindEntry(m_text, m_sizeOrId);
        if (entry == nullptr) first.store(&found, std::memory_order_release);
        return found.id;
    }

private:
    const char* m_text = nullptr;
    size_t m_sizeOrId = 0;
};

}  // namespace chika::jobs
