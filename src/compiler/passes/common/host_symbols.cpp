#include "compiler/passes/common/host_symbols.h"

#include <llvm/Object/ELFObjectFile.h>

#include "support/error.h"

namespace ferry::passes {

llvm::StringSet<> hostSymbols(const Options& options) {
  llvm::StringSet<> names;
  for (const std::filesystem::path& library : options.shared_libraries) {
    auto checked = [&]<typename T>(llvm::Expected<T> value) {
      if (!value)
        fail("'{}' is truncated or corrupt ({}); build it again", library.string(),
             llvm::toString(value.takeError()));
      return std::move(*value);
    };
    auto file = checked(llvm::object::ObjectFile::createObjectFile(library.string()));
    for (const llvm::object::SymbolRef& symbol :
         llvm::cast<llvm::object::ELFObjectFileBase>(file.getBinary())->getDynamicSymbolIterators())
      if (!(checked(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined))
        names.insert(checked(symbol.getName()));
  }
  return names;
}

}  // namespace ferry::passes
