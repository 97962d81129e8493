// What the host provides to GPU code: output, a way to fail, a heap and the addresses of indirect
// functions. An image exports the variable of each service that it uses, and the runtime fills it
// in when the image loads. The names carry the layouts' version: a changed layout gets a new name.
//
// A running kernel and the host talk through pinned memory, with plain loads and stores alone,
// since read-modify-writes do not cross every bus.
#pragma once

#include <stdint.h>

namespace ferry::abi {

inline constexpr char kMessagesSymbol[] = "__ferry_messages";
inline constexpr char kFailureSymbol[] = "__ferry_failure";
inline constexpr char kHeapSymbol[] = "__ferry_heap";
inline constexpr char kIndirectFunctionsSymbol[] = "__ferry_indirect_functions";

// Kernels that the passes write for an image whose variables have constructors or destructors.
inline constexpr char kConstructorKernel[] = "__ferry_construct_variables";
inline constexpr char kDestructorKernel[] = "__ferry_destroy_variables";

enum class MessageKind : uint32_t {
  // A stream in 8 bytes, a printf format and its NUL, then each argument: a string and its NUL, or
  // else 8 bytes.
  Printf,
  // A record for the Fortran runtime on the host.
  Fortran,
};

// What stdout and stderr hold on the device. A target region may also capture a FILE* of the host.
inline constexpr uintptr_t kStandardOutput = 1;
inline constexpr uintptr_t kStandardError = 2;

// A thread reserves its bytes, waits until the host has freed them, and writes `bytes` last. The
// host zeroes what it has read. Messages start at multiples of 8, and wrap around the ring's end.
struct MessageHeader {
  uint32_t bytes;  // this header included, padding not
  MessageKind kind;
};

inline constexpr uint32_t kMessageAlignment = 8;
inline constexpr uint32_t kMessageRingBytes = 4 << 20;
// The ring holds one of these from each lane of a warp, which all wait for room together.
inline constexpr uint32_t kLargestMessage = 32 << 10;

inline constexpr uint32_t kBytesPerAnswer = 32;  // no such message is shorter

struct MessageBuffer {
  alignas(128) uint64_t consumed;  // bytes that the host has read, ever
  alignas(128) char ring[kMessageRingBytes];
  // For a Fortran statement that asks: the position after its message, and 16 bits of status.
  uint64_t answers[kMessageRingBytes / kBytesPerAnswer];
};

struct MessageRing {
  MessageBuffer* buffer;
  uint64_t reserved;  // bytes that threads have taken, ever
};

enum class FailureKind : uint32_t { None, Error, Exit };

// The first thread to fail writes this, `kind` last, and then the kernel traps or halts.
struct FailureReport {
  FailureKind kind;
  int32_t exit_status;
  uint32_t line;
  char file[1024];
  char message[1024];
};

struct FailureChannel {
  FailureReport* report;
  uint32_t claimed;
  uint32_t halts;  // the host watches the report, and wants no trap
};

// The first kHeapHeaderBytes start as zero. The images of one device share a heap.
struct Heap {
  char* start;
  uint64_t bytes;
};

inline constexpr uint64_t kHeapHeaderBytes = 64 << 10;
inline constexpr uint64_t kLargestHeap = uint64_t(60) << 30;

struct IndirectFunction {
  uint64_t host;
  uint64_t device;
};

struct IndirectTable {
  const IndirectFunction* functions;  // sorted by host address
  uint64_t count;
};

}  // namespace ferry::abi
