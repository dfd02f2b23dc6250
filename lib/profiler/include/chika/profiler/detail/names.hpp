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

// An interned name, with the source location at which it was given. The same text gets a separate entry for each
// location. An entry lives until the process ends. `text` is null-terminated, and `size` excludes the terminator.
struct NameEntry {
    uint32_t id;
    uint32_t size;
    const char* text;
    uint32_t file;  // the id of the source file's path, or 0
    uint32_t line;
};

// If there are too many names, or a name is too long, it gets the id kOverflowName.
constexpr uint32_t kMaximumNames = 1U << 20;
constexpr size_t kMaximumNameSize = 1024;
constexpr uint32_t kOverflowName = 1;
constexpr std::string_view kOverflowNameText = "(too many names)";

// These take no lock if the name is known. The empty name is id 0, "(unnamed)".
const NameEntry& InternEntry(std::string_view name, SourceLocation where = {}) noexcept;
// Interns by the text alone. The entry keeps the location that the first call gave.
const NameEntry& InternOnce(std::string_view name, SourceLocation where) noexcept;
// Like InternEntry, but skips the hashing if this thread recently looked up the same text at the same address.
const NameEntry& FindEntry(const char* text, size_t size, SourceLocation where = {}) noexcept;
// An unknown id is treated as id 0.
const NameEntry& EntryOf(uint32_t id) noexcept;
std::string_view NameText(uint32_t id) noexcept;

}  // namespace chika::profiler::detail
