#include <fmt/format.h>

#include <filesystem>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "scenario/errors.hpp"
#include "scenario/scenario_file.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// "16 to 4,096", or one value if all the points agree.
std::string RangeOver(std::span<const Point> points, double Size::* field, std::string (*format)(double)) {
    const auto [least, most] = std::ranges::minmax_element(points, {}, [&](auto& point) { return point.size.*field; });
    const std::string first = format(least->size.*field);
    const std::string last = format(most->size.*field);
    return first == last ? first : first + " to " + last;
}

std::string Summary(std::span<const Point> points) {
    const auto count = [](double number) { return FormatCount(static_cast<uint64_t>(number)); };
    return fmt::format("{}; tasks {}; dependencies between nodes {}; work {}", Counted(points.size(), "combination"),
                       RangeOver(points, &Size::tasks, count), RangeOver(points, &Size::dependencies, count),
                       RangeOver(points, &Size::workNs, FormatDuration));
}

// `found` holds the errors of one point of the sweep. A regular file is read again to list those of all points, but a
// pipe cannot be.
void ListErrors(const std::string& path, const ScenarioErrors& found) {
    std::error_code ignored;
    const std::vector<std::string> errors = std::filesystem::is_regular_file(PathOf(path), ignored)
                                                ? ScenarioFile(ReadFile(path), path).Errors()
                                                : found.Messages();
    for (const std::string& error : errors) SayError(error);
    if (errors.size() == kMostErrors) Say(fmt::format("{}: stopped after {} errors", path, kMostErrors));
}

ExitStatus Validate(std::span<const std::string> scenarios) {
    ExitStatus status = ExitStatus::Success;
    for (const std::string& file : FindScenarios(scenarios)) {
        try {
            const std::string summary = Summary(LoadPoints({&file, 1}, {}));
            WriteFile(std::string(kStandardOutput), fmt::format("{}: ok: {}\n", Printable(file), summary));
        } catch (const ScenarioErrors& errors) {
            ListErrors(file, errors);
            status = ExitStatus::BadInput;
        } catch (const InputError& error) {
            SayError(error.what());
            status = ExitStatus::BadInput;
        }
    }
    return status;
}

}  // namespace

Command AddValidate(CLI::App& program) {
    const auto scenarios = std::make_shared<std::vector<std::string>>();
    CLI::App& parser = *program.add_subcommand("validate", "Check scenarios without running them");
    AddScenarios(parser, *scenarios)->required();
    parser.footer("Example:\n  chikajobs-bench validate my-scenarios/");
    return {&parser, [scenarios] { return Validate(*scenarios); }};
}

}  // namespace chika::bench
