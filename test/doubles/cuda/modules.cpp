// Modules and launches.
#include <algorithm>
#include <cstring>

#include "abi/ptx_name.h"
#include "doubles/common/program.h"
#include "doubles/cuda/driver.h"
#include "doubles/cuda/ptx.h"
#include "support/text.h"

namespace ferry::backends::cuda {

using doubles::require;

struct OpaqueFunction {
  ModuleHandle module = nullptr;
  abi::KernelInfo info;
  doubles::PtxEntry entry;
  int max_dynamic_shared = 0;

  // A block's registers come from one file of 65,536, by whole warps.
  unsigned maxThreads() const {
    return std::min(entry.max_threads, 65536 / ((info.registers + 7) / 8 * 8) / 32 * 32);
  }
};

struct OpaqueModule {
  const abi::Image* image = nullptr;
  std::string_view ptx;
  bool compiled_here = false;
  doubles::Twin twin;
  std::map<std::string, OpaqueFunction> functions;
};

namespace {

// Undoes abi::ptxName.
std::string nameInIr(std::string name) {
  for (size_t at = name.find('$'); at != std::string::npos; at = name.find('$', at + 1))
    name.replace(at, 3, 1, static_cast<char>(std::stoi(name.substr(at + 1, 2), nullptr, 16)));
  return name;
}

Result checkCode(const abi::Payload& code, std::string_view ptx) {
  int target = static_cast<int>(doubles::numberAfter(ptx, ".target sm_"));
  int gpu = driver().capability;
  if (code.kind == abi::PayloadKind::Cubin) {
    require(target / 10 == gpu / 10 && target <= gpu, "a cubin for sm_{} on sm_{}", target, gpu);
    return driver().age == "new" ? Result::Success : Result::InvalidImage;
  }
  require(code.kind == abi::PayloadKind::Ptx, "code that is neither a cubin nor PTX");
  require(target <= gpu, "PTX for sm_{} on sm_{}", target, gpu);
  return driver().age == "ancient" ? Result::UnsupportedPtxVersion : Result::Success;
}

// Either way of passing them, checked against the entry's declaration.
std::vector<uint64_t> readParameters(const doubles::PtxEntry& entry, void** each, void** extra) {
  require(!each != !extra, "parameters must be passed in exactly one way");
  require(std::ranges::count(entry.parameter_bytes, 8) == std::ssize(entry.parameter_bytes),
          "the PTX declares a parameter that is not 8 bytes");
  std::vector<uint64_t> words(entry.parameter_bytes.size());
  if (each) {
    for (size_t i = 0; i < words.size(); i++) std::memcpy(&words[i], each[i], 8);
    return words;
  }
  std::map<LaunchParameter, void*> settings;
  for (; *extra; extra += 2)
    settings[static_cast<LaunchParameter>(reinterpret_cast<uintptr_t>(extra[0]))] = extra[1];
  void* buffer = settings[LaunchParameter::BufferPointer];
  auto* bytes = static_cast<size_t*>(settings[LaunchParameter::BufferSize]);
  require(buffer && bytes && settings.size() == 2, "a launch lacks its buffer or its size");
  require(*bytes == 8 * words.size(), "{} bytes of parameters, but the PTX declares {}", *bytes,
          8 * words.size());
  std::memcpy(words.data(), buffer, *bytes);
  return words;
}

void checkShape(const OpaqueContext& context, const OpaqueFunction& function,
                const hal::LaunchShape& shape) {
  require(shape.teams >= 1 && shape.teams <= INT32_MAX, "a grid of {} blocks", shape.teams);
  require(shape.threads >= 1 && shape.threads <= function.maxThreads(),
          "a block of {} threads, where the kernel allows {}", shape.threads,
          function.maxThreads());
  require(shape.dynamic_shared_bytes <= static_cast<unsigned>(function.max_dynamic_shared),
          "more dynamic shared memory than the kernel has opted in to");
  require(!function.info.dynamic_stack || context.stack_bytes != OpaqueContext().stack_bytes,
          "a kernel with a dynamic stack runs with the default stack size");
}

}  // namespace

Result cuModuleLoadDataEx(ModuleHandle* module, const void* code, unsigned option_count,
                          JitOption* options, void** values) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    require(option_count == 0 || (options && values), "options that are null");
    doubles::Twins twins = doubles::findTwins(code);
    const abi::Payload* ptx = twins.hardware.payload(abi::PayloadKind::Ptx);
    require(ptx != nullptr, "an image with no PTX");
    bool is_ptx = ptx == &twins.payload;
    require(!is_ptx || static_cast<const char*>(code)[ptx->bytes.size()] == 0, "PTX with no NUL");
    if (Result result = checkCode(twins.payload, ptx->bytes); result != Result::Success)
      return result;
    *module = new OpaqueModule{.image = &twins.hardware,
                               .ptx = ptx->bytes,
                               .compiled_here = is_ptx,
                               .twin = driver().machine->load(context.gpu, twins.simulated)};
    context.objects.insert(*module);
    return Result::Success;
  });
}

Result cuModuleUnload(ModuleHandle module) {
  return givingBack(__func__, [&](OpaqueContext& context) {
    require(context.objects.erase(module) == 1, "unloading a module that this context lacks");
    context.finishAll();
    driver().machine->unload(module->twin);
    delete module;
  });
}

Result cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) {
  return inContext(__func__, module, [&](OpaqueContext& /*context*/) {
    std::optional<doubles::PtxEntry> entry = doubles::findEntry(module->ptx, name);
    if (!entry) return Result::NotFound;
    abi::KernelInfo info = *std::ranges::find(
        module->image->kernels, name, [](const auto& kernel) { return abi::ptxName(kernel.name); });
    if (module->compiled_here) info.registers = integerSetting("DOUBLE_REGISTERS").value_or(32);
    int dynamic_shared = (48 << 10) - static_cast<int>(info.shared_bytes);
    *function =
        &module->functions.try_emplace(name, OpaqueFunction{module, info, *entry, dynamic_shared})
             .first->second;
    return Result::Success;
  });
}

Result cuModuleGetGlobal_v2(DevicePointer* address, size_t* bytes, ModuleHandle module,
                            const char* name) {
  return inContext(__func__, module, [&](OpaqueContext& /*context*/) {
    std::optional<hal::Symbol> symbol = driver().machine->variable(module->twin, nameInIr(name));
    require(doubles::declaresVariable(module->ptx, name) == symbol.has_value(),
            "the PTX and the simulator's image disagree on whether {} exists", name);
    if (!symbol) return Result::NotFound;
    *address = devicePointer(symbol->address);
    *bytes = symbol->bytes;
    return Result::Success;
  });
}

Result cuFuncGetAttribute(int* value, FunctionAttribute which, FunctionHandle function) {
  return inContext(__func__, function->module, [&](OpaqueContext& /*context*/) {
    switch (which) {
      case FunctionAttribute::MaxThreadsPerBlock: *value = function->maxThreads(); break;
      case FunctionAttribute::SharedSizeBytes: *value = function->info.shared_bytes; break;
      case FunctionAttribute::LocalSizeBytes: *value = function->info.stack_bytes; break;
      case FunctionAttribute::NumRegs: *value = function->info.registers; break;
      case FunctionAttribute::MaxDynamicSharedSizeBytes: *value = function->max_dynamic_shared;
    }
    return Result::Success;
  });
}

Result cuFuncSetAttribute(FunctionHandle function, FunctionAttribute which, int value) {
  return inContext(__func__, function->module, [&](OpaqueContext& /*context*/) {
    require(which == FunctionAttribute::MaxDynamicSharedSizeBytes, "the attribute is read-only");
    require(value + function->info.shared_bytes <= 227 << 10, "too much shared memory");
    function->max_dynamic_shared = value;
    return Result::Success;
  });
}

Result cuLaunchKernel(FunctionHandle function, unsigned blocks, unsigned blocks_y,
                      unsigned blocks_z, unsigned threads, unsigned threads_y, unsigned threads_z,
                      unsigned shared_bytes, StreamHandle stream, void** each, void** extra) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    require(context.objects.contains(function->module), "the kernel is another context's");
    require(blocks_y * blocks_z * threads_y * threads_z == 1, "the launch has more dimensions");
    hal::LaunchShape shape{
        .teams = blocks, .threads = threads, .dynamic_shared_bytes = shared_bytes};
    checkShape(context, *function, shape);
    std::vector<uint64_t> words = readParameters(function->entry, each, extra);
    enqueue(context, stream, [=, &context] {
      if (auto fault =
              driver().machine->launch(function->module->twin, function->info.name, shape, words))
        context.fault = doubles::isTrap(*fault) ? Result::LaunchFailed : Result::IllegalAddress;
    });
    return Result::Success;
  });
}

}  // namespace ferry::backends::cuda
