#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// The files that a command is going to write, checked before it starts any long work.
class Outputs {
public:
    // Throws InputError if a path cannot be written, is given twice, or is one of the inputs. Empty paths are ignored.
    Outputs(const std::vector<std::string>& paths, std::span<const std::string> inputs);

    // Prints human-readable text to stdout, or to stderr if one of the output files is written to stdout.
    void Print(std::string_view text) const;
    // Whether that text goes to a terminal, and NO_COLOR is not set.
    bool TakesColour() const;

private:
    bool m_stdoutTaken = false;
};

// Numbers a path when there are `count` files to write: "trace.json.gz" becomes "trace-03.json.gz". `number` counts
// from 1.
std::string NumberedPath(const std::string& path, size_t number, size_t count);

}  // namespace chika::bench
