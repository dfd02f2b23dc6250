#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace chika::viewer {

// A line of the recorded program's source.
struct SourceLine {
    std::filesystem::path file;
    std::filesystem::path traceFolder;  // a relative file is looked for here too, after the current folder
    uint32_t line = 0;

    bool operator==(const SourceLine&) const = default;
};

// The lines around it, ready to be drawn and without their common indentation.
struct SourceExcerpt {
    SourceLine place;
    uint32_t firstLine = 0;
    std::vector<std::string> lines{};  // empty if the file cannot be read, or has no such line
};

SourceExcerpt ReadSourceAround(const SourceLine& place);

}  // namespace chika::viewer
