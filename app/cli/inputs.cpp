#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chika/trace/read.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "cli/console.hpp"
#include "engines/registry.hpp"
#include "results/results_json.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/size.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/process.hpp"
#include "support/text.hpp"
#include "work/calibration.hpp"

namespace chika::bench {
namespace {

namespace fs = std::filesystem;

template <class Value>
void AddOnce(std::vector<Value>& values, Value value) {
    if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
}

std::vector<std::string> ScenariosIn(const fs::path& folder) {
    std::vector<std::string> files;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder, error)) {
        const fs::path& path = entry.path();
        const bool hidden = path.filename().string().starts_with('.');
        if (!hidden && !entry.is_directory() && SameWord(path.extension().string(), ".json"))
            files.push_back(path.string());
    }
    if (error) throw InputError(fmt::format("cannot read the folder '{}': {}", folder.string(), error.message()));
    std::ranges::sort(files);
    return files;
}

std::vector<std::string> FilesFor(const std::string& argument) {
    std::error_code ignored;
    if (fs::is_directory(PathOf(argument), ignored)) {
        std::vector<std::string> files = ScenariosIn(PathOf(argument));
        if (files.empty()) throw InputError(fmt::format("the folder '{}' holds no .json files", argument));
        return files;
    }
    if (fs::exists(PathOf(argument), ignored) || PathOf(argument).has_parent_path()) return {argument};

    std::vector<std::string> names;
    for (const std::string& shipped : ShippedScenarios()) {
        const fs::path file = PathOf(shipped);
        names.push_back(file.stem().string());
        if (SameWord(argument, names.back()) || SameWord(argument, file.filename().string())) return {file.string()};
    }
    const std::vector<std::string_view> choices(names.begin(), names.end());
    throw InputError(fmt::format("{} is not a file, a folder or a shipped scenario{}", Quoted(argument),
                                 Suggest(argument, choices)));
}

Point MakePoint(const std::shared_ptr<const std::string>& text, const std::string& source, Parameters parameters,
                const Scenario& scenario) {
    Point point{text, source, scenario.name, std::move(parameters), std::nullopt, SizeOf(scenario)};
    point.pacedNs = scenario.FrameCount() * scenario.framePeriodNs;
    point.expectations = scenario.expectations;
    if (const auto workers = scenario.scheduler.workerCount) point.threads = *workers + 1;
    return point;
}

// Results tell cases apart by the scenario's name.
void RefuseSharedNames(std::span<const Point> points) {
    std::map<std::string_view, std::string_view> sources;
    for (const Point& point : points) {
        const std::string_view first = sources.emplace(point.name, point.source).first->second;
        if (first == point.source) continue;
        throw InputError(fmt::format("'{}' and '{}' are both named {}: change the \"name\" in one of them", first,
                                     point.source, Quoted(point.name)));
    }
}

void RefuseUnknownSettings(std::span<const Sweep> settings, std::span<const Point> points) {
    std::vector<std::string_view> known;
    for (const Point& point : points) {
        for (const Parameter& parameter : point.parameters) AddOnce<std::string_view>(known, parameter.name);
    }
    for (const Sweep& setting : settings) {
        if (std::ranges::any_of(known, [&](auto name) { return SameWord(name, setting.name); })) continue;
        throw InputError(
            fmt::format("no scenario has the parameter {}{}", Quoted(setting.name), Suggest(setting.name, known)));
    }
}

}  // namespace

std::vector<std::string> ShippedScenarios() {
    const fs::path programFolder = PathOf(OwnProgram()).parent_path();
    for (const char* relative : {CHIKA_INSTALLED_SCENARIOS, "../scenarios"}) {  // installed, or in a build tree
        std::error_code missing;
        const fs::path folder = fs::canonical(programFolder / relative, missing);
        if (!missing) return ScenariosIn(folder);
    }
    return {};
}

std::vector<std::string> FindScenarios(std::span<const std::string> arguments) {
    std::vector<std::string> files;
    std::set<fs::path> seen;
    for (const std::string& argument : arguments) {
        for (std::string& file : FilesFor(argument)) {
            std::error_code missing;
            const fs::path real = fs::canonical(PathOf(file), missing);
            if (missing || seen.insert(real).second) files.push_back(std::move(file));
        }
    }
    return files;
}

std::vector<Sweep> ParseSettings(std::span<const std::string> options) {
    std::vector<Sweep> settings;
    for (const std::string& option : options) settings.push_back(ParseSetting(option));
    return settings;
}

std::vector<Point> LoadPoints(std::span<const std::string> files, std::span<const Sweep> settings) {
    constexpr size_t kSlowToReadBytes = size_t{2} << 20;
    constexpr size_t kMostKeptBytes = size_t{256} << 20;
    size_t keptBytes = 0;
    std::vector<Point> points;
    for (const std::string& path : files) {
        const auto text = std::make_shared<const std::string>(ReadDocument(path, "a scenario"));
        const ScenarioFile file(*text, path);
        for (const Parameters& parameters : file.Points(settings)) {
            Scenario scenario = file.Resolve(parameters);
            Point& point = points.emplace_back(MakePoint(text, path, parameters, scenario));
            if (!kCanFork || text->size() < kSlowToReadBytes || keptBytes > kMostKeptBytes) continue;
            point.alreadyRead = std::make_shared<Scenario>(std::move(scenario));
            keptBytes += text->size();
        }
        for (const std::string& name : file.UnusedParameters()) {
            SayWarning(
                fmt::format("{}: the parameter {} changes nothing, as no value is \"${}\"", path, Quoted(name), name));
        }
    }
    RefuseSharedNames(points);
    RefuseUnknownSettings(settings, points);
    return points;
}

uint32_t ParseCount(std::string_view option, std::string_view text, uint32_t most) {
    const auto number = ParseNumber(Trim(text));
    if (!number || *number < 1 || *number > most || *number != std::floor(*number)) {
        throw InputError(fmt::format("{} takes a whole number from 1 to the limit of {}, not {}", option,
                                     FormatCount(most), Quoted(text)));
    }
    return static_cast<uint32_t>(*number);
}

std::vector<uint32_t> ParseThreads(std::span<const std::string> options) {
    std::vector<uint32_t> threads;
    for (const std::string& option : options) {
        for (const auto word : Split(option, ',')) AddOnce(threads, ParseCount("--threads", word, kMaxThreads));
    }
    return threads;
}

std::vector<std::string> ParseEngines(std::span<const std::string> options) {
    std::vector<std::string> engines;
    for (const std::string& option : options) {
        for (const auto word : Split(option, ',')) {
            const bool peers = SameWord(word, "peers");
            const auto kinds = peers || SameWord(word, "all") ? Engines() : std::span(&FindEngine(word), 1);
            for (const EngineKind& kind : kinds) {
                if (!peers || !kind.library.empty()) AddOnce(engines, std::string(kind.name));
            }
        }
    }
    if (engines.empty() && !options.empty()) throw InputError("this build has none of oneTBB, OpenMP and Taskflow");
    return engines;
}

double ParsePercentage(std::string_view option, std::string_view text) {
    text = Trim(text);
    const auto percent = text.ends_with('%') ? ParseNumber(Trim(text.substr(0, text.size() - 1))) : std::nullopt;
    if (!percent || *percent <= 0) {
        throw InputError(
            fmt::format("{} takes a percentage above zero with a % sign, as in 5%, not {}", option, Quoted(text)));
    }
    return *percent / 100;
}

std::string ReadDocument(const std::string& path, std::string_view what) {
    // Only regular files are checked for being a trace, because a pipe can be read only once.
    if (std::error_code error; fs::is_regular_file(PathOf(path), error) && trace::LooksLikeTrace(PathOf(path))) {
        throw InputError(fmt::format(
            "{} is a trace, not {}: `analyze` explains a trace, `import` makes a scenario of it, and `check "
            "--baseline-command` judges the traces that two programs write",
            Quoted(path), what));
    }
    return ReadFile(path);
}

std::string FindProgram(const std::string& argument) {
    const fs::path path = PathOf(argument);
    if (!fs::exists(path)) return argument;
    if (fs::is_directory(path)) throw InputError(Quoted(argument) + " is a folder: name the chikajobs-bench in it");
    char first = 0;
    std::ifstream(path) >> first;
    if (first == '{' || trace::LooksLikeTrace(path)) {
        throw InputError(Quoted(argument) +
                         " is data, not a program: --baseline takes another build of chikajobs-bench, "
                         "and `compare` judges stored results");
    }
    return fs::absolute(path).string();
}

Calibration CalibrationFrom(const std::string& path) {
    if (path.empty()) return Calibrate();
    const Calibration stored = ReadResults(ReadDocument(path, "a results file"), path).calibration;
    if (!IsPlausible(stored)) throw InputError(fmt::format("'{}' holds no usable calibration", path));
    return stored;
}

size_t FindWord(std::string_view what, std::string_view text, std::span<const std::string_view> words) {
    const auto word = std::ranges::find_if(words, [&](auto choice) { return SameWord(choice, text); });
    if (word == words.end()) throw InputError(fmt::format("unknown {} {}{}", what, Quoted(text), Suggest(text, words)));
    return word - words.begin();
}

Shard ParseShard(std::string_view text) {
    const std::vector<std::string_view> parts = Split(text, '/');
    if (parts.size() != 2) throw InputError("--shard takes I/N, as in 2/8, not " + Quoted(text));
    const uint32_t count = ParseCount("the N of --shard I/N", parts[1], Shard::kMaxCount);
    return {ParseCount("the I of --shard I/N", parts[0], count), count};
}

}  // namespace chika::bench
