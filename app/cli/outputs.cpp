#include "cli/outputs.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/system.hpp"

namespace chika::bench {

Outputs::Outputs(const std::vector<std::string>& paths, std::span<const std::string> inputs) {
    std::set<std::filesystem::path> seen;
    for (const std::string& path : paths) {
        if (path.empty()) continue;
        CheckWritable(path);
        m_stdoutTaken |= path == kStandardOutput;
        if (IsDevice(path)) continue;
        std::error_code ignored;
        if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(PathOf(path)), ignored)).second) {
            throw InputError(fmt::format("two outputs would both be written to '{}'", path));
        }
        for (const std::string& input : inputs) {
            if (!std::filesystem::equivalent(PathOf(path), PathOf(input), ignored)) continue;
            throw InputError(fmt::format("'{}' is an input, and would be overwritten", path));
        }
    }
}

void Outputs::Print(std::string_view text) const {
    if (m_stdoutTaken) {
        std::cerr << text;
    } else {
        WriteFile(std::string(kStandardOutput), text);
    }
}

bool Outputs::TakesColour() const {
    const char* refusal = std::getenv("NO_COLOR");
    return (refusal == nullptr || *refusal == '\0') && (m_stdoutTaken ? ErrorsGoToTerminal() : OutputGoesToTerminal());
}

std::string NumberedPath(const std::string& path, size_t number, size_t count) {
    if (count == 1) return path;
    const std::string_view zipped = path.ends_with(".gz") ? ".gz" : "";
    const std::string plain = path.substr(0, path.size() - zipped.size());
    const std::string extension = PathOf(plain).extension().string();
    return fmt::format("{}-{:0{}}{}{}", plain.substr(0, plain.size() - extension.size()), number,
                       std::to_string(count).size(), extension, zipped);
}

}  // namespace chika::bench
