#include "support/duration.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/json_writer.hpp"
#include "support/tests/testing.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string JsonRefusal(std::string_view text) {
    return RefusalOf([&] { JsonDocument(text, "f.json"); });
}

TEST(Duration, ReadsEveryUnit) {
    EXPECT_EQ(ParseDuration("0.25us"), 250);
    EXPECT_EQ(ParseDuration(" 10 µs "), 10e3);
    EXPECT_EQ(ParseDuration("1.1MS"), 1.1e6);
    EXPECT_EQ(ParseDuration("1e3ns"), 1000);
    EXPECT_EQ(ParseDuration("2s"), 2e9);
    EXPECT_EQ(ParseDuration("0"), 0);
}

TEST(Duration, RefusesWhatIsAmbiguous) {
    EXPECT_THAT(RefusalOf([] { ParseDuration("10"); }), HasSubstr("needs a unit"));
    EXPECT_THAT(RefusalOf([] { ParseDuration("-1us"); }), HasSubstr("negative"));
    for (const char* text : {"1,5us", "us", "1m", "1e999s", "1e308s", "nan", "1us 2ns"}) {
        EXPECT_THAT(RefusalOf([&] { ParseDuration(text); }), HasSubstr("not a duration")) << text;
    }
}

TEST(Duration, IsWrittenForPeopleAndExactly) {
    EXPECT_EQ(FormatDuration(12345), "12.3 us");
    EXPECT_EQ(FormatDuration(999.7), "1.00 us");
    for (const double time : {0.0, 0.001, 999.999, 1234567.891, 3600e9})
        EXPECT_EQ(ParseDuration(ExactDuration(time)), time);
}

TEST(Text, CannotControlATerminal) {
    EXPECT_EQ(Printable("a\x1b[2J\n\xc2\x9b\xff 帧"), "a\\x1b[2J\\x0a\\xc2\\x9b\\xff 帧");
}

TEST(Json, NamesTheLineAndThePath) {
    const JsonDocument document("{\n\"a\": [1,\n{\"b\":\n-1\n}]}", "f.json");
    const JsonValue inner = *++document.Root().At("a").begin();
    EXPECT_EQ(RefusalOf([&] { inner.At("b").AsCount(); }), "f.json:4: a[1].b: must be at least 0, but is -1");
}

TEST(Json, RefusesClearly) {
    EXPECT_EQ(JsonRefusal("{\"a\": {\"b\": 1,\n\"b\": 2}}"),
              "f.json:2: a.b: the key 'b' is repeated; it is first on line 1");
    EXPECT_THAT(JsonRefusal("[1,\n]"), HasSubstr("f.json:2: not valid JSON: remove the comma"));
    EXPECT_THAT(JsonRefusal(std::string(100'000, '[')), HasSubstr("limit of 64"));
    EXPECT_THAT(JsonRefusal(std::string_view("{}\0x", 4)), HasSubstr("UTF-8"));
    EXPECT_THAT(JsonRefusal(" \n"), HasSubstr("empty"));
    EXPECT_THAT(JsonRefusal("{} {}"), HasSubstr("not valid JSON"));
}

TEST(Json, KeepsUsersTextAsText) {
    const std::string text = JsonWriter().BeginObject().Key("\"").String("\\\n\xff").End().Take();
    EXPECT_EQ(JsonDocument(text, "").Root().At("\"").AsString(), "\\\n\ufffd");
}

TEST(Files, AreWrittenWholeOrNotAtAll) {
    const ScratchFolder folder;
    WriteFile(folder / "a", "old");
    const auto failHalfway = [](std::ostream& stream) {
        stream << "new" << std::flush;
        throw InputError("stop");
    };
    EXPECT_THROW(WriteFile(folder / "a", failHalfway), InputError);
    CheckWritable(folder / "b");
    EXPECT_EQ(ReadFile(folder / "a"), "old");
    EXPECT_EQ(folder.FileCount(), 1);
}

TEST(Files, AreWrittenThroughLinksAndToDevices) {
    NeedPosix();
    const ScratchFolder folder;
    WriteFile(folder / "real", "old");
    std::filesystem::create_symlink("real", folder / "link");
    WriteFile(folder / "link", "new");
    EXPECT_EQ(ReadFile(folder / "real"), "new");
    EXPECT_THAT(RefusalOf([] { WriteFile("/dev/full", "text"); }), HasSubstr("No space"));
    EXPECT_THAT(RefusalOf([&] { CheckWritable(folder / "missing/a"); }), HasSubstr("No such file"));
    EXPECT_THAT(RefusalOf([&] { CheckWritable(folder / "."); }), HasSubstr("directory"));
}

// Were they parsed first, the error would be about the second comma.
TEST(Json, TooManyValuesAreRefusedBeforeAnyIsStored) {
    const std::string commas(kMaxJsonValues, ',');
    EXPECT_THAT(RefusalOf([&] { JsonDocument("[0" + commas + "]", "a.json"); }), HasSubstr("limit of 40,000,000"));
    EXPECT_THAT(RefusalOf([&] { JsonDocument("[/**/ x \"\\\"" + commas + "\"]", "a.json"); }),
                HasSubstr("not valid JSON"));
}

}  // namespace
}  // namespace chika::bench
