#include <chika/profiler/detail/names.hpp>

#include "../src/string_table.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace chika::profiler::detail {
namespace {

TEST(Names, EqualTextsShareAnEntry) {
    const NameEntry& entry = InternEntry(std::string("Physics"));
    EXPECT_EQ(&InternEntry("Physics"), &entry);
    EXPECT_NE(InternEntry("physics").id, entry.id);
    EXPECT_EQ(NameText(entry.id), "Physics");
    EXPECT_EQ(InternEntry("").id, 0U);
    EXPECT_EQ(FindEntry(nullptr, 0).id, 0U);
    EXPECT_EQ(NameText(UINT32_MAX), "(unnamed)");
}

TEST(Names, ABufferThatChangesGivesItsNewName) {
    char buffer[] = "job 1";
    EXPECT_STREQ(FindEntry(buffer, 5).text, "job 1");
    buffer[4] = '2';
    EXPECT_STREQ(FindEntry(buffer, 5).text, "job 2");
    EXPECT_STREQ(FindEntry(buffer, 3).text, "job");
}

TEST(Names, PastALimitNamesShareOneEntryAndOldOnesStay) {
    EXPECT_EQ(InternEntry(std::string(kMaximumNameSize, 'x')).size, kMaximumNameSize);
    EXPECT_STREQ(InternEntry(std::string(kMaximumNameSize + 1, 'x')).text, "(too many names)");

    StringTable table(3, "none", "full");
    EXPECT_STREQ(table.Intern("a").text, "a");
    EXPECT_STREQ(table.Intern("b").text, "full");
    EXPECT_STREQ(table.Intern("a").text, "a");
}

TEST(Names, ThreadsThatRaceAgreeOnEveryId) {
    std::vector<uint32_t> ids[4];
    std::vector<std::thread> threads;
    for (std::vector<uint32_t>& mine : ids) {
        threads.emplace_back([&mine] {
            for (int i = 0; i < 2000; ++i) mine.push_back(InternEntry("raced " + std::to_string(i)).id);
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const std::vector<uint32_t>& theirs : ids) EXPECT_EQ(theirs, ids[0]);
    EXPECT_EQ(NameText(ids[0].back()), "raced 1999");
}

}  // namespace
}  // namespace chika::profiler::detail
