// A unit is the device code of one source file, with what it was built for. Objects carry units
// back to back in the section kUnitSection, which linkers keep under -r and otherwise drop.
//
//   header (32 bytes) | description (MessagePack) | bitcode of each front-end architecture
//
// The description is keyed by field name and a missing field takes its default, so adding one
// needs no new format version. A shared library has one unit, with the code that it lends.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abi/arch.h"

namespace ferry::driver {

inline constexpr uint32_t kUnitFormatVersion = 1;
inline constexpr std::string_view kUnitSection = ".ferry.units";
// Holds each unit's id, and stays in linked programs: it tells which objects a link took.
inline constexpr std::string_view kUnitIdSection = ".ferry.unit_ids";

// The bitcode views the bytes that the unit was parsed from.
struct Unit {
  struct Code {
    abi::Arch arch;
    std::string_view bitcode;
  };

  uint64_t id = 0;  // the checksum
  std::string source;
  abi::Host host = abi::Host::X86;
  std::vector<abi::Arch> archs;  // as the user asked for them
  unsigned opt_level = 0;
  bool sanitize = false;
  bool remarks = false;
  bool missed_remarks = false;
  bool vectorize = true;
  bool unsafe_fp_atomics = false;
  bool has_regions = false;                    // it launches kernels
  uint64_t requirements = 0;                   // the bits of its `requires` entry
  std::map<std::string, std::string> renames;  // see local_symbols.h
  uint64_t fingerprint = 0;                    // of a library's lent code: see abi/sharing.h
  std::vector<Code> code;

  // The bitcode that serves an architecture, if there is any.
  const Code* codeFor(const abi::Arch& arch) const;
};

// Fills in the unit's id.
std::string serializeUnit(Unit& unit);

// Fails, naming `file`, on bytes that are truncated, corrupt or from a newer Ferry.
std::vector<Unit> parseUnits(std::string_view bytes, std::string_view file);

}  // namespace ferry::driver
