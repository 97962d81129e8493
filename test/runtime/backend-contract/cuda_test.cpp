// What the cuda back end does beyond the contract, on the double of libcuda.
#include "runtime/backend-contract/rig.h"
#include "runtime/backends/cuda/api.h"
#include "runtime/backends/cuda/backend.h"
#include "runtime/backends/cuda/module.h"

namespace ferry::test {
namespace {

namespace cuda = backends::cuda;

class Cuda : public Rig {
 protected:
  void start(const Settings& settings = {}) {
    set(settings);
    use(cuda::discoverIn(cudaDouble(), {}));
  }

  cuda::ContextHandle currentContext() {
    cuda::ContextHandle context = nullptr;
    driver_.ctxGetCurrent(&context);
    return context;
  }

  cuda::Api driver_{cudaDouble()};
};

TEST_F(Cuda, SaysWhyThereIsNoDevice) {
  EXPECT_THAT(cuda::discoverIn(backends::VendorLibrary({"libabsent.so.1"}), {}).why_none,
              testing::HasSubstr("no NVIDIA driver is installed"));
  start({{"DOUBLE_GPUS", "0"}});
  EXPECT_THAT(found_.why_none, testing::HasSubstr("sees no GPU"));
}

TEST_F(Cuda, ABrokenDriverIsAnError) {
  EXPECT_THAT([&] { start({{"DOUBLE_DRIVER", "broken"}}); }, failsWith("CUDA_ERROR_UNKNOWN"));
  EXPECT_THAT([] { cuda::discoverIn(backends::VendorLibrary({"libm.so.6"}), {}); },
              failsWith("libm.so.6 has no function cuInit"));
}

TEST_F(Cuda, DescribesTheGpuWithoutStartingAContext) {
  start();
  EXPECT_EQ(device().info().arch.name(), "sm_90");
  EXPECT_EQ(device().info().uid, "GPU-00102030-4050-6070-8090-a0b0c0d0e0f0");
  EXPECT_THAT(device().info().why_no_host_access, testing::HasSubstr("pageable memory access"));
  EXPECT_EQ(currentContext(), nullptr);
}

TEST_F(Cuda, APartitionsUidSaysSo) {
  start({{"DOUBLE_MIG", "1"}});
  EXPECT_EQ(device().info().uid, "MIG-00102030-4050-6070-8090-a0b0c0d0e0f0");
}

TEST_F(Cuda, KernelsFollowHostPointersWhereTheDriverSaysSo) {
  start({{"DOUBLE_MODEL", "gh200"}});
  ASSERT_TRUE(device().info().reachesHostMemory());
  uint64_t number = 10;
  launch(queue(), kernel("append_digit"), {word(&number), 2});
  queue().synchronize();
  EXPECT_EQ(number, 32);
}

TEST_F(Cuda, PrefersTheNewestImageThatRuns) {
  auto fit = [](const char* image, const char* gpu) {
    return cuda::fit(abi::parseArch(image), abi::parseArch(gpu));
  };
  EXPECT_GT(fit("sm_90a", "sm_90"), fit("sm_90", "sm_90"));
  EXPECT_GT(fit("sm_90", "sm_100"), fit("sm_80", "sm_100"));
  EXPECT_GT(fit("sm_80", "sm_100"), 0);
  EXPECT_EQ(fit("sm_90a", "sm_100"), 0);
  EXPECT_EQ(fit("sm_86", "sm_80"), 0);
}

TEST_F(Cuda, LoadsTheCubinOnAGpuOfItsGeneration) {
  if (!imageFor("sm_80").payload(abi::PayloadKind::Cubin)) GTEST_SKIP() << "there is no ptxas";
  start({{"DOUBLE_MODEL", "a100"}, {"DOUBLE_REGISTERS", "200"}});
  EXPECT_EQ(kernel("count_up").info().registers,
            image().kernel(kernel("count_up").info().name)->registers);
}

TEST_F(Cuda, CompilesPtxWhenTheDriverRefusesTheCubin) {
  start({{"DOUBLE_MODEL", "a100"}, {"DOUBLE_DRIVER", "old"}, {"DOUBLE_REGISTERS", "200"}});
  EXPECT_EQ(kernel("count_up").info().registers, 200);
}

TEST_F(Cuda, NamesADriverThatIsTooOldForThePtx) {
  start({{"DOUBLE_DRIVER", "ancient"}});
  EXPECT_THAT([&] { module(); }, failsWith("install a newer NVIDIA driver"));
}

TEST_F(Cuda, ShapesALaunchByTheRegistersThatTheDriverUsed) {
  start({{"DOUBLE_REGISTERS", "255"}});
  EXPECT_LE(kernel("double_and_add").shape({.threads = 1024}).threads, 256);
}

TEST_F(Cuda, OptsInToSharedMemoryUpToTheGpusLimit) {
  start();
  auto withShared = [&](uint32_t bytes) {
    launch(queue(), kernel("count_up"), {}, {1, 1, 0, bytes});
    queue().synchronize();
  };
  withShared(100 << 10);
  EXPECT_EQ(download(module().variable("counter")->address, 1), Words{8});
  EXPECT_THAT([&] { withShared(300 << 10); }, failsWith("bytes of shared memory"));
}

TEST_F(Cuda, EnlargesStacksOnlyForAKernelThatMayNeedIt) {
  start();
  size_t plain = 0, recursive = 0;
  kernel("count_up");
  driver_.ctxGetLimit(&plain, cuda::Limit::StackSize);
  kernel("recurse");
  driver_.ctxGetLimit(&recursive, cuda::Limit::StackSize);
  EXPECT_EQ(plain, 1024);
  EXPECT_EQ(recursive, 8192);
}

TEST_F(Cuda, TakesTheStackSizeFromTheEnvironment) {
  start({{"LIBOMPTARGET_STACK_SIZE", "3000"}});
  kernel("recurse");
  size_t bytes = 0;
  driver_.ctxGetLimit(&bytes, cuda::Limit::StackSize);
  EXPECT_EQ(bytes, 3000);
}

TEST_F(Cuda, RefusesAStackThatNoThreadCanHave) {
  start({{"LIBOMPTARGET_STACK_SIZE", "1000000"}});
  EXPECT_THAT([&] { queue(); }, failsWith("LIBOMPTARGET_STACK_SIZE is 1000000"));
}

TEST_F(Cuda, SharesThePrimaryContextAndKeepsTheProgramsChoiceOfGpu) {
  start({{"DOUBLE_GPUS", "2"}});
  cuda::ContextHandle second = nullptr;
  driver_.primaryCtxRetain(&second, 1);
  EXPECT_EQ(device(1).nativeHandles().context, second);
  driver_.ctxSetCurrent(second);
  EXPECT_EQ(download(upload({5}), 1), Words{5});
  EXPECT_EQ(currentContext(), second);
  driver_.primaryCtxRelease(1);
}

TEST_F(Cuda, ConnectsTwoGpusForACopyBetweenThem) {
  start({{"DOUBLE_GPUS", "2"}});
  queue().copy(allocate(1, hal::MemoryKind::Device, 1), upload({5}), 8,
               hal::Direction::DeviceToDevice);
  auto first = static_cast<cuda::ContextHandle>(device(0).nativeHandles().context);
  auto second = static_cast<cuda::ContextHandle>(device(1).nativeHandles().context);
  driver_.ctxSetCurrent(first);
  EXPECT_EQ(driver_.ctxEnablePeerAccess(second, 0), cuda::Result::PeerAccessAlreadyEnabled);
}

TEST_F(Cuda, CopiesLargePageableMemoryInPieces) {
  start();
  Words words = pattern((5 << 20) + 1);
  EXPECT_TRUE(download(upload(words), words.size()) == words);
}

TEST_F(Cuda, AFaultNamesEveryKernelThatMayHaveCausedIt) {
  start();
  auto finished = device().createEvent();
  launch(queue(), kernel("store_words"), {word(allocate(2)), 1, 2});
  queue().record(*finished);
  finished->wait();
  auto other = device().createQueue();
  launch(queue(), kernel("count_up"), {});
  launch(queue(), kernel("trap"), {});
  EXPECT_THAT([&] { queue().synchronize(); }, failsWith("count_up_l29, or one that was queued"));
  EXPECT_THAT([&] { other->synchronize(); }, failsWith("kernels.c:51), stopped the GPU"));
}

}  // namespace
}  // namespace ferry::test
