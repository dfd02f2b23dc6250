// The names of jobs and scopes. Not for programs: it changes without notice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

// A place in the source. As a default argument, Here() gives the caller's.
struct SourceLocation {
    const char* file = nullptr;
    uint32_t line = 0;

    // Clang 14 has no std::source_location with libstdc++, but every compiler has these.
    static constexpr SourceLocation Here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, static_cast<uint32_t>(line)};
    }
};

// A text, and the place at which it was given as a name. The same text has another entry for each other place. An entry
// lives until the process ends. `text` ends in a zero, which `size` leaves out.
struct NameEntry {
    uint32_t id;
    uint32_t size;
    const char* text;
    uint32_t file;  // the id of its path, or 0
    uint32_t line;
};

// Past either limit a name gets this id, and reads "(too many names)".
constexpr uint32_t kMaximumNames = 1U << 20;
constexpr size_t kMaximumNameSize = 1024;
constexpr uint32_t kOverflowName = 1;
constexpr std::string_view kOverflowNameText = "(too many names)";

// These take no lock if the name is known. The empty name is id 0, "(unnamed)".
const NameEntry& InternEntry(std::string_view name, SourceLocation where = {}) noexcept;
// Gives one entry for each text, which has the place of the first call.
const NameEntry& InternOnce(std::string_view name, SourceLocation where) noexcept;
// As InternEntry, but without hashing when this thread has lately found the same text at this address.
const NameEntry& FindEntry(const char* text, size_t size, SourceLocation where = {}) noexcept;
// An id that was never given out reads as id 0.
const NameEntry& EntryOf(uint32_t id) noexcept;
std::string_view NameText(uint32_t id) noexcept;

}  // namespace chika::profiler::detail
