#include "runtime/core/services/message_reader.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <thread>

#include <pthread.h>
#include "abi/fortran_record.h"
#include "runtime/core/services/device_printf.h"
#include "runtime/core/services/failure_watch.h"
#include "runtime/core/services/registry.h"

// ferry-fc adds this to a program whose kernels do Fortran input or output.
extern "C" [[gnu::weak, gnu::visibility("default")]] void ferry_fortran_replay(const void* record,
                                                                               uint32_t bytes);

namespace ferry::runtime::services {
namespace {

constexpr std::chrono::milliseconds kPollingPeriod{5};

constinit std::atomic<bool> polling = false;

void startPolling() {
  std::thread([] {
    pthread_setname_np(pthread_self(), "ferry-output");
    sigset_t all;  // signals are for the program's own threads
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (true) {
      std::this_thread::sleep_for(kPollingPeriod);
      MessageReader::readAll();
      FailureWatch::abandonHaltedKernels();
    }
  }).detach();
}

[[gnu::constructor]] void forgetPollingInChildren() {
  pthread_atfork(nullptr, nullptr, [] { polling = false; });
}

void deliver(abi::MessageKind kind, std::string_view body) {
  if (kind == abi::MessageKind::Printf) {
    DevicePrint print = formatDevicePrint(body);
    if (print.stream != stdout) std::fflush(stdout);  // the two often share a terminal
    std::fwrite(print.text.data(), 1, print.text.size(), print.stream);
  } else if (ferry_fortran_replay) {
    ferry_fortran_replay(body.data(), body.size());
  } else {
    printDiagnostic("warning", {},
                    "a kernel's Fortran output is lost; link the program with ferry-fc");
  }
}

}  // namespace

MessageReader::MessageReader(hal::Allocator& allocator)
    : memory_(allocator, sizeof(abi::MessageBuffer), hal::MemoryKind::Pinned, "a kernel's output") {
  std::memset(memory_.as<void>(), 0, memory_.bytes());
  Registry<MessageReader>::add(this);
  keepPolling();
}

void MessageReader::keepPolling() {
  if (!polling.load(std::memory_order_relaxed) && !polling.exchange(true)) startPolling();
}

MessageReader::~MessageReader() { Registry<MessageReader>::remove(this); }

void MessageReader::readAll() {
  Registry<MessageReader>::forEach([](MessageReader& reader) { reader.read(); });
}

void MessageReader::read() {
  std::scoped_lock lock(mutex_);
  uint64_t first = buffer().consumed;
  uint64_t position = first;
  while (true) {
    auto& header =
        *reinterpret_cast<abi::MessageHeader*>(buffer().ring + position % abi::kMessageRingBytes);
    uint32_t bytes = std::atomic_ref(header.bytes).load(std::memory_order_acquire);
    if (bytes < sizeof header || bytes > abi::kLargestMessage) break;
    abi::MessageKind kind = header.kind;
    std::string message = take(position, bytes);
    position +=
        (bytes + abi::kMessageAlignment - 1) / abi::kMessageAlignment * abi::kMessageAlignment;
    std::atomic_ref(buffer().consumed).store(position, std::memory_order_release);
    deliver(kind, std::string_view(message).substr(sizeof header));
    if (kind == abi::MessageKind::Fortran) answer(message.data() + sizeof header, position);
  }
  if (position != first) std::fflush(stdout);
}

// The replay has left a statement's status in its piece.
void MessageReader::answer(const char* record, uint64_t end) {
  abi::fortran::Piece piece{};
  std::memcpy(&piece, record, sizeof piece);
  if (piece.last < abi::fortran::kAsks) return;
  auto status = static_cast<uint16_t>(piece.last == abi::fortran::kAnswered ? piece.statement : 0);
  std::atomic_ref(buffer().answers[end % abi::kMessageRingBytes / abi::kBytesPerAnswer])
      .store(end << 16 | status, std::memory_order_release);
}

std::string MessageReader::take(uint64_t position, size_t bytes) {
  std::string taken;
  while (taken.size() < bytes) {
    size_t offset = (position + taken.size()) % abi::kMessageRingBytes;
    size_t piece = std::min(bytes - taken.size(), abi::kMessageRingBytes - offset);
    taken.append(buffer().ring + offset, piece);
    std::memset(buffer().ring + offset, 0, piece);
  }
  return taken;
}

}  // namespace ferry::runtime::services
