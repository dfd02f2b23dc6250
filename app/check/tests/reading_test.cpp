#include "check/reading.hpp"

#include <gmock/gmock.h>

#include <map>

#include "support/error.hpp"

namespace chika::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kGoogleBenchmarkFile = R"({"context": {}, "benchmarks": [
  {"name": "Sort/8", "run_name": "Sort/8", "run_type": "iteration", "real_time": 1, "cpu_time": 4, "time_unit": "us"},
  {"name": "Sort/8", "run_name": "Sort/8", "run_type": "iteration", "real_time": 2, "cpu_time": 5, "time_unit": "us"},
  {"name": "Sort/8", "run_name": "Sort/8", "run_type": "iteration", "real_time": 9, "cpu_time": 6, "time_unit": "us"},
  {"name": "Sort/8_stddev", "run_name": "Sort/8", "aggregate_name": "stddev", "real_time": 0, "cpu_time": 0},
  {"name": "Sort_BigO", "run_name": "Sort", "aggregate_name": "BigO", "real_coefficient": 1},
  {"name": "Find_mean", "run_name": "Find", "aggregate_name": "mean", "real_time": 8, "cpu_time": 8},
  {"name": "Find_median", "run_name": "Find", "aggregate_name": "median", "real_time": 7, "cpu_time": 7},
  {"name": "Load", "error_occurred": true, "error_message": "no such file", "real_time": 0, "cpu_time": 0},
  {"name": "Draw", "skipped": true, "skip_message": "no GPU", "real_time": 0, "cpu_time": 0}]})";

constexpr std::string_view kResultsFile = R"({"format": "chikajobs-results", "version": 1, "cases": [
  {"scenario": "paced", "engine": "chika", "threads": 2, "checksum": "ab",
   "wallNs": {"samples": [100, 100, 100, 100], "processes": [0, 0, 1, 1]},
   "busyNs": {"samples": [10, 20, 30, 50], "processes": [0, 0, 1, 1]},
   "frameNs": {"p50": 1, "p99": 3, "max": 4, "p99ByProcess": [2, 4]}}]})";

std::vector<Reading> ReadReadings(std::string_view text, std::string_view source, Metric metric) {
    return ReadStoredRun(text, source, metric).readings;
}

TEST(Readings, GoogleBenchmarkRepetitionsAreOneSample) {
    const std::vector<Reading> readings = ReadReadings(kGoogleBenchmarkFile, "out.json", Metric::Wall);
    ASSERT_EQ(readings.size(), 4u);
    EXPECT_EQ(readings[0].name, "Sort/8");
    EXPECT_THAT(readings[0].samples, ElementsAre(2000));
    EXPECT_EQ(readings[1].name, "Find");
    EXPECT_THAT(readings[1].samples, ElementsAre(7));
    EXPECT_EQ(readings[2].status, CaseStatus::Failed);
    EXPECT_EQ(readings[2].message, "no such file");
    EXPECT_EQ(readings[3].status, CaseStatus::Skipped);
    EXPECT_THAT(ReadReadings(kGoogleBenchmarkFile, "out.json", Metric::Cpu)[0].samples, ElementsAre(5000));
}

TEST(Readings, BenchmarksThatShareANameStayApart) {
    const auto read = [](std::string_view text) {
        std::map<std::string, std::vector<double>> samples;
        for (const Reading& reading : ReadReadings(text, "out.json", Metric::Wall))
            samples[reading.name] = reading.samples;
        return samples;
    };
    const decltype(read("")) expected{{"a (1 of 2)", {1.5}}, {"a (2 of 2)", {30}}};
    EXPECT_EQ(read(R"({"benchmarks": [{"name": "a", "family_index": 7, "real_time": 30},
        {"name": "a", "family_index": 4, "real_time": 1}, {"name": "a", "family_index": 4, "real_time": 2}]})"),
              expected);
    EXPECT_EQ(read(R"({"benchmarks": [{"name": "a", "repetition_index": 0, "real_time": 1},
        {"name": "a", "repetition_index": 1, "real_time": 2}, {"name": "a", "repetition_index": 0, "real_time": 30}]})"),
              expected);
}

TEST(Readings, GoogleBenchmarksContextTellsMachinesAndBuildsApart) {
    const StoredRun run = ReadStoredRun(R"({"benchmarks": [], "context": {"host_name": "a", "num_cpus": 4,
        "mhz_per_cpu": 3700, "caches": [{"level": 3, "size": 8192}], "library_build_type": "debug"}})",
                                        "", Metric::Wall);
    EXPECT_EQ(run.machine, "a, 4 CPUs, 3700 MHz, L3 8 KiB");
    EXPECT_THAT(run.build, HasSubstr("debug"));
}

TEST(Readings, ACounterThatIsNoNumberDoesNoHarm) {
    constexpr std::string_view kText = R"({"benchmarks": [{"name": "a", "real_time": 3, "x": NaN, "y": -Infinity}]})";
    EXPECT_THAT(ReadReadings(kText, "out.json", Metric::Wall).at(0).samples, ElementsAre(3));
}

TEST(Readings, OurResultsGiveASampleForEachProcess) {
    const Reading wall = ReadReadings(kResultsFile, "out.json", Metric::Wall).at(0);
    EXPECT_EQ(wall.name, "paced chika 2 threads");
    EXPECT_THAT(wall.samples, ElementsAre(15, 40));
    EXPECT_THAT(ReadReadings(kResultsFile, "out.json", Metric::FrameP99).at(0).samples, ElementsAre(2, 4));
    EXPECT_EQ(ReadReadings(kResultsFile, "out.json", Metric::Cpu).at(0).status, CaseStatus::Skipped);
}

TEST(Readings, BadTimesAreRefusedWithTheirPlace) {
    const auto read = [](std::string_view text) { return [text] { ReadReadings(text, "out.json", Metric::Wall); }; };
    EXPECT_THAT(read(R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "min"}]})"),
                ThrowsMessage<InputError>(HasSubstr("benchmarks[0].time_unit")));
    EXPECT_THAT(read(R"({"benchmarks": [{"name": "a", "real_time": -1}]})"),
                ThrowsMessage<InputError>(HasSubstr("negative")));
}

}  // namespace
}  // namespace chika::bench
