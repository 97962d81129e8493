#include "abi/image.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace ferry::abi {

// clang-format off
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DescriptorArgument, parameter, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KernelInfo,
    name, file, line, mode, body_function, body_file, body_line, has_inner_loop, parameters, max_threads, max_teams,
    scratch_bytes, scratch_bytes_per_team, sum_bytes, sum_counts,
    registers, scalar_registers, spills, scalar_spills, shared_bytes, stack_bytes, dynamic_stack,
    threads_are_teams, has_strided_twin, has_wide_twin, iterations_per_thread,
    descriptors, results)
// clang-format on

namespace {

constexpr std::array<char, 8> kMagic = {'F', 'E', 'R', 'R', 'Y', 'I', 'M', 'G'};

struct Header {
  std::array<char, 8> magic = kMagic;
  uint32_t version = kImageFormatVersion;
  uint32_t description_bytes = 0;
  uint64_t total_bytes = 0;
  uint64_t checksum = 0;  // of everything after the header
  std::array<char, 40> arch{};
};
static_assert(sizeof(Header) == 72);

size_t aligned(size_t size) { return (size + kImageAlignment - 1) & ~(kImageAlignment - 1); }

uint64_t checksum(std::string_view image) {
  return XXH3_64bits(image.data() + sizeof(Header), image.size() - sizeof(Header));
}

[[noreturn]] void damaged(std::string_view how) {
  fail("a device image is {}; link the program again", how);
}

Header readHeader(std::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof header) damaged("truncated");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.magic != kMagic) damaged("corrupt, or was not made by Ferry");
  if (header.version > kImageFormatVersion)
    fail("a device image is from a newer Ferry (format {}; this one reads up to {}); upgrade Ferry",
         header.version, kImageFormatVersion);
  if (header.total_bytes > bytes.size()) damaged("truncated");
  if (header.total_bytes < sizeof header + header.description_bytes || header.arch.back() != 0)
    damaged("corrupt");
  return header;
}

Arch archOf(const Header& header) {
  try {
    return parseArch(header.arch.data());
  } catch (const Error&) {
    damaged("corrupt, or is for an architecture that only a newer Ferry knows");
  }
}

void readDescription(std::string_view bytes, size_t description_bytes, Image& image) {
  auto description = nlohmann::json::from_msgpack(bytes.substr(sizeof(Header), description_bytes));
  description.at("kernels").get_to(image.kernels);
  size_t offset = aligned(sizeof(Header) + description_bytes);
  for (const nlohmann::json& payload : description.at("payloads")) {
    auto size = payload.at("size").get<size_t>();
    if (offset > bytes.size() || size >= bytes.size() - offset) damaged("corrupt");
    image.payloads.push_back({payload.at("kind").get<PayloadKind>(), bytes.substr(offset, size)});
    offset += aligned(size + 1);
  }
}

}  // namespace

std::string_view modeName(KernelMode mode) {
  switch (mode) {
    case KernelMode::Bare: return "bare";
    case KernelMode::Generic: return "generic";
    case KernelMode::Spmd: return "spmd";
    case KernelMode::GenericMadeSpmd: return "generic-spmd";
    case KernelMode::NoLoop: return "no-loop";
    case KernelMode::GridStride: return "grid-stride";
    case KernelMode::CrossTeamReduction: return "cross-team-reduction";
    case KernelMode::PlainLoop: return "plain-loop";
    case KernelMode::Block: return "block";
  }
  return "unknown";
}

std::string_view fileExtension(PayloadKind kind) {
  switch (kind) {
    case PayloadKind::SharedObject: return ".so";
    case PayloadKind::Ptx: return ".ptx";
    case PayloadKind::Cubin: return ".cubin";
    case PayloadKind::Hsaco: return ".hsaco";
  }
  return ".bin";
}

const Payload* Image::payload(PayloadKind kind) const {
  auto found = std::ranges::find(payloads, kind, &Payload::kind);
  return found == payloads.end() ? nullptr : &*found;
}

const KernelInfo* Image::kernel(std::string_view name) const {
  auto found = std::ranges::find(kernels, name, &KernelInfo::name);
  return found == kernels.end() ? nullptr : &*found;
}

std::string serializeImage(const Image& image) {
  nlohmann::json description = {{"kernels", image.kernels}, {"payloads", nlohmann::json::array()}};
  for (const Payload& payload : image.payloads)
    description["payloads"].push_back({{"kind", payload.kind}, {"size", payload.bytes.size()}});

  Header header;
  std::string bytes(sizeof header, '\0');
  nlohmann::json::to_msgpack(description, bytes);
  header.description_bytes = bytes.size() - sizeof header;
  bytes.resize(aligned(bytes.size()));
  for (const Payload& payload : image.payloads) {
    bytes += payload.bytes;
    bytes.resize(aligned(bytes.size() + 1));
  }
  header.total_bytes = bytes.size();
  header.checksum = checksum(bytes);
  image.arch.name().copy(header.arch.data(), header.arch.size() - 1);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

Arch peekImageArch(std::string_view bytes) { return archOf(readHeader(bytes)); }

Image parseImage(std::string_view bytes) {
  Header header = readHeader(bytes);
  bytes = bytes.substr(0, header.total_bytes);
  if (header.checksum != checksum(bytes)) damaged("corrupt");
  Image image{.arch = archOf(header)};
  try {
    readDescription(bytes, header.description_bytes, image);
  } catch (const nlohmann::json::exception&) {
    damaged("corrupt");
  }
  return image;
}

std::vector<Image> parseImageSection(std::string_view bytes) {
  std::vector<Image> images;
  for (; !bytes.empty(); bytes.remove_prefix(readHeader(bytes).total_bytes))
    images.push_back(parseImage(bytes));
  return images;
}

}  // namespace ferry::abi
