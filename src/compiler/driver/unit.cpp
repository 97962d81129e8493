#include "compiler/driver/unit.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "compiler/driver/architectures.h"
#include "support/error.h"

namespace ferry::driver {

// clang-format off
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Unit,
    source, host, opt_level, sanitize, remarks, missed_remarks, vectorize, unsafe_fp_atomics,
    has_regions, requirements, renames, fingerprint)
// clang-format on

namespace {

constexpr std::array<char, 8> kMagic = {'F', 'E', 'R', 'R', 'Y', 'O', 'B', 'J'};

struct Header {
  std::array<char, 8> magic = kMagic;
  uint32_t version = kUnitFormatVersion;
  uint32_t description_bytes = 0;
  uint64_t total_bytes = 0;
  uint64_t checksum = 0;  // of everything after the header
};
static_assert(sizeof(Header) == 32);

uint64_t checksum(std::string_view unit) {
  return XXH3_64bits(unit.data() + sizeof(Header), unit.size() - sizeof(Header));
}

[[noreturn]] void damaged(std::string_view file, std::string_view how) {
  fail("the device code in '{}' is {}; compile it again", file, how);
}

Header readHeader(std::string_view bytes, std::string_view file) {
  Header header;
  if (bytes.size() < sizeof header) damaged(file, "truncated");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.magic != kMagic) damaged(file, "corrupt");
  if (header.version > kUnitFormatVersion)
    fail(
        "'{}' is from a newer Ferry (object format {}; this one reads up to {}); upgrade Ferry, or "
        "compile the file again",
        file, header.version, kUnitFormatVersion);
  if (header.total_bytes > bytes.size()) damaged(file, "truncated");
  if (header.total_bytes < sizeof header + header.description_bytes ||
      header.checksum != checksum(bytes.substr(0, header.total_bytes)))
    damaged(file, "corrupt");
  return header;
}

abi::Arch readArch(const nlohmann::json& name, std::string_view file) {
  try {
    return abi::parseArch(name.get<std::string>());
  } catch (const Error&) {
    damaged(file, "for an architecture that only a newer Ferry knows");
  }
}

Unit readUnit(std::string_view bytes, const Header& header, std::string_view file) {
  bytes = bytes.substr(sizeof header, header.total_bytes - sizeof header);
  auto description = nlohmann::json::from_msgpack(bytes.substr(0, header.description_bytes));
  bytes.remove_prefix(header.description_bytes);
  auto unit = description.get<Unit>();
  unit.id = header.checksum;
  for (const nlohmann::json& name : description.at("archs"))
    unit.archs.push_back(readArch(name, file));
  for (const nlohmann::json& code : description.at("code")) {
    auto size = code.at("size").get<size_t>();
    if (size > bytes.size()) damaged(file, "corrupt");
    unit.code.push_back({readArch(code.at("arch"), file), bytes.substr(0, size)});
    bytes.remove_prefix(size);
  }
  return unit;
}

}  // namespace

const Unit::Code* Unit::codeFor(const abi::Arch& arch) const {
  auto found = std::ranges::find(code, frontEndArch(arch), &Code::arch);
  return found == code.end() ? nullptr : &*found;
}

std::string serializeUnit(Unit& unit) {
  nlohmann::json description = unit;
  description["archs"] = description["code"] = nlohmann::json::array();
  for (const abi::Arch& arch : unit.archs) description["archs"].push_back(arch.name());
  for (const Unit::Code& code : unit.code)
    description["code"].push_back({{"arch", code.arch.name()}, {"size", code.bitcode.size()}});

  Header header;
  std::string bytes(sizeof header, '\0');
  nlohmann::json::to_msgpack(description, bytes);
  header.description_bytes = bytes.size() - sizeof header;
  for (const Unit::Code& code : unit.code) bytes += code.bitcode;
  header.total_bytes = bytes.size();
  unit.id = header.checksum = checksum(bytes);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

std::vector<Unit> parseUnits(std::string_view bytes, std::string_view file) {
  std::vector<Unit> units;
  while (!bytes.empty()) {
    Header header = readHeader(bytes, file);
    try {
      units.push_back(readUnit(bytes, header, file));
    } catch (const nlohmann::json::exception&) {
      damaged(file, "corrupt");
    }
    bytes.remove_prefix(header.total_bytes);
  }
  return units;
}

}  // namespace ferry::driver
