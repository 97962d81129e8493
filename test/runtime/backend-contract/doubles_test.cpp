// The doubles are worth something only if they notice mistakes. These tests make some.
#include "runtime/backend-contract/rig.h"
#include "runtime/backends/cuda/api.h"
#include "runtime/backends/cuda/backend.h"
#include "runtime/backends/hsa/api.h"
#include "runtime/backends/hsa/backend.h"

namespace ferry::test {
namespace {

namespace cuda = backends::cuda;
namespace hsa = backends::hsa;

class Doubles : public Rig {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Doubles, CudaNoticesAMissingContext) {
  use(cuda::discoverIn(cudaDouble(), {}));
  cuda::DevicePointer address = 0;
  EXPECT_DEATH(cuda::Api(cudaDouble()).memAlloc(&address, 8), "with no current context");
}

TEST_F(Doubles, CudaNoticesParametersThatThePtxDoesNotDeclare) {
  use(cuda::discoverIn(cudaDouble(), {}));
  abi::KernelInfo wrong = image().kernels.front();
  wrong.parameters++;
  EXPECT_DEATH(queue().launch(module().kernel(wrong), {}, Words(wrong.parameters)),
               "but the PTX declares");
}

TEST_F(Doubles, CudaNoticesALeak) {
  use(cuda::discoverIn(cudaDouble(), {}));
  EXPECT_DEATH((device().allocator().allocate(8, hal::MemoryKind::Device), use({})), "leaked");
}

TEST_F(Doubles, HsaNoticesACopyOfPageableMemory) {
  use(hsa::discoverIn(hsaDouble(), {}));
  hsa_agent_t gpu{static_cast<uint64_t>(device().nativeHandles().device)};
  uint64_t pageable = 0;
  EXPECT_DEATH(hsa::Api(hsaDouble())
                   .amd_memory_async_copy(allocate(1), gpu, &pageable, gpu, 8, 0, nullptr, {1}),
               "names pageable memory");
}

TEST_F(Doubles, HsaNoticesADoorbellBeforeItsPacket) {
  use(hsa::discoverIn(hsaDouble(), {}));
  hsa::Api api(hsaDouble());
  auto* packets = static_cast<hsa_queue_t*>(queue().nativeHandle());
  EXPECT_DEATH(api.signal_store_screlease(packets->doorbell_signal,
                                          api.queue_add_write_index_relaxed(packets, 1)),
               "before the header was written");
}

TEST_F(Doubles, HsaNoticesMemoryThatIsFreedDuringACopy) {
  use(hsa::discoverIn(hsaDouble(), {}));
  auto freeTooEarly = [&] {
    void* memory = device().allocator().allocate(8, hal::MemoryKind::Device);
    queue().copy(memory, allocate(1), 8, hal::Direction::DeviceToDevice);
    device().allocator().release(memory, 8, hal::MemoryKind::Device);
    queue().synchronize();
  };
  EXPECT_DEATH(freeTooEarly(), "freed during a copy");
}

}  // namespace
}  // namespace ferry::test
