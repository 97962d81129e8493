// Joining the images on one device to each other: see abi/sharing.h.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "runtime/core/library.h"

namespace ferry::runtime {

struct LinkedImage {
  struct Variable {
    hal::Symbol symbol;
    std::shared_ptr<hal::Module> home;  // stays loaded while any image points into it
  };

  // The copy that the image's code uses, which may be another image's.
  std::optional<Variable> variable(const std::string& name) const;

  std::shared_ptr<Library> library;
  const abi::Image* image = nullptr;  // null when the library has no code for the device
  std::shared_ptr<hal::Module> module;
  std::unordered_map<std::string, Variable> merged;  // its own that other images may define too
  std::vector<std::shared_ptr<hal::Module>> lenders;
  // The library's, and those for the indirect functions that it borrowed.
  std::vector<abi::OffloadEntry> entries;
};

// Fills in the pointers of the images from `first_new` on, whose code has not run yet. Fails,
// naming the library, if one borrowed code that is no longer there.
void linkImages(std::span<LinkedImage* const> images, size_t first_new, hal::Queue& queue);

}  // namespace ferry::runtime
