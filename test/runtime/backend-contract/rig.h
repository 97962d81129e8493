// A device of one back end, with the suite's kernels and the few helpers that every test needs.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backends/common/vendor_library.h"
#include "runtime/hal/hal.h"
#include "support/error.h"

namespace ferry::test {

inline constexpr size_t kCount = 10000;  // the trip count of double_and_add

using Words = std::vector<uint64_t>;
using Settings = std::map<std::string, std::string>;

backends::VendorLibrary cudaDouble();
backends::VendorLibrary hsaDouble();

// That of kernels.c for an architecture such as "sm_80".
const abi::Image& imageFor(const std::string& arch);

// Matches a function that throws an Error with this text in its message.
inline auto failsWith(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

// Gives back, when a test ends, what it made; the doubles abort if anything is left.
class Rig : public testing::Test {
 protected:
  void TearDown() override;
  void giveAllBack();

  // Sets environment variables for the rest of the test.
  void set(const Settings& settings);
  void use(hal::Discovery discovery) { found_ = std::move(discovery); }

  hal::Device& device(size_t index = 0) { return *found_.devices.at(index); }
  hal::Queue& queue();
  const abi::Image& image();  // the one that fits best
  hal::Module& module();
  // That of the function with this name in kernels.c.
  hal::Kernel& kernel(const std::string& function, hal::Module* in = nullptr);

  uint64_t* allocate(size_t words, hal::MemoryKind kind = hal::MemoryKind::Device, size_t on = 0);
  // These two wait.
  uint64_t* upload(const Words& words);
  Words download(const void* from, size_t words);

  // Puts the scratch address before `arguments`. None of these kernels uses scratch memory.
  void launch(hal::Queue& on, hal::Kernel& kernel, Words arguments,
              const hal::LaunchRequest& request = {.teams = 1, .threads = 1});

  hal::Discovery found_;

 private:
  struct Allocation {
    void* address;
    size_t bytes;
    hal::MemoryKind kind;
    size_t device;
  };

  std::map<std::string, std::optional<std::string>> saved_settings_;
  std::vector<Allocation> allocations_;
  std::unique_ptr<hal::Module> module_;
  std::unique_ptr<hal::Queue> queue_;
};

inline uint64_t word(const void* address) { return reinterpret_cast<uint64_t>(address); }

// Words that differ from each other, and from those of another seed.
Words pattern(size_t count, uint64_t seed = 1);

// The suite that every back end passes. The parameter names one of them: see rig.cpp.
class Contract : public Rig, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

}  // namespace ferry::test
