#include "model/scenario.hpp"

#include <chika/trace/read.hpp>

#include "model/text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/platform/process.hpp"
#include "support/text.hpp"

namespace chika::viewer {
namespace {

// Keys of a scenario may be written in any letter case.
std::optional<bench::JsonValue> MemberCalled(bench::JsonValue object, std::string_view key) {
    for (const bench::JsonValue member : object) {
        if (bench::SameWord(member.Key(), key) && !member.Is(bench::JsonKind::Null)) return member;
    }
    return std::nullopt;
}

std::vector<bench::Parameter> ValuesOf(bench::JsonValue parameter) {
    const std::string name(parameter.Key());
    if (!parameter.Is(bench::JsonKind::Array)) return {{name, parameter.Dump()}};
    std::vector<bench::Parameter> values;
    for (const bench::JsonValue value : parameter) values.push_back({name, value.Dump()});
    if (values.empty()) parameter.Fail("a parameter needs at least one value");
    return values;
}

bool IsSweep(std::string_view value) {
    value = bench::Trim(value);
    if (!value.starts_with('{') && !value.starts_with('"')) {
        return value.starts_with('[') || value.find(',') != std::string_view::npos;
    }
    return bench::JsonDocument(std::string("[").append(value).append("]"), value, bench::JsonDocument::Lines::Hidden)
               .Root()
               .Size() > 1;
}

}  // namespace

std::optional<ScenarioFile> ReadScenario(const std::filesystem::path& path) {
    std::error_code unknown;
    // A pipe can be read only once, so it is left to the reader of traces.
    if (!std::filesystem::is_regular_file(path, unknown) || !bench::SameWord(ToUtf8(path.extension()), ".json") ||
        trace::LooksLikeTrace(path)) {
        return std::nullopt;
    }
    const std::string text = bench::ReadFile(ToUtf8(path));
    if (!ContainsText(text, "\"steps\"")) return std::nullopt;
    const bench::JsonDocument document(text, ToUtf8(path));
    const bench::JsonValue root = document.Root();
    if (!root.Is(bench::JsonKind::Object) || !MemberCalled(root, "steps")) return std::nullopt;

    ScenarioFile file{std::filesystem::absolute(path)};
    if (const auto description = MemberCalled(root, "description"))
        file.description = LabelFor(description->AsString());
    if (const auto parameters = MemberCalled(root, "parameters")) {
        for (const bench::JsonValue parameter : parameters->AsObject()) file.parameters.push_back(ValuesOf(parameter));
    }
    return file;
}

std::vector<ScenarioFile> ShippedScenarios() {
    const std::filesystem::path programFolder = PathFromUtf8(bench::OwnProgram()).parent_path();
    std::vector<ScenarioFile> files;
    for (const char* relative : {CHIKA_INSTALLED_SCENARIOS, "../scenarios"}) {  // installed, or in a build tree
        std::error_code missing;
        for (const auto& entry : std::filesystem::directory_iterator(programFolder / relative, missing)) {
            const std::filesystem::path path = entry.path().lexically_normal();
            try {
                if (std::optional<ScenarioFile> file = ReadScenario(path)) files.push_back(std::move(*file));
            } catch (const bench::InputError&) {
                files.push_back({path, "This file is damaged. Open it to see why."});
            }
        }
        if (!files.empty()) break;
    }
    std::ranges::sort(files, {}, &ScenarioFile::path);
    return files;
}

std::filesystem::path ResolveShippedName(const std::filesystem::path& path) {
    if (std::error_code unknown; path.has_parent_path() || std::filesystem::exists(path, unknown)) return path;
    for (const ScenarioFile& file : ShippedScenarios()) {
        if (bench::SameWord(ToUtf8(file.path.stem()), ToUtf8(path))) return file.path;
    }
    return path;
}

std::string ScenarioSettings::ValueOf(const std::vector<bench::Parameter>& inFile) const {
    const auto edited = values.find(inFile[0].name);
    return edited == values.end() ? inFile[0].Text() : edited->second;
}

std::vector<std::string> RunArguments(const ScenarioFile& file, const ScenarioSettings& settings) {
    std::vector<std::string> arguments{"run", ToUtf8(file.path), "--engine", kEngines[settings.engine]};
    if (settings.threads != 0) arguments.insert(arguments.end(), {"--threads", std::to_string(settings.threads)});
    for (const std::vector<bench::Parameter>& inFile : file.parameters) {
        const std::string& name = inFile[0].name;
        const std::string value = settings.ValueOf(inFile);
        const auto listed = std::ranges::find(inFile, value, &bench::Parameter::Text);
        if (listed == inFile.end() && IsSweep(value)) {
            throw bench::InputError("the parameter " + bench::Quoted(name) + " takes one value here, and " +
                                    bench::Quoted(value) + " is several");
        }
        // In one argument, so that a name which begins with a dash is not taken for an option.
        arguments.push_back("--set=" + name + '=' + (listed == inFile.end() ? value : '[' + listed->json + ']'));
    }
    return arguments;
}

std::string DescribeCase(const ScenarioFile& file, const ScenarioSettings& settings, uint32_t threads) {
    std::string text = std::string(kEngines[settings.engine]) + ", " + FormatCount(threads, "thread");
    for (const std::vector<bench::Parameter>& inFile : file.parameters) {
        text.append(", ").append(inFile[0].name).append("=").append(settings.ValueOf(inFile));
    }
    return LabelFor(text);
}

}  // namespace chika::viewer
