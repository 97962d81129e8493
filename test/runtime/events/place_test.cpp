#include <gtest/gtest.h>

#include "runtime/events/events.h"

namespace ferry::events {
namespace {

TEST(Place, SplitsAFileNameWithSemicolons) {
  Place place{";a;b.c;main;12;3;;"};
  EXPECT_EQ(place.file(), "a;b.c");
  EXPECT_EQ(place.function(), "main");
  EXPECT_EQ(place.line(), 12U);
  EXPECT_EQ(place.column(), 3U);
}

TEST(Place, IsEmptyWhenUnknown) {
  EXPECT_EQ(Place{";unknown;unknown;0;0;;"}.file(), "");
  EXPECT_EQ(Place{}.file(), "");
}

TEST(Variable, NameDropsOnlyTrailingSubscripts) {
  EXPECT_EQ(Variable{";x[0:n[1]][:];f.c;1;1;;"}.name(), "x");
  EXPECT_EQ(Variable{";r[i].v[0:n];f.c;1;1;;"}.name(), "r[i].v");
  EXPECT_EQ(Variable{";y(1:n);f.f90;1;1;;"}.name(), "y");
  EXPECT_EQ(Variable{";sum;f.c;1;1;;"}.name(), "sum");
}

}  // namespace
}  // namespace ferry::events
