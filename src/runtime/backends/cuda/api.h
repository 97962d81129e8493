// The part of the CUDA driver API that Ferry calls, declared here so that Ferry builds with no
// CUDA installed. test/runtime/vendors/unit compares every declaration with cuda.h where that
// exists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/backends/common/vendor_library.h"

namespace ferry::backends::cuda {

using DeviceHandle = int;
using DevicePointer = unsigned long long;
using ContextHandle = struct OpaqueContext*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;

struct Uuid {
  unsigned char bytes[16];
};

enum class Result : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Deinitialized = 4,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidImage = 200,
  NoBinaryForGpu = 209,
  PeerAccessUnsupported = 217,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  PeerAccessAlreadyEnabled = 704,
  Assert = 710,
  TooManyPeers = 711,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPc = 718,
  LaunchFailed = 719,
  Unknown = 999,
};

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxGridDimX = 5,
  MultiprocessorCount = 16,
  Integrated = 18,
  MaxThreadsPerMultiprocessor = 39,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  HostNativeAtomicSupported = 86,
  PageableMemoryAccess = 88,
  ConcurrentManagedAccess = 89,
  MaxSharedMemoryPerBlockOptin = 97,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  SharedSizeBytes = 1,
  LocalSizeBytes = 3,
  NumRegs = 4,
  MaxDynamicSharedSizeBytes = 8,
};

enum class PointerAttribute : int { Context = 1 };
enum class Limit : int { StackSize = 0 };
enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferSizeBytes = 6 };
enum class LaunchParameter : uintptr_t { End = 0, BufferPointer = 1, BufferSize = 2 };

enum class MemoryType : int { Unified = 4 };

struct Copy2D {
  struct Side {
    size_t x_bytes = 0;
    size_t y = 0;
    MemoryType type = MemoryType::Unified;
    void* host = nullptr;
    DevicePointer address = 0;
    void* array = nullptr;
    size_t pitch = 0;
  };
  static constexpr size_t kMaxPitch = INT32_MAX;

  Side from, to;
  size_t row_bytes = 0;
  size_t rows = 0;
};

inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDefault = 0;
inline constexpr unsigned kEventDisableTiming = 2;
inline constexpr unsigned kHostPortable = 1;  // these two for allocating and for registering
inline constexpr unsigned kHostDeviceMap = 2;
inline constexpr unsigned kAttachGlobal = 1;

// X(member of Api, exported symbol, parameter types...). Each returns a Result.
#define FERRY_CUDA_FUNCTIONS(X)                                                                \
  X(init, cuInit, unsigned)                                                                    \
  X(getErrorName, cuGetErrorName, Result, const char**)                                        \
  X(getErrorString, cuGetErrorString, Result, const char**)                                    \
  X(deviceGetCount, cuDeviceGetCount, int*)                                                    \
  X(deviceGet, cuDeviceGet, DeviceHandle*, int)                                                \
  X(deviceGetName, cuDeviceGetName, char*, int, DeviceHandle)                                  \
  X(deviceGetUuid, cuDeviceGetUuid_v2, Uuid*, DeviceHandle)                                    \
  X(deviceTotalMem, cuDeviceTotalMem_v2, size_t*, DeviceHandle)                                \
  X(deviceGetAttribute, cuDeviceGetAttribute, int*, DeviceAttribute, DeviceHandle)             \
  X(primaryCtxRetain, cuDevicePrimaryCtxRetain, ContextHandle*, DeviceHandle)                  \
  X(primaryCtxRelease, cuDevicePrimaryCtxRelease_v2, DeviceHandle)                             \
  X(ctxGetCurrent, cuCtxGetCurrent, ContextHandle*)                                            \
  X(ctxSetCurrent, cuCtxSetCurrent, ContextHandle)                                             \
  X(ctxGetLimit, cuCtxGetLimit, size_t*, Limit)                                                \
  X(ctxSetLimit, cuCtxSetLimit, Limit, size_t)                                                 \
  X(ctxEnablePeerAccess, cuCtxEnablePeerAccess, ContextHandle, unsigned)                       \
  X(moduleLoadDataEx, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, JitOption*,    \
    void**)                                                                                    \
  X(moduleUnload, cuModuleUnload, ModuleHandle)                                                \
  X(moduleGetFunction, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)        \
  X(moduleGetGlobal, cuModuleGetGlobal_v2, DevicePointer*, size_t*, ModuleHandle, const char*) \
  X(funcGetAttribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)             \
  X(funcSetAttribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)              \
  X(memAlloc, cuMemAlloc_v2, DevicePointer*, size_t)                                           \
  X(memAllocManaged, cuMemAllocManaged, DevicePointer*, size_t, unsigned)                      \
  X(memFree, cuMemFree_v2, DevicePointer)                                                      \
  X(memHostAlloc, cuMemHostAlloc, void**, size_t, unsigned)                                    \
  X(memFreeHost, cuMemFreeHost, void*)                                                         \
  X(memHostRegister, cuMemHostRegister_v2, void*, size_t, unsigned)                            \
  X(memHostUnregister, cuMemHostUnregister, void*)                                             \
  X(pointerGetAttribute, cuPointerGetAttribute, void*, PointerAttribute, DevicePointer)        \
  X(memcpyAsync, cuMemcpyAsync, DevicePointer, DevicePointer, size_t, StreamHandle)            \
  X(memcpy2DAsync, cuMemcpy2DAsync_v2, const Copy2D*, StreamHandle)                            \
  X(memsetD8Async, cuMemsetD8Async, DevicePointer, unsigned char, size_t, StreamHandle)        \
  X(streamCreate, cuStreamCreate, StreamHandle*, unsigned)                                     \
  X(streamDestroy, cuStreamDestroy_v2, StreamHandle)                                           \
  X(streamSynchronize, cuStreamSynchronize, StreamHandle)                                      \
  X(streamWaitEvent, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                   \
  X(eventCreate, cuEventCreate, EventHandle*, unsigned)                                        \
  X(eventDestroy, cuEventDestroy_v2, EventHandle)                                              \
  X(eventRecord, cuEventRecord, EventHandle, StreamHandle)                                     \
  X(eventQuery, cuEventQuery, EventHandle)                                                     \
  X(eventSynchronize, cuEventSynchronize, EventHandle)                                         \
  X(eventElapsedTime, cuEventElapsedTime, float*, EventHandle, EventHandle)                    \
  X(launchKernel, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, StreamHandle, void**, void**)

struct Api {
  explicit Api(const VendorLibrary& library);

  // "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  std::string describe(Result result) const;
  // `action` completes "the CUDA driver cannot ...".
  void check(Result result, const char* action) const;

#define FERRY_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__) = nullptr;
  FERRY_CUDA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

inline DevicePointer devicePointer(const void* address) {
  return reinterpret_cast<DevicePointer>(address);
}

}  // namespace ferry::backends::cuda
