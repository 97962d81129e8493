#include "runtime/core/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"

namespace ferry::runtime {

Library::Library(const abi::BinaryDescriptor& descriptor, const abi::Sharing& sharing)
    : descriptor_(descriptor), sharing_(sharing), images_(descriptor.image_count) {
  try {
    for (size_t index = 0; index < images_.size(); index++)
      archs_.push_back(abi::peekImageArch(imageBytes(index)));
  } catch (const Error& error) {
    fail("{}: {}", path(), error.what());
  }
  for (const abi::OffloadEntry& entry : entries()) {
    if (entry.isRequirement()) requirements_ |= entry.data;
    has_kernels_ |= entry.isKernel();
  }
  requirements_ &= abi::kRequiresUnifiedSharedMemory | abi::kRequiresSelfMaps;
}

std::string Library::path() const {
  Dl_info info{};
  return dladdr(&descriptor_, &info) && info.dli_fname ? info.dli_fname : "the program";
}

bool Library::contains(const void* address) const {
  dl_find_object object{};
  if (_dl_find_object(const_cast<abi::BinaryDescriptor*>(&descriptor_), &object) != 0) return false;
  return address >= object.dlfo_map_start && address < object.dlfo_map_end;
}

const abi::Image* Library::imageFor(const hal::Device& device) {
  auto best = std::ranges::max_element(archs_, {}, [&](auto& arch) { return device.fit(arch); });
  if (best == archs_.end() || device.fit(*best) == 0) return nullptr;
  size_t index = best - archs_.begin();
  std::scoped_lock lock(parse_mutex_);
  try {
    if (!images_[index]) images_[index] = abi::parseImage(imageBytes(index));
  } catch (const Error& error) {
    fail("{}: {}", path(), error.what());
  }
  return &*images_[index];
}

std::string_view Library::imageBytes(size_t index) const {
  return {descriptor_.images[index].begin, descriptor_.images[index].end};
}

std::string archNames(const Libraries& libraries) {
  std::vector<std::string> names;
  for (const auto& library : libraries)
    for (const abi::Arch& arch : library->archs())
      if (std::ranges::find(names, arch.name()) == names.end()) names.push_back(arch.name());
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace ferry::runtime
