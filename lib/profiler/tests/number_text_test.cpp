#include <chika/profiler/detail/number_text.hpp>

#include <gtest/gtest.h>

#include <limits>

namespace chika::profiler::detail {
namespace {

TEST(NumberText, HasNoMoreDigitsThanItNeeds) {
    EXPECT_EQ(ShortestText(0.1), "0.1");
    EXPECT_EQ(ShortestText(-250000), "-250000");
    EXPECT_EQ(ShortestText(1.0 / 3), "0.3333333333333333");
    EXPECT_EQ(ShortestText(0.1 + 0.2), "0.30000000000000004");
    EXPECT_EQ(ShortestText(1e300), "1e+300");
    EXPECT_EQ(ShortestText(-1.5e-300), "-1.5e-300");
}

TEST(NumberText, HasTheDecimalsThatAreAskedFor) {
    EXPECT_EQ(FixedText(-2.346, 2), "-2.35");
    EXPECT_EQ(FixedText(99.7, 0), "100");
    EXPECT_EQ(FixedText(std::numeric_limits<double>::max(), 2).size(), 312U);
    EXPECT_EQ(FixedText(std::numeric_limits<double>::infinity(), 2), "inf");
}

}  // namespace
}  // namespace chika::profiler::detail
