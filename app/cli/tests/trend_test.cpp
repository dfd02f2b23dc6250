#include <fmt/format.h>

#include "cli/tests/program.hpp"
#include "results/results_json.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kOldResults = CHIKA_SOURCE_DIR "/app/results/tests/results-v1.json";

class TrendCommand : public Program {
protected:
    // Ten nights of the case in the sample of release 1.0, a fifth slower from the sixth. The first file is the last.
    void SetUp() override {
        Results results = ReadResults(ReadFile(std::string(kOldResults)), "sample");
        for (int night = 0; night < 10; ++night) {
            results.origin = {fmt::format("<night|{}>", night), fmt::format("c{:0<39}", night),
                              fmt::format("2026-01-1{}T00:00:00Z", night)};
            results.cases[0].wallNs.samples.assign(3, (night < 5 ? 1050 : 1260) + night % 2);
            WriteFile(m_folder / fmt::format("{}.json", 9 - night), WriteResults(results));
            m_files += fmt::format(" {}.json", night);
        }
    }

    std::string m_files;
};

TEST_F(TrendCommand, NamesTheRunAtWhichAStepBeganInEveryOutput) {
    const Ran ran = Bench("report --trend" + m_files + " --html t.html --markdown t.md --csv t.csv");
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("a step began at <night|5> (commit c50000000000, 2026-01-15): 20.0% slower"));
    EXPECT_THAT(ran.err, HasSubstr("failed in the last run"));
    EXPECT_THAT(ReadFile(m_folder / "t.html"),
                AllOf(HasSubstr("began at &lt;night|5&gt;"), HasSubstr("<polyline"), Not(HasSubstr("<night"))));
    EXPECT_THAT(ReadFile(m_folder / "t.md"), AllOf(HasSubstr("step +20.0%"), Not(HasSubstr("night|"))));
    EXPECT_THAT(ReadFile(m_folder / "t.csv"), HasSubstr(",4.json,<night|5>,"));
    EXPECT_THAT(Bench("report --trend" + m_files + " --threshold 25%").out, HasSubstr("nothing"));
    EXPECT_THAT(Bench("report --trend" + m_files + " --metric cpu").out, HasSubstr("nothing"));
}

TEST_F(TrendCommand, ResultsWithoutADateJoinInTheOrderGiven) {
    const Ran ran = Bench(fmt::format("report --trend '{}' 9.json 8.json 7.json 3.json 2.json 1.json", kOldResults));
    EXPECT_THAT(ran.out, AllOf(HasSubstr("1 case over 7 runs"), HasSubstr("began at <night|6>")));
    EXPECT_THAT(Bench("report --trend 1.json 2.json").out, HasSubstr("too few runs"));
}

TEST_F(TrendCommand, OrdersRunsByTheirInstantOrElseAsGiven) {
    const auto trend = [&](const std::string& firstDate) {
        for (int run = 0; run < 8; ++run) {
            const std::string date = run == 0  ? firstDate
                                     : run < 4 ? fmt::format("2026-03-04T1{}:00:00+02:00", run)
                                               : fmt::format("2026-03-04 0{}:00:00-0800", run);
            WriteFile(
                m_folder / fmt::format("{}.json", 7 - run),
                fmt::format(R"({{"context": {{"date": "{}"}}, "benchmarks": [{{"name": "a", "real_time": {}}}]}})",
                            date, (run < 4 ? 1000 : 1200) + run % 2));
        }
        return Bench("report --trend 0.json 1.json 2.json 3.json 4.json 5.json 6.json 7.json");
    };
    EXPECT_THAT(trend("2026-03-03").out, HasSubstr("step +20.0%"));
    const Ran asGiven = trend("03/04/2026");
    EXPECT_THAT(asGiven.out, HasSubstr("step -16.7%"));
    EXPECT_THAT(asGiven.err, HasSubstr("stay in the order given"));
}

TEST_F(TrendCommand, SaysWhenItIsTooNoisyAndWhenTheWorkloadChanged) {
    for (int night = 0; night < 10; ++night) {
        const std::string file = m_folder / fmt::format("{}.json", 9 - night);
        Results results = ReadResults(ReadFile(file), file);
        results.cases[0].wallNs.samples.assign(3, 1000 + night * 7 % 5 * 100);
        if (night >= 7) results.cases[0].work.workNs *= 2;
        WriteFile(file, WriteResults(results));
    }
    EXPECT_THAT(Bench("report --trend" + m_files).out,
                AllOf(HasSubstr("too noisy to tell"), HasSubstr("the workload changed at <night|7>")));
}

TEST_F(TrendCommand, RefusesWhatMakesNoSense) {
    for (const char* options :
         {"--trend --out all", "--threshold 3%", "--trend --only absent", "--trend --csv 1.json"}) {
        EXPECT_EQ(Bench("report" + m_files + ' ' + options).status, 2) << options;
    }
}

}  // namespace
}  // namespace chika::bench
