// What `check` and `compare` share: their options, their outputs and their exit status.
#pragma once

#include <span>
#include <string>

#include "check/comparison.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"

namespace chika::bench {

struct JudgingOptions {
    std::string metric = "wall";
    std::string threshold = "5%";
    std::string minChange = "0";
    std::string only;
    bool strict = false;
    std::string markdown, junit, html, out;

    void AddTo(CLI::App& parser);
    // Both throw InputError.
    Comparison Begin() const;
    Outputs CheckOutputs(std::span<const std::string> inputs) const;

    ExitStatus Conclude(const Comparison& comparison, const Outputs& outputs) const;
};

}  // namespace chika::bench
