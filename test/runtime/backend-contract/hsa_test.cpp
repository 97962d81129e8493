// What the hsa back end does beyond the contract, on the double of ROCr.
#include "runtime/backend-contract/rig.h"
#include "runtime/backends/hsa/backend.h"

namespace ferry::test {
namespace {

namespace hsa = backends::hsa;

class Hsa : public Rig {
 protected:
  void start(const Settings& settings = {}) {
    set({{"HSA_XNACK", "0"}});
    set(settings);
    use(hsa::discoverIn(hsaDouble(), {}));
  }

  int fit(const char* arch) { return device().fit(abi::parseArch(arch)); }
};

TEST_F(Hsa, SaysWhyThereIsNoDevice) {
  EXPECT_THAT(hsa::discoverIn(backends::VendorLibrary({"libabsent.so.1"}), {}).why_none,
              testing::HasSubstr("ROCm is not installed"));
  start({{"DOUBLE_GPUS", "0"}});
  EXPECT_THAT(found_.why_none, testing::HasSubstr("sees no GPU"));
}

TEST_F(Hsa, EachPartitionIsADevice) {
  start({{"DOUBLE_GPUS", "8"}});
  ASSERT_EQ(found_.devices.size(), 8);
  EXPECT_EQ(device(7).info().uid, "GPU-0123456789abcdef-8");
}

TEST_F(Hsa, WithXnackOffTakesNoImageThatNeedsIt) {
  start();
  EXPECT_EQ(device().info().arch.name(), "gfx942:xnack-");
  EXPECT_THAT(device().info().why_no_host_access, testing::HasSubstr("HSA_XNACK=1"));
  EXPECT_GT(fit("gfx942:xnack-"), fit("gfx942"));
  EXPECT_GT(fit("gfx942"), 0);
  EXPECT_EQ(fit("gfx942:xnack+"), 0);
  EXPECT_EQ(fit("gfx90a"), 0);
}

TEST_F(Hsa, WithXnackOnTakesNoImageThatForbidsIt) {
  start({{"HSA_XNACK", "1"}});
  EXPECT_TRUE(device().info().reachesHostMemory());
  EXPECT_GT(fit("gfx942:xnack+"), fit("gfx942"));
  EXPECT_GT(fit("gfx942"), 0);
  EXPECT_EQ(fit("gfx942:xnack-"), 0);
}

TEST_F(Hsa, TellsAnApuFromADiscreteGpuWithOldAndNewRuntimes) {
  for (const char* age : {"old", "new"})
    for (std::string model : {"mi300a", "mi300x"}) {
      use({});
      start({{"DOUBLE_DRIVER", age}, {"DOUBLE_MODEL", model}});
      EXPECT_EQ(device().info().is_apu, model == "mi300a") << age;
    }
}

TEST_F(Hsa, RefusesAnImageForAnotherGpu) {
  start();
  EXPECT_THAT([&] { device().load(imageFor("gfx90a")); },
              failsWith("build with --offload-arch=gfx942"));
}

TEST_F(Hsa, CopiesBetweenGpusThatHaveNoLink) {
  start({{"DOUBLE_GPUS", "2"}, {"DOUBLE_PEERS", "0"}});
  constexpr size_t kWords = (3 << 17) + 1;
  uint64_t* there = allocate(kWords, hal::MemoryKind::Device, 1);
  queue().copy(there, upload(pattern(kWords)), 8 * kWords, hal::Direction::DeviceToDevice);
  EXPECT_TRUE(download(there, kWords) == pattern(kWords));
}

TEST_F(Hsa, CopiesAReservedAddressAsHostMemory) {
  start();
  int (*reserve)(void**, size_t, uint64_t, uint64_t) = nullptr;
  hsaDouble().bind(reserve, "hsa_amd_vmem_address_reserve");
  void* managed = nullptr;
  ASSERT_EQ(reserve(&managed, 4096, 0, 0), 0);
  uint64_t* inside = static_cast<uint64_t*>(managed) + 2;
  queue().copy(inside, upload({7}), 8, hal::Direction::DeviceToHost);
  queue().synchronize();
  EXPECT_EQ(*inside, 7);
}

// A staged copy would be over when the call returns.
TEST_F(Hsa, CopiesStraightIntoPinnedMemoryThatTheRuntimeDoesNotReport) {
  start();
  Words host(4);
  device().allocator().pin(host.data(), 8 * host.size());
  queue().copy(&host[1], upload({7}), 8, hal::Direction::DeviceToHost);
  EXPECT_EQ(host[1], 0);
  queue().synchronize();
  EXPECT_EQ(host[1], 7);
  device().allocator().unpin(host.data(), 8 * host.size());
}

TEST_F(Hsa, ARadeonHasNoXnackToAskFor) {
  start({{"DOUBLE_MODEL", "radeon"}});
  EXPECT_EQ(device().info().arch.name(), "gfx1100");
  EXPECT_EQ(device().info().why_no_host_access, "it has no XNACK");
  EXPECT_GT(fit("gfx1100"), 0);
  EXPECT_EQ(fit("gfx1101"), 0);
}

TEST_F(Hsa, AddsDynamicSharedMemoryUpToTheGpusLimit) {
  start();
  launch(queue(), kernel("count_up"), {}, {1, 1, 0, 32 << 10});
  EXPECT_EQ(download(module().variable("counter")->address, 1), Words{8});
  EXPECT_THAT([&] { launch(queue(), kernel("count_up"), {}, {1, 1, 0, 65 << 10}); },
              failsWith("bytes of shared memory"));
}

TEST_F(Hsa, AGridNeverOverflowsItsPacket) {
  start();
  hal::LaunchShape shape = kernel("double_and_add").shape({.trip_count = uint64_t{1} << 40});
  EXPECT_LE(uint64_t{shape.teams} * shape.threads, UINT32_MAX);
}

}  // namespace
}  // namespace ferry::test
