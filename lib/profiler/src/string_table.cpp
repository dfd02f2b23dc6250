#include "string_table.hpp"

#include <chika/profiler/detail/failure.hpp>

// Where the gdb script finds names: a table of pages, each of nodes that begin with a NameEntry.
extern "C" {
struct ChikaDebuggerNames {
    const void* volatile pages;
    volatile uint64_t nodesInPage;
    volatile uint64_t nodeSize;
} chika_debugger_names;
}

namespace chika::profiler::detail {

StringTable::StringTable(uint32_t capacity, std::string_view emptyText, std::string_view overflowText)
    : m_capacity(capacity), m_buckets(capacity / 16 + 1), m_pages(capacity / kPageSize + 1) {
    Add({emptyText});
    Add({overflowText});
}

void StringTable::ShowToDebugger() const {
    chika_debugger_names.pages = m_pages.data();
    chika_debugger_names.nodesInPage = kPageSize;
    chika_debugger_names.nodeSize = sizeof(Node);
}

const NameEntry& StringTable::Intern(std::string_view text, uint32_t file, uint32_t line, Match match) noexcept {
    if (text.empty()) return At(0);
    const Key key{text, file, line, match};
    // The count is read before the search. If the table was full by then, the search is sure to see every entry.
    const bool full = m_count.load(std::memory_order_acquire) == m_capacity;
    const Bucket& bucket = BucketOf(text);
    if (const Node* node = Find(bucket, key)) return node->entry;
    if (full) return Overflow();

    const std::lock_guard lock(m_addMutex);
    if (const Node* node = Find(bucket, key)) return node->entry;
    if (m_count.load(std::memory_order_relaxed) == m_capacity) return Overflow();
    const NameEntry* added = &Overflow();
    FitsInMemory([&] { added = &Add(key).entry; });
    return *added;
}

const NameEntry& StringTable::At(uint32_t id) const noexcept {
    if (id >= m_count.load(std::memory_order_acquire)) id = 0;
    return (*m_pages[id / kPageSize])[id % kPageSize].entry;
}

const StringTable::Node* StringTable::Find(const Bucket& bucket, const Key& key) noexcept {
    const auto matches = [&](const Node& node) {
        const bool isAtPlace = node.entry.file == key.file && node.entry.line == key.line;
        return node.match == key.match && (isAtPlace || key.match == Match::Text) && node.text == key.text;
    };
    const Node* node = bucket.load(std::memory_order_acquire);
    while (node != nullptr && !matches(*node)) node = node->next;
    return node;
}

StringTable::Bucket& StringTable::BucketOf(std::string_view text) noexcept {
    return m_buckets[std::hash<std::string_view>{}(text) % m_buckets.size()];
}

const StringTable::Node& StringTable::Add(const Key& key) {
    const std::string_view text = key.text;
    const uint32_t id = m_count.load(std::memory_order_relaxed);
    std::unique_ptr<Page>& page = m_pages[id / kPageSize];
    if (!page) page = std::make_unique<Page>();

    Bucket& bucket = BucketOf(text);
    Node& node = (*page)[id % kPageSize];
    node.text = text;
    node.entry = {id, static_cast<uint32_t>(text.size()), node.text.c_str(), key.file, key.line};
    node.match = key.match;
    node.next = bucket.load(std::memory_order_relaxed);
    // The count is published first, so that a thread which finds the entry can also look it up by its id.
    m_count.store(id + 1, std::memory_order_release);
    bucket.store(&node, std::memory_order_release);
    return node;
}

}  // namespace chika::profiler::detail
