#include "runtime/core/devices/images.h"

#include <algorithm>
#include <cstring>

#include "abi/kernel_name.h"
#include "runtime/core/devices/device.h"
#include "runtime/core/devices/stream.h"
#include "runtime/events/stream.h"
#include "support/error.h"

namespace ferry::runtime {
namespace {

using events::Listener;

[[noreturn]] void failForLackOfCode(const std::shared_ptr<Library>& library, const Device& device) {
  const abi::Arch& arch = device.info().arch;
  auto differs_in_xnack = [&](abi::Arch built) {
    built.xnack = arch.xnack;
    return built == arch;
  };
  std::string advice = fmt::format(
      "rebuild it with --offload-arch={0} or with FERRY_ADD_ARCH={0} in the environment",
      arch.name());
  if (std::ranges::any_of(library->archs(), differs_in_xnack))
    advice += fmt::format(", or set HSA_XNACK={}", arch.xnack == abi::Xnack::On ? 0 : 1);
  else
    advice += ", or choose another device with FERRY_DEVICES";
  fail("image mismatch: {} has no code for {}, which is {}; it was built for {}: {}",
       library->path(), device.description(), arch.name(), archNames({library}), advice);
}

}  // namespace

void Images::load(const Libraries& libraries, uint64_t generation) {
  if (current(generation)) return;
  if (!started()) events::emit(&Listener::deviceStarted, device_.number(), device_.info());
  std::vector<std::unique_ptr<Loaded>> added;
  std::vector<LinkedImage*> all;
  all.reserve(libraries.size());
  for (const auto& loaded : loaded_) all.push_back(loaded.get());
  for (const auto& library : libraries)
    if (!find(*library)) all.push_back(added.emplace_back(loadImage(library)).get());
  hal::Queue& queue = Stream::of(device_).queue();
  linkImages(all, loaded_.size(), queue);
  for (std::unique_ptr<Loaded>& loaded : added) {
    if (loaded->image) start(*loaded, queue);
    indexRegions(*loaded);
    loaded_.push_back(std::move(loaded));
  }
  generation_.store(generation, std::memory_order_release);
}

std::unique_ptr<Images::Loaded> Images::loadImage(const std::shared_ptr<Library>& library) {
  auto loaded = std::make_unique<Loaded>();
  loaded->library = library;
  loaded->image = library->imageFor(device_.hal());
  // The module may outlast its place here, and the library holds its image.
  if (loaded->image)
    loaded->module = {device_.hal().load(*loaded->image).release(),
                      [library](hal::Module* module) { delete module; }};
  return loaded;
}

void Images::start(Loaded& loaded, hal::Queue& queue) {
  events::emit(&Listener::imageLoaded, device_.number(), *loaded.image, *loaded.module);
  declareVariables(loaded, queue);
  const DeviceSetup& setup = device_.setup();
  loaded.services = std::make_unique<services::ImageServices>(
      services::LoadedImage{device_.hal(), *loaded.image, *loaded.module, loaded.entries,
                            setup.number, setup.device_count, setup.requirements},
      queue);
}

void Images::declareVariables(Loaded& loaded, hal::Queue& queue) {
  for (const abi::OffloadEntry& entry : loaded.library->entries())
    if (entry.isVariable()) declareVariable(loaded, entry, queue);
  queue.synchronize();
}

void Images::declareVariable(Loaded& loaded, const abi::OffloadEntry& variable, hal::Queue& queue) {
  std::optional<LinkedImage::Variable> found = loaded.variable(variable.name);
  if (!found) return;  // no device code uses it
  const hal::Symbol* symbol = &found->symbol;
  if (symbol->bytes != 0 && symbol->bytes < variable.bytes)
    fail(
        "the `declare target` variable '{}' has {} bytes on the host and {} on {}; give it a type "
        "that is the same on both",
        variable.name, variable.bytes, symbol->bytes, device_.description());

  std::string_view name = variable.name;
  mapping::Entry entry{.begin = reinterpret_cast<uintptr_t>(variable.address),
                       .device = reinterpret_cast<uintptr_t>(symbol->address),
                       .origin = mapping::Origin::Declared};
  entry.end = entry.begin + variable.bytes;
  if (name.ends_with(abi::kPointerSuffix) && mapping::isUnified(device_.setup().mode)) {
    queue.copy(symbol->address, variable.address, sizeof(void*), hal::Direction::HostToDevice);
    // The variable's size is not known. Its first byte is enough to keep maps from copying it.
    std::memcpy(&entry.begin, variable.address, sizeof entry.begin);
    entry.end = entry.begin + 1;
    entry.device = entry.begin;
    name.remove_suffix(abi::kPointerSuffix.size());
  }
  entry.base = entry.begin;
  entry.name =
      loaded.variable_names.emplace_back(fmt::format(";{};;0;0;;", abi::sourceName(name))).c_str();

  LockedData data = device_.data();
  if (entry.begin == 0 || data->table.overlapping(entry.begin, entry.bytes())) return;
  data->table.insert(entry);
  loaded.variables.push_back(entry.begin);
}

void Images::indexRegions(Loaded& loaded) {
  std::scoped_lock lock(regions_mutex_);
  for (const abi::OffloadEntry& entry : loaded.library->entries())
    if (entry.isKernel()) regions_.try_emplace(entry.address, Region{&loaded, entry.name, {}});
}

void Images::finalize(const Library& library) {
  Loaded* loaded = find(library);
  if (!loaded || !loaded->image || std::exchange(loaded->finalized, true)) return;
  loaded->services->finalize(Stream::of(device_).queue());
  events::emit(&Listener::imageUnloaded, device_.number(), *loaded->image);
}

void Images::leaveToParent() {
  for (const auto& loaded : loaded_) loaded->finalized = true;
}

void Images::unload(const Library& library) {
  Loaded* loaded = find(library);
  if (!loaded) return;
  finalize(library);
  {
    LockedData data = device_.data();
    for (uintptr_t variable : loaded->variables)
      data->table.erase(*data->table.overlapping(variable, 1));
    // Mappings may outlive the library that made them, but their names do not.
    data->table.forEach([&](mapping::Entry& entry) {
      if (library.contains(entry.name)) entry.name = nullptr;
    });
  }
  {
    std::scoped_lock lock(regions_mutex_);
    std::erase_if(regions_, [&](const auto& region) { return region.second.loaded == loaded; });
  }
  bool was_home = loaded->module.use_count() > 1;
  std::erase_if(loaded_, [&](const auto& other) { return other.get() == loaded; });
  // Libraries share the regions of inline functions.
  for (const auto& other : loaded_) indexRegions(*other);
  // And variables, which stay where they are.
  for (const auto& other : loaded_)
    if (was_home && !other->merged.empty()) declareVariables(*other, Stream::of(device_).queue());
}

KernelHandle Images::kernel(const void* region) {
  std::scoped_lock lock(regions_mutex_);
  auto found = regions_.find(region);
  if (found == regions_.end())
    fail(
        "this target region has no device code; link the program or library that holds it with "
        "ferry-cc, ferry-c++ or ferry-fc");
  auto& [loaded, name, handle] = found->second;
  if (handle.kernel) return handle;
  if (!loaded->image) failForLackOfCode(loaded->library, device_);
  const abi::KernelInfo* info = loaded->image->kernel(name);
  if (!info)
    fail(
        "this target region was not compiled for {}; give every file the same --offload-arch, "
        "and check that no #if hides the region from the device",
        loaded->image->arch.name());
  handle = {&loaded->module->kernel(*info), info, loaded->services.get()};
  auto variant = [&](std::string_view suffix) {
    return &loaded->module->kernel(*loaded->image->kernel(info->name + std::string(suffix)));
  };
  if (info->has_strided_twin) handle.strided_variant = variant(abi::kStridedSuffix);
  if (info->has_wide_twin) handle.wide_variant = variant(abi::kWideSuffix);
  return handle;
}

Images::Loaded* Images::find(const Library& library) {
  auto found = std::ranges::find(loaded_, &library,
                                 [](const auto& loaded) { return loaded->library.get(); });
  return found == loaded_.end() ? nullptr : found->get();
}

}  // namespace ferry::runtime
