#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "abi/image.h"
#include "compiler/driver/unit.h"
#include "generated/mutate.h"

namespace ferry::fuzz {
namespace {

// Both formats have their size at byte 16 and a checksum at byte 24. With those made right again,
// a mutant reaches the parser behind them.
std::string resealed(std::string bytes, size_t header_bytes) {
  if (bytes.size() < header_bytes) return bytes;
  uint64_t seal[] = {bytes.size(),
                     XXH3_64bits(bytes.data() + header_bytes, bytes.size() - header_bytes)};
  std::memcpy(bytes.data() + 16, seal, sizeof seal);
  return bytes;
}

void expectInside(std::string_view part, std::string_view whole) {
  EXPECT_TRUE(part.begin() >= whole.begin() && part.end() <= whole.end());
}

std::string sampleUnit() {
  driver::Unit unit{.source = "a.c",
                    .archs = {abi::parseArch("sim-amd:xnack+"), {}},
                    .renames = {{"old", "new"}},
                    .code = {{abi::parseArch("gfx942"), "bitcode"}, {{}, "more bitcode"}}};
  return driver::serializeUnit(unit);
}

std::string sampleImage() {
  return abi::serializeImage(
      {.arch = abi::parseArch("sm_90"),
       .kernels = {{.name = "kernel", .file = "a.c", .line = 3}},
       .payloads = {{abi::PayloadKind::Ptx, "text"}, {abi::PayloadKind::Cubin, "binary"}}});
}

void readUnits(const std::string& bytes) {
  for (const driver::Unit& unit : driver::parseUnits(bytes, "a.o"))
    for (const driver::Unit::Code& code : unit.code) expectInside(code.bitcode, bytes);
}

void readImages(const std::string& bytes) {
  for (const abi::Image& image : abi::parseImageSection(bytes))
    for (const abi::Payload& payload : image.payloads) expectInside(payload.bytes, bytes);
}

TEST(Fuzz, Units) { mutantsParseOrFail(sampleUnit() + sampleUnit(), 3000, readUnits); }

TEST(Fuzz, UnitsWithTheRightChecksum) {
  mutantsParseOrFail(sampleUnit(), 5000, [](const auto& bytes) { readUnits(resealed(bytes, 32)); });
}

TEST(Fuzz, Images) { mutantsParseOrFail(sampleImage() + sampleImage(), 3000, readImages); }

TEST(Fuzz, ImagesWithTheRightChecksum) {
  mutantsParseOrFail(sampleImage(), 5000,
                     [](const auto& bytes) { readImages(resealed(bytes, 72)); });
}

}  // namespace
}  // namespace ferry::fuzz
