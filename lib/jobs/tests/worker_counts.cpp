#include "support.hpp"

namespace chika::jobs::test {

INSTANTIATE_TEST_SUITE_P(Workers, AtEachCount, testing::Values(0, 1, 2, 4, 16), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Workers, Jobs, testing::Values(0, 1, 2, 4, 16), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Workers, WithWorkers, testing::Values(1, 2, 4, 16), testing::PrintToStringParamName());

}  // namespace chika::jobs::test
