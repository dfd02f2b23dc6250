#include <chika/trace/analysis.hpp>

#include "scripted_trace.hpp"

#include <zlib.h>

#include <fstream>

namespace chika::trace {
namespace {

// Each slice as "name start..end", indented by its depth.
std::vector<std::string> Outline(const Trace& trace) {
    std::vector<std::string> lines;
    lines.reserve(trace.slices.size());
    for (const Slice& slice : trace.slices) {
        lines.push_back(std::string(slice.depth, ' ') + trace.names[slice.name] + " " + std::to_string(slice.startNs) +
                        ".." + std::to_string(slice.endNs));
    }
    return lines;
}

std::string Gzipped(std::string text) {
    std::string packed(text.size() + 100, '\0');
    z_stream gzip{};
    deflateInit2(&gzip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    gzip.next_in = reinterpret_cast<Bytef*>(text.data());
    gzip.avail_in = static_cast<uInt>(text.size());
    gzip.next_out = reinterpret_cast<Bytef*>(packed.data());
    gzip.avail_out = static_cast<uInt>(packed.size());
    deflate(&gzip, Z_FINISH);
    packed.resize(gzip.total_out);
    deflateEnd(&gzip);
    return packed;
}

TEST(ForeignTrace, SortsAndPairsEventsAndSaysWhatItSkipped) {
    const Trace trace = ReadText(R"([
        {"ph":"X","name":"inner","ts":2,"dur":1}, {"ph":"E","ts":5}, {"ph":"B","name":"outer","ts":1},
        {"ph":"E","ts":6}, {"ph":"B","name":"open","ts":7}, {"ph":"X","name":"last","ts":8,"dur":1},
        {"ph":"X","name":"endless","ts":2}, {"ph":"C","ts":1}, {"ph":"?","ts":1}, {"ph":"X","ts":"soon"}, 7,)");
    EXPECT_THAT(Outline(trace),
                ElementsAre("outer 0..4000", " inner 1000..2000", "open 6000..8000", " last 7000..8000"));
    EXPECT_EQ(trace.jobs.size(), 2U);
    EXPECT_THAT(trace.warnings, testing::UnorderedElementsAre(HasSubstr("cut off"), HasSubstr("no usable \"dur\""),
                                                              HasSubstr("counters"), HasSubstr("other phases"),
                                                              HasSubstr("no usable \"ts\""), HasSubstr("not objects"),
                                                              HasSubstr("no \"B\""), HasSubstr("no end")));
}

TEST(ForeignTrace, ANamedEndClosesItsOwnSlice) {
    const Trace trace = ReadText(R"([{"ph":"B","name":"frame","ts":0}, {"ph":"B","name":"unended","ts":1},
        {"ph":"E","name":"frame","ts":2}, {"ph":"B","name":"save","ts":5}, {"ph":"E","name":"frame","ts":6},
        {"ph":"E","name":"end of save","ts":7}])");
    EXPECT_THAT(Outline(trace), ElementsAre("frame 0..2000", " unended 1000..2000", "save 5000..7000"));
    EXPECT_THAT(trace.warnings, ElementsAre(HasSubstr("no end"), HasSubstr("no \"B\"")));
}

TEST(ForeignTrace, OnlyADurationOfMinusOneMeansUnfinished) {
    const Trace trace = ReadText(R"([{"ph":"X","name":"a","ts":0,"dur":-0.04}, {"ph":"X","name":"b","ts":1,"dur":-70},
        {"ph":"X","name":"open","ts":2,"dur":-1}, {"ph":"X","name":"c","ts":8,"dur":1}])");
    EXPECT_THAT(Outline(trace), ElementsAre("a 0..0", "b 1000..1000", "open 2000..9000", " c 8000..9000"));
}

TEST(ForeignTrace, OnlyOneThreadsInstantsNamedFrameMarkFrames) {
    const Trace trace = ReadText(R"([{"ph":"X","name":"a","tid":1,"ts":0,"dur":9},
        {"ph":"i","cat":"frame","name":"Frame","tid":1,"ts":1}, {"ph":"i","cat":"frame","name":"Swap","tid":1,"ts":2},
        {"ph":"i","cat":"frame","name":"Frame","tid":2,"ts":3}, {"ph":"i","cat":"frame","name":"Frame","tid":1,"ts":4}])");
    EXPECT_THAT(trace.frameMarks, ElementsAre(1000, 4000));
}

TEST(ForeignTrace, EachSeriesIdAndProcessOfACounterIsAPlot) {
    const Trace trace = ReadText(R"([{"ph":"X","name":"a","ts":0,"dur":9},
        {"ph":"C","name":"Heap","pid":1,"ts":1,"args":{"used":1,"free":2,"note":"text"}},
        {"ph":"C","name":"Heap","pid":2,"ts":1,"args":{"used":3}},
        {"ph":"C","name":"Queue","id":"audio","ts":1,"args":{"value":4}},
        {"ph":"C","name":"Queue","id":"disk","ts":1,"args":{"value":5}}])");
    std::map<std::string, double> values;
    for (const auto& [name, points] : trace.plots) values[trace.names[name]] = points.at(0).value;
    EXPECT_EQ(values, (std::map<std::string, double>{{"Heap used (process 1)", 1},
                                                     {"Heap free", 2},
                                                     {"Heap used (process 2)", 3},
                                                     {"Queue[audio]", 4},
                                                     {"Queue[disk]", 5}}));
}

TEST(ForeignTrace, ASliceKeepsTheArgumentsOfBothItsEnds) {
    const Trace trace = ReadText(R"([{"ph":"B","name":"Source","ts":0,"args":{"detail":"a.h","name":"n"}},
        {"ph":"E","ts":1,"args":{"data":{"sizes":[1,[2]],"ok":true}}}])");
    std::vector<std::string> lines;
    for (const auto& [key, value] : trace.arguments.at(trace.slices.at(0).arguments)) {
        lines.push_back(trace.names[key] + "=" + value);
    }
    EXPECT_THAT(lines, ElementsAre("detail=a.h", "name=n", "data.sizes=1, 2", "data.ok=true"));
}

TEST(ForeignTrace, IsIncompleteOnlyIfWhatIsMissingCouldChangeAFigure) {
    const auto why = [](const std::string& rest) {
        return WhyIncomplete(ReadText(R"([{"ph":"X","name":"a","ts":0,"dur":1000})" + rest));
    };
    EXPECT_EQ(why(R"(, {"ph":"i","ts":1}, {"ph":"X","name":"b","ts":999,"dur":1000}])"), "");
    EXPECT_THAT(why(R"(, {"ph":"X","name":"b","ts":500,"dur":1000}])"), HasSubstr("overlap"));
    EXPECT_THAT(why(R"(, {"ph":"X","name":"b","ts":2000}])"), HasSubstr("no usable"));
    EXPECT_THAT(why(R"(, {"ph":"X","na)"), HasSubstr("cut off"));
}

TEST(ForeignTrace, EpochTimesKeepTheirNanoseconds) {
    const Trace trace = ReadText(R"([{"ph":"X","name":"a","pid":"GPU","tid":-1,"ts":1700000000000000.001,"dur":2e-3},
        {"ph":"X","name":"b","pid":"GPU","tid":"-1","ts":"1.700000000000000004E+15","dur":0.0015}])");
    EXPECT_THAT(Outline(trace), ElementsAre("a 0..2", "b 3..5"));
    EXPECT_EQ(trace.threads.size(), 1U);
}

TEST(ForeignTrace, OfTwoSlicesThatOverlapTheOneThatLosesLessIsShortened) {
    const Trace trace = ReadText(R"([{"ph":"X","name":"a","ts":0,"dur":10}, {"ph":"X","name":"b","ts":9,"dur":11},
        {"ph":"X","name":"c","ts":12,"dur":9}])");
    EXPECT_THAT(Outline(trace), ElementsAre("a 0..9000", "b 9000..20000", " c 12000..20000"));
    EXPECT_THAT(trace.warnings, ElementsAre(HasSubstr("shortened 2 slices")));
}

TEST(ForeignTrace, FlowsJoinTheOutermostSlicesAndIdsMayBeReused) {
    const Trace trace = ReadText(R"([
        {"ph":"X","name":"a","tid":1,"ts":0,"dur":10}, {"ph":"X","name":"post","tid":1,"ts":1,"dur":2},
        {"ph":"X","name":"b","tid":2,"ts":5,"dur":10}, {"ph":"X","name":"c","tid":1,"ts":20,"dur":10},
        {"ph":"X","name":"d","tid":2,"ts":40,"dur":10,"bind_id":"0x1","flow_out":true},
        {"ph":"X","name":"e","tid":1,"ts":60,"dur":10,"bind_id":"0x1","flow_in":true},
        {"ph":"s","id":7,"tid":1,"ts":2}, {"ph":"t","id":7,"tid":2,"ts":6}, {"ph":"f","id":7,"tid":1,"ts":18},
        {"ph":"s","id":7,"tid":1,"ts":21}, {"ph":"f","id":7,"tid":2,"ts":45,"bp":"e"}])");
    for (const auto& [producer, consumer] : {std::pair("a", "b"), {"b", "c"}, {"c", "d"}, {"d", "e"}}) {
        EXPECT_THAT(NamesOf(trace, trace.prerequisites[JobNamed(trace, consumer)]), ElementsAre(producer));
    }
    EXPECT_EQ(trace.jobs[JobNamed(trace, "b")].submitNs, 2000);
}

TEST(ForeignTrace, AnIdKeepsToItsProcessIfLocalAndToItsScope) {
    const auto dependenciesWith = [](const std::string& first, const std::string& second) {
        return ReadText(R"([{"ph":"X","pid":1,"ts":0,"dur":10}, {"ph":"X","pid":2,"ts":20,"dur":10},
            {"ph":"s","pid":1,"ts":1,)" +
                        first + R"(}, {"ph":"f","pid":2,"ts":20,)" + second + "}]")
            .prerequisites.ItemCount();
    };
    EXPECT_EQ(dependenciesWith(R"("id2":{"global":1})", R"("id2":{"global":1})"), 1U);
    EXPECT_EQ(dependenciesWith(R"("id2":{"local":1})", R"("id2":{"local":1})"), 0U);
    EXPECT_EQ(dependenciesWith(R"("id":1,"scope":"a")", R"("id":1,"scope":"a")"), 1U);
    EXPECT_EQ(dependenciesWith(R"("id":1,"scope":"a")", R"("id":1,"scope":"b")"), 0U);
}

TEST(ForeignTrace, SummariesAndAsynchronousSpansAreKeptAndAreNoWork) {
    const Trace trace = ReadText(R"json([{"ph":"X","name":"Total recall","tid":1,"ts":0,"dur":10},
        {"ph":"X","name":"Total Frontend","tid":2,"ts":0,"dur":9,"args":{"count":1,"avg ms":0}},
        {"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","tid":3,"ts":0,"dur":10},
        {"ph":"X","cat":"critical path component","name":"action","tid":4,"ts":0,"dur":10},
        {"ph":"b","name":"fetch","id":1,"tid":1,"ts":1}, {"ph":"b","name":"dns","id":1,"ts":2}, {"ph":"e","id":1,"ts":3},
        {"ph":"e","id":1,"tid":2,"ts":8}, {"ph":"S","name":"old","id":1,"ts":4}, {"ph":"F","name":"old","id":1,"ts":5},
        {"ph":"C","name":"bytes","ts":1,"args":{"value":2.5e3}}])json");
    EXPECT_EQ(trace.slices.size(), 4U);
    const Analysis analysis = Analyze(trace);
    EXPECT_EQ(analysis.workNs, 10'000);
    EXPECT_EQ(analysis.Parallelism(), 1);
    std::vector<std::string> spans;
    spans.reserve(trace.asyncSpans.size());
    for (const AsyncSpan& span : trace.asyncSpans)
        spans.push_back(trace.names[span.name] + std::to_string(span.range.DurationNs()));
    EXPECT_THAT(spans, ElementsAre("fetch7000", "dns1000", "old1000"));
    EXPECT_EQ(trace.plots.begin()->second.at(0).value, 2500);
}

TEST(ForeignTrace, TextIsDecodedAndMadeValid) {
    const Trace trace = ReadText(
        "\xef\xbb\xbf// saved by hand\r\n"
        R"([{"ph":"X","ts":0,"dur":1,/* why */"name":"\u6e32\ud83d\ude00\n\ud83d)"
        "\xff\",},]");
    EXPECT_EQ(trace.names.back(), "\xe6\xb8\xb2\xf0\x9f\x98\x80\n\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
}

TEST(ForeignTrace, AnyTokenMayStraddleTwoBlocks) {
    const std::string event = R"([{"ph" : "X", "name":"a\u00e9", "ts":12.5, "dur":1000, "args":{"x":["]"]}}])";
    for (size_t split = 0; split < event.size(); ++split) {
        const Trace trace = ReadText(std::string(65536 - split, ' ') + event + std::string(65536, ' '));
        ASSERT_THAT(Outline(trace), ElementsAre("a\xc3\xa9 0..1000000")) << split;
    }
}

TEST(ForeignTrace, ReadsGzipWholeInPartsOrCutOff) {
    std::string text = "[";
    for (int i = 0; i < 5000; ++i) text += R"({"ph":"X","dur":1,"ts":)" + std::to_string(i) + "},";
    const std::string packed = Gzipped(text + "]");
    EXPECT_EQ(ReadText(packed).slices.size(), 5000U);
    EXPECT_THAT(ReadText(Gzipped(text) + Gzipped("]")).warnings, IsEmpty());

    const Trace half = ReadText(packed.substr(0, packed.size() / 2));
    EXPECT_GT(half.slices.size(), 2000U);
    EXPECT_THAT(half.warnings, ElementsAre(HasSubstr("cut off")));

    std::string damaged = packed;
    damaged[damaged.size() - 6] ^= 1;
    EXPECT_THAT([&] { ReadText(damaged); }, testing::ThrowsMessage<TraceError>(HasSubstr("damaged")));
}

TEST(ForeignTrace, RefusalsNameTheCause) {
    const std::pair<std::string, const char*> cases[] = {
        {" ", "nothing in it"},
        {"name,time", "not a Chrome trace"},
        {R"({"steps":[]})", "no \"traceEvents\""},
        {"\xff\xfe[", "UTF-16"},
        {"[\n{\"ph\":\"X\"\n\"ts\":1}]", "line 3: expected ',' or '}'"},
        {R"([{"ts":1,"ts":2}])", "two values for \"ts\""},
        {R"([{"ph":"i","ts":1}])", "no slices"},
        {"[][]", "more text follows"},
        {std::string(2000, '['), "limit of 1,000"},
        {R"([{"ph":"X","ts":0,"dur":1},{"ph":"X","ts":1.7e15,"dur":1}])", "share a clock"},
    };
    for (const auto& each : cases) {
        EXPECT_THAT([&] { ReadText(each.first); }, testing::ThrowsMessage<TraceError>(HasSubstr(each.second)));
    }
}

TEST(ForeignTrace, ProgressCanCancel) {
    std::istringstream stream("[]");
    EXPECT_THAT([&] { ReadTrace(stream, {.progress = [](uint64_t) { return false; }}); },
                testing::ThrowsMessage<TraceError>(HasSubstr("cancelled")));
}

TEST(ForeignTrace, TheCorpusGivesItsExpectedCounts) {
    const char* corpus = std::getenv("CHIKA_CORPUS");
    if (corpus == nullptr) GTEST_SKIP() << "CHIKA_CORPUS is not set";
    std::ifstream expected(std::filesystem::path(corpus) / "expected.json");
    int traces = 0;
    for (std::string line; std::getline(expected, line);) {
        char name[200];
        size_t slices = 0;
        ptrdiff_t threads = 0;
        if (std::sscanf(line.c_str(), R"( "%199[^"]": {"slices": %zu, "threads": %td)", name, &slices, &threads) != 3) {
            continue;
        }
        const std::filesystem::path path = std::filesystem::path(corpus) / name;
        const Trace trace = ReadTrace(path);
        const auto hasSlices = [](const Thread& thread) { return !thread.rows.empty(); };
        EXPECT_TRUE(LooksLikeTrace(path)) << name;
        EXPECT_EQ(trace.slices.size(), slices) << name;
        EXPECT_EQ(std::count_if(trace.threads.begin(), trace.threads.end(), hasSlices), threads) << name;
        if (const size_t key = line.find("\"workNs\":"); key != std::string::npos) {
            EXPECT_EQ(Analyze(trace).workNs, std::stoll(line.substr(key + 9))) << name;
        }
        ++traces;
    }
    EXPECT_GT(traces, 0);
}

}  // namespace
}  // namespace chika::trace
