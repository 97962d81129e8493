#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"

namespace ferry::codegen {
namespace {

// Where the loader finds a library that this process has loaded too.
std::string pathOf(const char* library) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  link_map* entry = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &entry) != 0)
    internalError(fmt::format("{} is not loaded", library));
  std::string path = entry->l_name;
  dlclose(handle);
  return path;
}

}  // namespace

// Besides math, the code generator calls memcpy and helpers for halves and 128-bit integers.
std::vector<Code> emitSim(llvm::Module& module, passes::Context& context) {
  std::vector<std::string> arguments = {"--no-undefined", "--eh-frame-hdr",    "-Bsymbolic",
                                        "--as-needed",    pathOf(LIBGCC_S_SO), pathOf(LIBM_SO),
                                        pathOf(LIBC_SO)};
  return {{abi::PayloadKind::SharedObject,
           linkSharedObject(compileToObject(module, context), context, arguments)}};
}

}  // namespace ferry::codegen
