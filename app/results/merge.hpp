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
    std::vector<std::string> warnings;  // about missing results, and about differences between the runs
};

// Joins one or more runs, such as the shards of a sweep. Throws InputError if two of them measured the same case.
MergedResults Merge(std::vector<NamedResults> parts);

}  // namespace chika::bench
