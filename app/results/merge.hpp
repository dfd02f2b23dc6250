#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

struct NamedResults {
    std::string source;
    Results results;
};

struct MergedResults {
    Results results;
    std::vector<std::string> warnings;  // what is missing, or makes the parts unlike each other
};

// Joins one or more runs, such as the shards of a sweep. Throws InputError if two of them measured the same case.
MergedResults Merge(std::vector<NamedResults> parts);

}  // namespace chika::bench
