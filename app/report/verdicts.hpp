// A comparison, for people and for programs.
#pragma once

#include <string>

#include "check/comparison.hpp"
#include "report/text_table.hpp"

namespace chika::bench {

// "FAILED (1 slower, 3 unchanged)"
std::string Headline(const Comparison& comparison);
// The rows are sorted by verdict, the most severe first.
Section Tabulate(const Comparison& comparison);

std::string RenderTable(const Comparison& comparison);
std::string RenderJunit(const Comparison& comparison);
std::string RenderJson(const Comparison& comparison);

}  // namespace chika::bench
