#include "explore.hpp"
#include "measure.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace chika::jobs::simulation {
namespace {

constexpr const char* kUsage = R"(usage: jobs_simulation shapes|seeds [NAME=NUMBER...] [SHAPE...]
shapes: threads=64 jobs=(128 for each thread) nanoseconds=10000 transfers=1 (times as dear) asleep=0 lines=1
        efficiency=0 (the least that passes, in percent) depth=0 (the most wake-ups in a row that pass) access=(its cost)
seeds:  first=1 count=1000 fault=0 (with 1 or 2, a lost wake-up is planted, and some seed must hang)
)";

class Arguments {
public:
    Arguments(char** first, char** last) {
        for (const std::string& word : std::vector<std::string>(first, last)) {
            const size_t equals = word.find('=');
            m_values[word.substr(0, equals)] = equals == std::string::npos ? 1 : std::atof(&word[equals + 1]);
        }
    }

    template <class T>
    T Take(const std::string& name, T otherwise) {
        const auto found = m_values.extract(name);
        return found ? static_cast<T>(found.mapped()) : otherwise;
    }

    void Finish(bool areInRange) const {
        if (m_values.empty() && areInRange) return;
        std::fputs(kUsage, stderr);
        std::exit(2);
    }

private:
    std::map<std::string, double> m_values;
};

// A process for each run, so that none depends on what ran before it. Gives the exit code, as a shell does.
template <class Run>
int InChild(Run run) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const bool passed = run();
        std::fflush(stdout);
        std::_Exit(passed ? 0 : 1);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) return 1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void Print(const Shape& shape, const Measurement& result, size_t lines) {
    std::printf("%-15s %9.1f %9.1f%% %9.1f %9.1f %8.1f %5u", shape.name, result.nanosecondsPerJob,
                100 * result.efficiency, result.accessesPerJob, result.transfersPerJob, result.wakeUpsPerRound,
                result.wakeUpDepth);
    for (const HotLine& line : std::span(result.hottest).first(std::min(lines, result.hottest.size()))) {
        std::printf("  %s: %.2f by %u, %.2f", line.name.c_str(), line.writesPerJob, line.writers, line.transfersPerJob);
    }
    std::puts("");
}

int RunShapes(Arguments arguments) {
    Experiment experiment{};
    Load& load = experiment.load;
    load.threads = arguments.Take("threads", 64U);
    load.jobs = arguments.Take("jobs", 128 * load.threads);
    load.nanoseconds = arguments.Take("nanoseconds", 10'000.0);
    experiment.costs.transfer *= arguments.Take("transfers", 1.0);
    experiment.costs.access = arguments.Take("access", experiment.costs.access);
    experiment.startsAsleep = arguments.Take("asleep", false);
    const size_t lines = arguments.Take("lines", size_t{1});
    const double leastEfficiency = arguments.Take("efficiency", 0.0) / 100;
    const uint32_t mostDepth = arguments.Take("depth", UINT32_MAX);
    std::vector<Shape> shapes;
    for (const Shape& shape : Shapes()) {
        if (arguments.Take(shape.name, false)) shapes.push_back(shape);
    }
    if (shapes.empty()) shapes.assign(Shapes().begin(), Shapes().end());
    arguments.Finish(load.threads >= 1 && load.threads <= 64 && load.jobs >= 2 && load.jobs <= 65'000);

    std::puts(
        "simulated        ns a job efficiency  accesses transfers wake-ups depth  "
        "hottest line: writes a job by threads, transfers a job");
    int failures = 0;
    for (const Shape& shape : shapes) {
        experiment.shape = &shape;
        failures += InChild([&] {
            const Measurement result = Measure(experiment);
            Print(shape, result, lines);
            return result.efficiency >= leastEfficiency && result.wakeUpDepth <= mostDepth;
        });
    }
    return failures == 0 ? 0 : 1;
}

int RunSeeds(Arguments arguments) {
    const uint64_t first = arguments.Take("first", uint64_t{1});
    const uint64_t count = arguments.Take("count", uint64_t{1000});
    const uint32_t faultNumber = arguments.Take("fault", 0U);
    arguments.Finish(first != 0 && faultNumber <= static_cast<uint32_t>(Fault::NoLookByLastSearcher));
    const auto fault = static_cast<Fault>(faultNumber);
    uint64_t failures = 0;
    for (uint64_t seed = first; seed < first + count; ++seed) {
        const int code = InChild([&] {
            Explore(seed, fault);
            return true;
        });
        if (code == 0) continue;
        std::printf("seed %ju failed with exit code %d\n", seed, code);
        if (fault != Fault::None) return code == kHangExitCode ? 0 : 1;
        ++failures;
    }
    std::printf("%ju of %ju seeds passed\n", count - failures, count);
    return failures == 0 && fault == Fault::None ? 0 : 1;
}

}  // namespace
}  // namespace chika::jobs::simulation

int main(int argc, char** argv) {
    using namespace chika::jobs::simulation;
    const std::string command = argc > 1 ? argv[1] : "";
    if (command == "shapes") return RunShapes({argv + 2, argv + argc});
    if (command == "seeds") return RunSeeds({argv + 2, argv + argc});
    std::fputs(kUsage, stderr);
    return 2;
}
