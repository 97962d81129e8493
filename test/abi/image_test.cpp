#include "abi/image.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace ferry::abi {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string sample() {
  return serializeImage(
      {.arch = parseArch("gfx942:xnack+"),
       .kernels = {{.name = "k", .file = "caf\xe9.c", .line = 7, .registers = 12}},
       .payloads = {{PayloadKind::Hsaco, "code"}, {PayloadKind::Ptx, "text"}}});
}

TEST(Image, SurvivesARoundTrip) {
  std::string bytes = sample();
  Image image = parseImage(bytes);
  EXPECT_EQ(image.arch.name(), "gfx942:xnack+");
  EXPECT_EQ(image.kernel("k")->file, "caf\xe9.c");
  EXPECT_EQ(image.kernel("k")->registers, 12U);
  EXPECT_EQ(image.payload(PayloadKind::Hsaco)->bytes, "code");
  EXPECT_EQ(image.payload(PayloadKind::Ptx)->bytes, "text");
  EXPECT_EQ(image.payload(PayloadKind::Cubin), nullptr);
}

TEST(Image, ASectionHoldsSeveral) { EXPECT_EQ(parseImageSection(sample() + sample()).size(), 2U); }

TEST(Image, EveryTruncationIsRefused) {
  std::string bytes = sample();
  for (size_t size = 0; size < bytes.size(); size++)
    EXPECT_THAT([&] { parseImage(bytes.substr(0, size)); },
                ThrowsMessage<Error>(HasSubstr("truncated")));
}

TEST(Image, ADamagedPayloadIsRefused) {
  std::string bytes = sample();
  bytes[bytes.find("code")] = 'm';
  EXPECT_THAT([&] { parseImage(bytes); }, ThrowsMessage<Error>(HasSubstr("corrupt")));
}

TEST(Image, ANewerFormatIsRefused) {
  std::string bytes = sample();
  bytes[8]++;
  EXPECT_THAT([&] { parseImage(bytes); }, ThrowsMessage<Error>(HasSubstr("newer Ferry")));
}

TEST(Arch, AMisspellingNamesTheNearest) {
  EXPECT_THAT([] { parseArch("gfx924"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'gfx9")));
  EXPECT_THAT([] { parseArch("sm90"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'sm_90'")));
}

}  // namespace
}  // namespace ferry::abi
