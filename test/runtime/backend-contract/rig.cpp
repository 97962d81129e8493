#include "runtime/backend-contract/rig.h"

#include <algorithm>
#include <cstdlib>

#include "abi/kernel_name.h"
#include "doubles/common/program.h"
#include "runtime/backends/backends.h"
#include "runtime/backends/cuda/backend.h"
#include "runtime/backends/hsa/backend.h"
#include "support/text.h"

namespace ferry::test {
namespace {

// The variable is for a copy of the suite on another machine.
std::string kernelsFile() {
  const char* moved = std::getenv("FERRY_TEST_DIR");
  return std::string(moved ? moved : FERRY_TEST_DIR) + "/runtime/backend-contract/kernels";
}

// A target is "BACKEND" or "BACKEND_MODEL".
hal::Discovery discover(const std::string& target) {
  if (target == "cuda_double") return backends::cuda::discoverIn(cudaDouble(), {});
  if (target == "hsa_double") return backends::hsa::discoverIn(hsaDouble(), {});
  std::vector<std::string> words = split(target, '_');
  for (const backends::Backend& backend : backends::all())
    if (backend.name == words[0]) return backend.discover({words.size() > 1 ? words[1] : "", 2});
  fail("there is no back end {}", words[0]);
}

backends::VendorLibrary doubleOf(const std::string& library) {
  setenv("DOUBLE_PROGRAM", kernelsFile().c_str(), 1);
  return backends::VendorLibrary({FERRY_TEST_DIR "/doubles/" + library});
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(, Contract,
                         testing::Values("cpu", "sim_h100", "sim_mi300x", "sim_mi300a",
                                         "cuda_double", "hsa_double", "cuda", "hsa"),
                         [](const auto& info) { return info.param; });

void Contract::SetUp() {
  set({{"DOUBLE_GPUS", "2"}});
  use(discover(GetParam()));
  if (found_.devices.empty()) GTEST_SKIP() << found_.why_none;
}

backends::VendorLibrary cudaDouble() { return doubleOf("libcuda.so.1"); }
backends::VendorLibrary hsaDouble() { return doubleOf("libhsa-runtime64.so.1"); }

const abi::Image& imageFor(const std::string& arch) {
  const std::vector<abi::Image>& images = doubles::imagesOf(kernelsFile());
  return images.at(std::ranges::find(images, abi::parseArch(arch), &abi::Image::arch) -
                   images.begin());
}

Words pattern(size_t count, uint64_t seed) {
  Words words(count);
  for (size_t i = 0; i < count; i++) words[i] = (i + 1) * 0x9e3779b97f4a7c15 + seed;
  return words;
}

void Rig::giveAllBack() {
  queue_.reset();
  module_.reset();
  for (const Allocation& made : allocations_)
    device(made.device).allocator().release(made.address, made.bytes, made.kind);
  allocations_.clear();
  found_ = {};
}

void Rig::TearDown() {
  giveAllBack();
  for (const auto& [name, value] : saved_settings_)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

void Rig::set(const Settings& settings) {
  for (const auto& [name, value] : settings) {
    const char* old = std::getenv(name.c_str());
    saved_settings_.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }
}

hal::Queue& Rig::queue() {
  if (!queue_) queue_ = device().createQueue();
  return *queue_;
}

const abi::Image& Rig::image() {
  return *std::ranges::max_element(doubles::imagesOf(kernelsFile()), {},
                                   [&](const auto& image) { return device().fit(image.arch); });
}

hal::Module& Rig::module() {
  if (!module_) module_ = device().load(image());
  return *module_;
}

hal::Kernel& Rig::kernel(const std::string& function, hal::Module* in) {
  for (const abi::KernelInfo& info : image().kernels)
    if (abi::enclosingFunction(info.name) == function) return (in ? *in : module()).kernel(info);
  internalError("kernels.c has no " + function);
}

uint64_t* Rig::allocate(size_t words, hal::MemoryKind kind, size_t on) {
  void* address = device(on).allocator().allocate(8 * words, kind);
  if (!address) fail("the device has no room for {} words", words);
  allocations_.push_back({address, 8 * words, kind, on});
  return static_cast<uint64_t*>(address);
}

uint64_t* Rig::upload(const Words& words) {
  uint64_t* address = allocate(words.size());
  queue().copy(address, words.data(), 8 * words.size(), hal::Direction::HostToDevice);
  queue().synchronize();
  return address;
}

Words Rig::download(const void* from, size_t words) {
  Words host(words);
  queue().copy(host.data(), from, 8 * words, hal::Direction::DeviceToHost);
  queue().synchronize();
  return host;
}

void Rig::launch(hal::Queue& on, hal::Kernel& kernel, Words arguments,
                 const hal::LaunchRequest& request) {
  ASSERT_EQ(kernel.info().scratch_bytes + kernel.info().scratch_bytes_per_team, 0);
  arguments.insert(arguments.begin(), 0);
  on.launch(kernel, kernel.shape(request), arguments);
  std::ranges::fill(arguments, UINT64_MAX);  // they must have been read by now
}

}  // namespace ferry::test
