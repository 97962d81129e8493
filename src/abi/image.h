// A device image: the code of one program or library for one architecture, and what the runtime
// and the tools need to know about it. The link step writes images back to back into the section
// kImageSection, and a constructor hands each to __tgt_register_lib.
//
//   header (72 bytes) | description (MessagePack) | payloads, each aligned to kImageAlignment
//
// The description is keyed by field name and a missing field takes its default, so adding one
// needs no new format version.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "abi/arch.h"

namespace ferry::abi {

inline constexpr uint32_t kImageFormatVersion = 1;
inline constexpr size_t kImageAlignment = 64;
inline constexpr std::string_view kImageSection = ".ferry.images";

// The values are those of the SGN field in kernel traces.
enum class KernelMode : uint32_t {
  Bare = 0,
  Generic = 1,
  Spmd = 2,
  GenericMadeSpmd = 3,
  NoLoop = 6,
  GridStride = 7,
  CrossTeamReduction = 8,
  // On the cpu device.
  PlainLoop = 16,
  Block = 17,
};

// "generic", "generic-spmd", "no-loop" and so on.
std::string_view modeName(KernelMode mode);

inline constexpr std::string_view kStridedSuffix = "_strided", kWideSuffix = "_wide";

// A Fortran descriptor that a kernel takes by value, in place of the parameter that points to it.
struct DescriptorArgument {
  uint32_t parameter = 0;
  uint32_t words = 0;
};

// Every kernel parameter is one 8-byte word. The first is the address of the queue's scratch
// memory. The region's arguments follow, and then the words of `descriptors`.
struct KernelInfo {
  std::string name;
  std::string file;
  uint32_t line = 0;
  KernelMode mode = KernelMode::Generic;
  // For a region in a template, as in RAJA or Kokkos: the lambda or functor that it was given.
  std::string body_function;
  std::string body_file;
  uint32_t body_line = 0;
  // Its shared-out loop holds another, which `collapse` might take in.
  bool has_inner_loop = false;
  uint32_t parameters = 0;   // all of them
  uint32_t max_threads = 0;  // the bound that it was compiled for; 0 for none
  uint32_t max_teams = 0;    // 0 for none
  // Each thread acts as a team of one, so a limit on the threads of a team does not bound a block.
  bool threads_are_teams = false;
  // A no-loop kernel whose trip count may be too large for a grid has a grid-stride variant, which
  // is a kernel of the image too: its name ends in kStridedSuffix. Images store these two names.
  bool has_strided_twin = false;
  // One with a light body has a variant for long loops, named with kWideSuffix, in which a thread
  // runs several iterations. Its teams must have max_threads threads.
  bool has_wide_twin = false;
  uint32_t iterations_per_thread = 1;
  std::vector<DescriptorArgument> descriptors;
  // The parameters that are touched only to merge a reduction's result into them.
  std::vector<uint32_t> results;
  // Scratch memory is zero before its first use, and holds at least
  // scratch_bytes + teams * scratch_bytes_per_team.
  uint64_t scratch_bytes = 0;
  uint64_t scratch_bytes_per_team = 0;
  // Before it lies memory for the sums of arrays, which is zero and which the kernel leaves so:
  // sum_bytes, and kSumBytes for each element that one of the parameters in sum_counts counts.
  uint64_t sum_bytes = 0;
  std::vector<uint32_t> sum_counts;
  // Resources, as the code generator or ptxas reported them. `registers` is 0 where neither did.
  uint32_t registers = 0;
  uint32_t scalar_registers = 0;
  uint32_t spills = 0;
  uint32_t scalar_spills = 0;
  uint64_t shared_bytes = 0;
  uint64_t stack_bytes = 0;
  // Recursion, an indirect call or a variable-length array may take more than stack_bytes.
  bool dynamic_stack = false;
};

enum class PayloadKind : uint32_t { SharedObject, Ptx, Cubin, Hsaco };

// ".so", ".ptx", ".cubin", ".hsaco".
std::string_view fileExtension(PayloadKind kind);

struct Payload {
  PayloadKind kind = PayloadKind::SharedObject;
  std::string_view bytes;  // in a parsed image, a NUL follows them
};

// The payloads view the bytes that the image was parsed from.
struct Image {
  Arch arch;
  std::vector<KernelInfo> kernels;
  std::vector<Payload> payloads;

  const Payload* payload(PayloadKind kind) const;
  const KernelInfo* kernel(std::string_view name) const;
};

// The result's size is a multiple of kImageAlignment.
std::string serializeImage(const Image& image);

// These fail with a user's error on bytes that are truncated, corrupt or from a newer Ferry.
Arch peekImageArch(std::string_view bytes);  // reads only the header
Image parseImage(std::string_view bytes);
std::vector<Image> parseImageSection(std::string_view bytes);

}  // namespace ferry::abi
