#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <filesystem>
#include <string>

namespace ferry::passes {

// The path as the compiler was given it, which is how directives spell it at run time. For debug
// information, the front ends take off what an absolute path shares with the working folder.
inline std::string fileOf(const llvm::DILocalScope& scope) {
  auto whole = [](const llvm::DIScope& place) {
    return (std::filesystem::path(place.getDirectory().str()) / place.getFilename().str())
        .lexically_normal();
  };
  const llvm::DICompileUnit* unit = scope.getSubprogram()->getUnit();
  if (!unit) return scope.getFilename().str();
  if (whole(scope) == whole(*unit)) return unit->getFilename().str();
  bool was_relative =
      !unit->getFilename().starts_with('/') && unit->getDirectory() == scope.getDirectory();
  return was_relative || scope.getFilename().empty() ? scope.getFilename().str()
                                                     : whole(scope).string();
}

}  // namespace ferry::passes
