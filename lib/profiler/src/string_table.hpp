#pragma once

#include <chika/profiler/detail/names.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace chika::profiler::detail {

// Gives each distinct string an id. Entries are only ever added, so looking one up takes no lock.
class StringTable {
public:
    // `capacity` includes id 0, which stands for the empty string, and id 1, which stands for all that do not fit.
    StringTable(uint32_t capacity, std::string_view emptyText, std::string_view overflowText);

    // What a lookup compares. An entry is found only with the same Match that it was added with.
    enum class Match : bool { TextAndPlace, Text };
    const NameEntry& Intern(std::string_view text, uint32_t file = 0, uint32_t line = 0,
                            Match match = Match::TextAndPlace) noexcept;
    const NameEntry& Overflow() const noexcept { return At(kOverflowName); }
    const NameEntry& At(uint32_t id) const noexcept;
    std::mutex& Mutex() { return m_addMutex; }

protected:
    void ShowToDebugger() const;

private:
    struct Node {
        NameEntry entry{};
        std::string text;
        const Node* next = nullptr;
        Match match = Match::TextAndPlace;
    };
    struct Key {
        std::string_view text;
        uint32_t file = 0;
        uint32_t line = 0;
        Match match = Match::TextAndPlace;
    };
    static constexpr uint32_t kPageSize = 256;
    using Page = std::array<Node, kPageSize>;
    using Bucket = std::atomic<const Node*>;

    static const Node* Find(const Bucket& bucket, const Key& key) noexcept;
    Bucket& BucketOf(std::string_view text) noexcept;
    const Node& Add(const Key& key);

    const uint32_t m_capacity;
    std::vector<Bucket> m_buckets;
    std::vector<std::unique_ptr<Page>> m_pages;
    std::atomic<uint32_t> m_count{0};  // its release store publishes the pages and nodes below it
    std::mutex m_addMutex;
};

struct NameTable : StringTable {
    NameTable() : StringTable(kMaximumNames, "(unnamed)", kOverflowNameText) { ShowToDebugger(); }
};

// The texts of failures.
struct TextTable : StringTable {
    TextTable() : StringTable(16384, "", "(too many different messages)") {}
};

}  // namespace chika::profiler::detail
