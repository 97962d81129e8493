// Queues, and the command processor that reads their packets.
#include <array>
#include <bit>
#include <cstring>

#include "doubles/hsa/runtime.h"

namespace ferry::doubles {
namespace {

union alignas(64) Packet {
  uint16_t header = HSA_PACKET_TYPE_INVALID;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
};

struct Queue : hsa_queue_t {
  int gpu = 0;
  bool timed = false;
  std::vector<Packet> ring;
  uint64_t written = 0, rung = 0, read = 0;
  Signal doorbell;
  std::shared_ptr<Lane> lane = std::make_shared<Lane>();
  std::function<void(hsa_status_t)> onError;
};

Queue& queueOf(const hsa_queue_t* queue) {
  return live<Queue>(reinterpret_cast<uint64_t>(queue), "queue");
}

unsigned field(uint16_t header, unsigned shift, unsigned width) {
  return header >> shift & ((1U << width) - 1);
}

// By its offset from the start of the hidden arguments, in code object version 5.
uint64_t hiddenValue(uint32_t offset, const hal::LaunchShape& shape) {
  switch (offset) {
    case 0: return shape.teams;
    case 12: return shape.threads;
    case 120: return shape.dynamic_shared_bytes;
    case 4:             // teams in y
    case 8:             // teams in z
    case 14:            // threads in y
    case 16:            // threads in z
    case 64: return 1;  // dimensions
    default: return 0;
  }
}

hal::LaunchShape checkedShape(const hsa_kernel_dispatch_packet_t& packet, const Symbol& kernel) {
  uint32_t threads = packet.workgroup_size_x;
  require(packet.setup == 1 && packet.workgroup_size_y == 1 && packet.workgroup_size_z == 1 &&
              packet.grid_size_y == 1 && packet.grid_size_z == 1,
          "the dispatch is not one-dimensional");
  require(packet.reserved0 == 0 && packet.reserved2 == 0, "a reserved field is not zero");
  require(threads >= 1 && threads <= kernel.metadata.max_threads,
          "a work-group of {}, where the kernel allows {}", threads, kernel.metadata.max_threads);
  require(packet.grid_size_x > 0 && packet.grid_size_x % threads == 0, "a partial work-group");
  require(packet.group_segment_size >= kernel.group_bytes && packet.group_segment_size <= 64 << 10,
          "a group segment of {} bytes", packet.group_segment_size);
  require(packet.private_segment_size >= kernel.private_bytes + kernel.dynamic_stack,
          "the private segment has no room for the kernel's stack");
  return {.teams = packet.grid_size_x / threads,
          .threads = threads,
          .dynamic_shared_bytes = packet.group_segment_size - kernel.group_bytes};
}

// Returns the explicit arguments.
std::vector<uint64_t> checkedArguments(const void* kernarg, const Symbol& kernel,
                                       const hal::LaunchShape& shape) {
  const Block* block = runtime().machine->find(kernarg, kernel.kernarg_bytes);
  require(
      block && kindOf(block->pool) == PoolKind::Kernarg && isMapped(*block, kernel.owner->twin.gpu),
      "the arguments are not in kernarg memory that the GPU can reach");
  require(reinterpret_cast<uintptr_t>(kernarg) % 16 == 0, "the arguments are not aligned");
  std::vector<uint64_t> words;
  for (const ArgumentMetadata& argument : kernel.metadata.arguments) {
    require(argument.size <= 8, "an argument of {} bytes", argument.size);
    uint64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(kernarg) + argument.offset, argument.size);
    if (argument.hidden())
      require(value == hiddenValue(argument.offset - 8 * words.size(), shape), "{} is {}",
              argument.kind, value);
    else
      require(argument.offset == 8 * words.size() && argument.size == 8, "an argument is no word");
    if (!argument.hidden()) words.push_back(value);
  }
  return words;
}

// As in ROCr, a trap goes to the queue's callback and a memory fault to the event handlers.
void reportFault(Queue& queue, const std::string& fault) {
  // A kernel that never ends is no fault to ROCr.
  runtime().faulted = isEndlessWait(fault);
  if (runtime().faulted) return;
  if (isTrap(fault)) fmt::print(stderr, "double: ROCr would dump a GPU core now\n");
  auto handlers = runtime().event_handlers;
  bool claimed = isTrap(fault);
  timeline::unlocked([&] {
    if (claimed) return queue.onError(HSA_STATUS_ERROR_EXCEPTION);
    hsa_amd_event_t event{.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT};
    event.memory_fault = {agentOf(queue.gpu), 0x1000, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT};
    for (auto [handler, data] : handlers) claimed |= handler(&event, data) == HSA_STATUS_SUCCESS;
  });
  require(claimed, "nobody handles this memory fault: {}", fault);
  runtime().faulted = true;
}

// Frees the slot of the packet that is about to run, which must be as it was at the doorbell.
void consume(Queue& queue, const Packet& expected) {
  Packet& slot = queue.ring[queue.read++ % queue.size];
  require(
      std::bit_cast<std::array<char, 64>>(slot) == std::bit_cast<std::array<char, 64>>(expected),
      "a packet was overwritten before it ran");
  slot.header = HSA_PACKET_TYPE_INVALID;
}

void acceptDispatch(Queue& queue, const Packet& packet) {
  Symbol& kernel = live<Symbol>(packet.dispatch.kernel_object, "kernel object");
  require(kernel.is_kernel && kernel.owner->twin.gpu == queue.gpu, "another agent's kernel");
  hal::LaunchShape shape = checkedShape(packet.dispatch, kernel);
  std::vector<uint64_t> words = checkedArguments(packet.dispatch.kernarg_address, kernel, shape);
  kernel.owner->pending_launches++;
  auto run = [=, &queue, &kernel] {
    consume(queue, packet);
    require(checkedArguments(packet.dispatch.kernarg_address, kernel, shape) == words,
            "a kernel's arguments were overwritten before it ran");
    auto fault = runtime().machine->launch(kernel.owner->twin, kernel.name, shape, words);
    kernel.owner->pending_launches--;
    if (fault) reportFault(queue, *fault);
  };
  submit(queue.lane, {}, packet.dispatch.completion_signal,
         queue.timed ? Signal::Stamp::Dispatch : Signal::Stamp::None, run);
}

void accept(Queue& queue, const Packet& packet) {
  unsigned type = field(packet.header, HSA_PACKET_HEADER_TYPE, 8);
  require(type != HSA_PACKET_TYPE_INVALID, "the doorbell rang before the header was written");
  require(field(packet.header, HSA_PACKET_HEADER_BARRIER, 1) == 1, "a packet may overtake others");
  for (unsigned fence :
       {HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE})
    require(field(packet.header, fence, 2) == HSA_FENCE_SCOPE_SYSTEM, "a fence is too narrow");
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) return acceptDispatch(queue, packet);
  const hsa_barrier_and_packet_t& barrier = packet.barrier;
  require(type == HSA_PACKET_TYPE_BARRIER_AND, "a packet of type {}", type);
  require(!barrier.reserved0 && !barrier.reserved1 && !barrier.reserved2,
          "a reserved field is set");
  submit(queue.lane, {std::begin(barrier.dep_signal), std::end(barrier.dep_signal)},
         barrier.completion_signal, Signal::Stamp::None,
         [&queue, packet] { consume(queue, packet); });
}

void ring(Queue& queue, uint64_t index) {
  require(index < queue.written, "the doorbell names a packet that was not reserved");
  require(index - queue.read < queue.size, "the queue has overflowed");
  while (queue.rung <= index) accept(queue, queue.ring[queue.rung++ % queue.size]);
}

}  // namespace
}  // namespace ferry::doubles

using namespace ferry::doubles;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t, hsa_queue_t*, void*), void* data,
                              uint32_t /*private_bytes*/, uint32_t /*group_bytes*/,
                              hsa_queue_t** created) {
  return inRuntime(__func__, [&] {
    require(gpuOf(agent) >= 0 && size == 64, "a queue that the agent does not support");
    require(callback != nullptr, "a queue whose errors go unnoticed");
    auto* queue = new Queue{};
    queue->gpu = gpuOf(agent);
    queue->ring.resize(size);
    queue->doorbell.doorbell = [queue](hsa_signal_value_t index) { ring(*queue, index); };
    queue->onError = [=](hsa_status_t status) { callback(status, queue, data); };
    static_cast<hsa_queue_t&>(*queue) = {.type = type,
                                         .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                         .base_address = queue->ring.data(),
                                         .doorbell_signal = {adopt(&queue->doorbell)},
                                         .size = size};
    return answer(created, adopt(queue));
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* handle) {
  Call call(__func__);
  Queue& queue = queueOf(handle);
  require(queue.lane->empty(), "a queue is destroyed with packets pending");
  runtime().objects.erase(&queue.doorbell);
  return destroy(queue);
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* queue, uint64_t count) {
  Call call(__func__);
  return (queueOf(queue).written += count) - count;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* handle) {
  Call call(__func__);
  Queue& queue = queueOf(handle);
  if (queue.written - queue.read > queue.size) timeline::nudge();
  return queue.read;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int enable) {
  return inRuntime(__func__, [&] {
    require(queueOf(queue).written == 0, "timestamps are turned on after the first packet");
    return answer(&queueOf(queue).timed, enable != 0);
  });
}
