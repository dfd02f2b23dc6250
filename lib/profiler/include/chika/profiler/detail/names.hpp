// The names of jobs and scopes. Not for programs: it changes without notice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

// Lives until the process ends. `text` ends in a zero, which `size` leaves out.
struct NameEntry {
    uint32_t id;
    uint32_t size;
    const char* text;
};

// Past either limit a name becomes "(too many names)".
constexpr uint32_t kMaximumNames = 1U << 20;
constexpr size_t kMaximumNameSize = 1024;

// Takes no lock if the name is known. The empty name is id 0, "(unnamed)".
const NameEntry& InternEntry(std::string_view name) noexcept;
// The same, without hashing when this thread last found the same text at this address.
const NameEntry& FindEntry(const char* text, size_t size) noexcept;
// An id that was never given out reads as id 0.
std::string_view NameText(uint32_t id) noexcept;

}  // namespace chika::profiler::detail
