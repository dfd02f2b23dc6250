#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/detail/timeline.hpp>

#include "immortal.hpp"
#include "string_table.hpp"

#include <cstring>

namespace chika::profiler::detail {
namespace {

constexpr int kNameCacheBits = 8;
thread_local const NameEntry* t_nameCache[1 << kNameCacheBits];

// Literals lie next to each other, so a multiplication spreads their addresses.
size_t NameCacheSlot(const char* text) {
    return static_cast<size_t>(uint64_t{reinterpret_cast<uintptr_t>(text)} * 0x9E3779B97F4A7C15U >>
                               (64 - kNameCacheBits));
}

}  // namespace

const NameEntry& InternEntry(std::string_view name) noexcept {
    StringTable& table = Immortal<NameTable>();
    return name.size() > kMaximumNameSize ? table.Overflow() : table.Intern(name);
}

const NameEntry& FindEntry(const char* text, size_t size) noexcept {
    const NameEntry*& cached = t_nameCache[NameCacheSlot(text)];
    if (cached == nullptr || cached->size != size || std::memcmp(cached->text, text, size) != 0) {
        cached = &InternEntry({text, size});
    }
    return *cached;
}

std::string_view NameText(uint32_t id) noexcept {
    const NameEntry& entry = Immortal<NameTable>().At(id);
    return {entry.text, entry.size};
}

uint64_t InternText(std::string_view text) noexcept {
    return Immortal<TextTable>().Intern(text.substr(0, 1024)).id;
}

std::string_view NameIn(const CaptureSnapshot& snapshot, uint32_t id) noexcept {
    if (snapshot.texts.empty()) return NameText(id);
    return snapshot.texts[id < snapshot.texts.size() ? id : 0];
}

std::string_view FailureTextIn(const CaptureSnapshot& snapshot, uint64_t id) noexcept {
    if (!snapshot.texts.empty()) return id == 0 ? std::string_view() : NameIn(snapshot, static_cast<uint32_t>(id));
    const NameEntry& entry = Immortal<TextTable>().At(static_cast<uint32_t>(id));
    return {entry.text, entry.size};
}

}  // namespace chika::profiler::detail
