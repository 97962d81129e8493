#include "doubles/common/program.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

#include "doubles/common/elf_file.h"
#include "doubles/common/referee.h"
#include "support/files.h"

namespace ferry::doubles {
namespace {

std::filesystem::path fileHolding(const void* code) {
  Dl_info info;
  void* loaded = nullptr;
  if (dladdr1(code, &info, &loaded, RTLD_DL_LINKMAP)) {
    const char* name = static_cast<link_map*>(loaded)->l_name;
    return *name ? name : "/proc/self/exe";
  }
  const char* named = std::getenv("DOUBLE_PROGRAM");
  require(named != nullptr, "code that is in no loaded file needs DOUBLE_PROGRAM");
  return named;
}

}  // namespace

const std::vector<abi::Image>& imagesOf(const std::filesystem::path& file) {
  struct Contents {
    std::string bytes;
    std::vector<abi::Image> images;
  };
  static auto* files = new std::map<std::filesystem::path, Contents>;
  Contents& contents = (*files)[file];
  if (contents.bytes.empty()) {
    contents.bytes = readFile(file);
    contents.images =
        abi::parseImageSection(ElfFile(contents.bytes).sections[std::string(abi::kImageSection)]);
  }
  return contents.images;
}

Twins findTwins(const void* code) {
  const std::vector<abi::Image>& images = imagesOf(fileHolding(code));
  for (const abi::Image& image : images) {
    for (const abi::Payload& payload : image.payloads) {
      // Stops at the first difference, since the size of `code` is not known.
      const auto* given = static_cast<const char*>(code);
      if (std::mismatch(payload.bytes.begin(), payload.bytes.end(), given).first !=
          payload.bytes.end())
        continue;
      auto twin = std::ranges::find_if(images, [&](const abi::Image& other) {
        return other.arch.simulated && other.arch.isa == image.arch.isa &&
               other.arch.lanes() == image.arch.lanes();
      });
      require(twin != images.end(), "the program was not also built for the simulator");
      return {image, payload, *twin};
    }
  }
  violation("the code to load is not one of the program's images");
}

}  // namespace ferry::doubles
