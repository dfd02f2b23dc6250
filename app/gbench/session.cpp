#include "gbench/session.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "engines/registry.hpp"
#include "gbench/gbench.hpp"
#include "measure/machine.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Google Benchmark's own state is global too.
struct Session {
    std::string currentName;
    std::unique_ptr<Fixture> current;
    bool failed = false;
    std::optional<DraftFile> out;
} session;

void Measure(benchmark::State& state, const std::string& name, const FixtureFactory& create) {
    try {
        if (session.current == nullptr || session.currentName != name) {
            session.current.reset();
            session.current = create();
            session.currentName = name;
        }
        session.current->Measure(state);
    } catch (const std::exception& error) {
        session.current.reset();
        session.failed = true;
        state.SkipWithError(error.what());
    }
}

}  // namespace

Registered& Register(const std::string& name, const FixtureFactory& create) {
    Registered* added = benchmark::RegisterBenchmark(name.c_str(), Measure, name, create);
    return *added->MeasureProcessCPUTime()->Unit(benchmark::kMicrosecond);
}

void StartGbench(std::span<const std::string> flags) {
    // This is static because Google Benchmark keeps a pointer to the program's name.
    static std::vector<std::string> words{"chikajobs-bench"};
    words.insert(words.end(), flags.begin(), flags.end());
    constexpr std::string_view kOut = "--benchmark_out=";
    for (std::string& word : words) {
        if (!word.starts_with(kOut)) continue;
        word = std::string(kOut) + session.out.emplace(word.substr(kOut.size())).Path();
    }
    std::vector<char*> arguments;
    arguments.reserve(words.size());
    for (std::string& word : words) arguments.push_back(word.data());
    int count = static_cast<int>(arguments.size());
    // Google Benchmark calls this help callback for a bad value, and would then exit with status 0. Throwing prevents
    // that.
    const auto refuse = [] { throw InputError("a --benchmark_ flag has a value that Google Benchmark does not take"); };
    benchmark::Initialize(&count, arguments.data(), refuse);
    if (count > 1) {
        throw InputError(fmt::format("unknown option {}; Google Benchmark's are written as --benchmark_filter=REGEX",
                                     Quoted(arguments[1])));
    }
}

bool RunGbench(const ScenarioSettings& settings) {
    benchmark::AddCustomContext("chikajobs", Describe(ThisBuild()));
    benchmark::AddCustomContext("machine", Describe(ThisMachine()));
    for (const std::string& engine : settings.engines) {
        const std::string& library = FindEngine(engine).library;
        if (!library.empty()) benchmark::AddCustomContext(engine, library);
    }
    KeepFreedMemory();
    const size_t matched = benchmark::RunSpecifiedBenchmarks();
    session.current.reset();
    benchmark::Shutdown();
    if (matched == 0) throw InputError("no benchmark is left to run; --benchmark_list_tests shows their names");
    // The file is empty if Google Benchmark only listed the benchmarks, and must not replace an existing one then.
    std::error_code notAFile;
    if (session.out && std::filesystem::file_size(PathOf(session.out->Path()), notAFile) > 0) session.out->Commit();
    return !session.failed;
}

}  // namespace chika::bench
