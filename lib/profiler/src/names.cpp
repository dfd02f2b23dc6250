#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "immortal.hpp"
#include "string_table.hpp"

#include <cstring>

namespace chika::profiler::detail {
namespace {

// `file` is only compared, never dereferenced, because the shared library that holds the string may have been unloaded.
struct CachedName {
    const NameEntry* entry;
    const char* file;
};
constexpr int kNameCacheBits = 8;
thread_local CachedName t_nameCache[1 << kNameCacheBits];

// String literals have neighbouring addresses, so a multiplicative hash is used to spread them over the slots.
size_t NameCacheSlot(const char* text, uint32_t line) {
    const uint64_t key = uint64_t{reinterpret_cast<uintptr_t>(text)} + (uint64_t{line} << 32);
    return static_cast<size_t>(key * 0x9E3779B97F4A7C15U >> (64 - kNameCacheBits));
}

const NameEntry& Intern(std::string_view name, SourceLocation where, StringTable::Match match) {
    StringTable& table = Immortal<NameTable>();
    if (name.size() > kMaximumNameSize) return table.Overflow();
    const uint32_t file = where.file != nullptr ? InternEntry(where.file).id : 0;
    return table.Intern(name, file == kOverflowName ? 0 : file, where.line, match);
}

}  // namespace

const NameEntry& InternEntry(std::string_view name, SourceLocation where) noexcept {
    return Intern(name, where, StringTable::Match::TextAndPlace);
}

const NameEntry& InternOnce(std::string_view name, SourceLocation where) noexcept {
    return Intern(name, where, StringTable::Match::Text);
}

const NameEntry& FindEntry(const char* text, size_t size, SourceLocation where) noexcept {
    CachedName& cached = t_nameCache[NameCacheSlot(text, where.line)];
    const NameEntry* entry = cached.entry;
    if (entry == nullptr || entry->size != size || entry->line != where.line || cached.file != where.file ||
        std::memcmp(entry->text, text, size) != 0) {
        cached = {&InternEntry({text, size}, where), where.file};
    }
    return *cached.entry;
}

const NameEntry& EntryOf(uint32_t id) noexcept {
    return Immortal<NameTable>().At(id);
}

std::string_view NameText(uint32_t id) noexcept {
    const NameEntry& entry = EntryOf(id);
    return {entry.text, entry.size};
}

uint64_t InternText(std::string_view text) noexcept {
    return Immortal<TextTable>().Intern(text.substr(0, 1024)).id;
}

}  // namespace chika::profiler::detail
