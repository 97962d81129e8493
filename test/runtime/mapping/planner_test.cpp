#include "runtime/mapping/planner.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <utility>
#include <vector>

namespace ferry::mapping {
namespace {

using namespace abi::map;

constexpr Address kDeviceMemory = Address{1} << 50;

// Hands out addresses that nothing follows.
struct Planning : Storage {
  explicit Planning(MemoryMode mode, bool reaches_host = true)
      : planner(table, *this, mode, reaches_host) {}

  Address allocate(size_t bytes) override {
    return std::exchange(next, next + (bytes / kBlockAlignment + 1) * kBlockAlignment);
  }
  // Returns what the last clause's base is on the device.
  Address enter(std::vector<Clause> clauses) {
    planner.enter(clauses, Construct::Data, plan);
    return clauses.back().translated;
  }

  Address next = kDeviceMemory;
  Table table;
  Planner planner;
  Plan plan;
};

Clause section(Address begin, size_t bytes, uint64_t type = kTo) {
  return {begin, begin, bytes, type};
}
Address addressOf(const void* object) { return reinterpret_cast<Address>(object); }

TEST(Planner, MakesNoCopyOutsideCopyMode) {
  for (MemoryMode mode : {MemoryMode::ZeroCopy, MemoryMode::UnifiedShared, MemoryMode::SelfMaps}) {
    Planning planning(mode);
    EXPECT_EQ(planning.enter({section(0x1000, 64, kTo | kAlways)}), 0x1000U);
    EXPECT_EQ(planning.plan.copied_bytes, 0U);
    EXPECT_EQ(planning.enter({section(0x1020, 64)}), 0x1020U) << "an overlap needs no copy either";
  }
}

TEST(Planner, CopiesACloseItemUnlessSelfMapsAreRequired) {
  EXPECT_EQ(Planning(MemoryMode::UnifiedShared).enter({section(0x1000, 8, kClose)}), kDeviceMemory);
  EXPECT_EQ(Planning(MemoryMode::SelfMaps).enter({section(0x1000, 8, kClose)}), 0x1000U);
}

TEST(Planner, RefusesASelfMapThatWouldBeACopy) {
  EXPECT_THROW(Planning(MemoryMode::Copy, false).enter({section(0x1000, 8, kSelf)}), Refusal);
  Planning planning(MemoryMode::Copy);
  EXPECT_EQ(planning.enter({section(0x1000, 8, kSelf)}), 0x1000U);
  planning.enter({section(0x2000, 8)});
  EXPECT_THROW(planning.enter({section(0x2000, 8, kSelf)}), Refusal);
}

TEST(Planner, AttachesOnlyWhenOneSideIsNew) {
  Address pointer = 0x5000;
  Clause attach{addressOf(&pointer), pointer, sizeof pointer, kAttach};
  Planning planning(MemoryMode::Copy);
  planning.enter({section(addressOf(&pointer), sizeof pointer)});
  planning.enter({section(pointer, 16)});
  planning.enter({section(pointer, 16), attach});
  EXPECT_TRUE(planning.plan.pointers.empty());
  attach.type |= kAlways;
  planning.enter({section(pointer, 16), attach});
  ASSERT_EQ(planning.plan.pointers.size(), 1U);
  EXPECT_EQ(planning.plan.pointers[0].value, kDeviceMemory + kBlockAlignment);
}

TEST(Planner, AttachesADescriptorWithItsBounds) {
  Address descriptor[6] = {0x5000};
  Planning planning(MemoryMode::Copy);
  planning.enter({section(addressOf(descriptor), sizeof descriptor, 0),
                  section(0x5000, 16, 0),
                  {addressOf(descriptor), 0x5000, sizeof descriptor, kAttach}});
  ASSERT_EQ(planning.plan.to_device.size(), 1U);
  EXPECT_EQ(planning.plan.to_device[0].host, addressOf(descriptor + 1));
  EXPECT_EQ(planning.plan.copied_bytes, sizeof descriptor);
}

TEST(Planner, PassesOverAnAbsentOptionalArgument) {
  Planning planning(MemoryMode::Copy);
  EXPECT_EQ(planning.enter({section(0, 16)}), 0U);
  EXPECT_EQ(planning.table.size(), 0U);
}

size_t residentBytes() {
  size_t mapped = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST(Table, TakesUnder200BytesAnEntry) {
  constexpr size_t kEntries = 140000;  // just after the hints have doubled

  size_t before = residentBytes();
  Table table;
  for (size_t index = 0; index < kEntries; index++) {
    Address begin = 0x1000 + index * 7919 % kEntries * 64;
    table.insert({.begin = begin, .end = begin + 32, .base = begin});
  }
  EXPECT_LT((residentBytes() - before) / kEntries, 200U);
  EXPECT_EQ(table.overlapping(0x1000 + 64 * 999 + 31, 1)->begin, 0x1000U + 64 * 999);
  EXPECT_EQ(table.overlapping(0x1000 + 64 * 999 + 32, 32), nullptr);
}

}  // namespace
}  // namespace ferry::mapping
