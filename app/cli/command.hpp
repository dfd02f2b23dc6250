#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>

namespace chika::bench {

enum class ExitStatus {
    Success = 0,
    Failure = 1,  // a regression, or a failed verification
    BadInput = 2,
    Inconclusive = 3,
    Interrupted = 130,
};

// A subcommand's parser, and what to do once that has filled in the options. `run` may throw InputError.
struct Command {
    CLI::App* parser;
    std::function<ExitStatus()> run;
};

Command AddRun(CLI::App& program);
Command AddValidate(CLI::App& program);
Command AddList(CLI::App& program);
Command AddImport(CLI::App& program);
Command AddAnalyze(CLI::App& program);
Command AddCapture(CLI::App& program);
Command AddConvert(CLI::App& program);
Command AddCheck(CLI::App& program);
Command AddCompare(CLI::App& program);
Command AddReport(CLI::App& program);
Command AddMicro(CLI::App& program);
Command AddGbench(CLI::App& program);
Command AddMeasure(CLI::App& program);

// An option that may be repeated and takes one argument each time, so that it does not swallow a file after it.
inline CLI::Option* AddRepeatable(CLI::App& parser, const std::string& name, std::vector<std::string>& values,
                                  const std::string& shape, const std::string& help) {
    return parser.add_option(name, values, help)->allow_extra_args(false)->type_name(shape);
}

inline CLI::Option* AddScenarios(CLI::App& parser, std::vector<std::string>& scenarios) {
    return parser.add_option("SCENARIO", scenarios, "A file, a folder of them, or a name from `list`")->type_name("");
}

}  // namespace chika::bench
