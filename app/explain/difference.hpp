// What `analyze A B` says.
#pragma once

#include <chika/trace.hpp>

namespace chika::bench {

std::string DifferenceText(const trace::Recording& before, const trace::Recording& after);
std::string DifferenceJson(const trace::Recording& before, const trace::Recording& after);

}  // namespace chika::bench
