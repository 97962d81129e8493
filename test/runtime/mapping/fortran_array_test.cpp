#include "runtime/mapping/fortran_array.h"

#include <gtest/gtest.h>

#include <vector>

namespace ferry::mapping {
namespace {

TEST(FortranArray, SpansAndRunsCoverExactlyTheElements) {
  for (int64_t inner_stride : {4, 12, -4}) {
    struct {
      FortranArray array;
      FortranArray::Dimension dimensions[3];
    } described{{{.base = reinterpret_cast<char*>(0x10000),
                  .element_bytes = 4,
                  .version = FortranArray::kVersion,
                  .rank = 3,
                  .type = abi::fortran::Type::Real4}},
                {{1, 3, inner_stride}, {1, 2, -100}, {1, 3, 1000}}};
    const FortranArray* array =
        FortranArray::at(reinterpret_cast<Address>(&described), sizeof described);
    ASSERT_TRUE(array && array->hasGaps());
    for (size_t first = 0; first < 18; first++) {
      std::vector<Address> elements;
      for (size_t count = 1; first + count <= 18; count++) {
        elements.push_back(array->element(first + count - 1));
        FortranArray::Span span = array->spanOf(first, count);
        EXPECT_EQ(span.begin, std::ranges::min(elements));
        EXPECT_EQ(span.end, std::ranges::max(elements) + 4);
        std::vector<Address> visited;
        array->forEachRun(first, count, [&](Address begin, Address end) {
          for (; begin < end; begin += 4) visited.push_back(begin);
        });
        EXPECT_EQ(visited, elements);
      }
    }
  }
}

}  // namespace
}  // namespace ferry::mapping
