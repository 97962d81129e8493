// Flang reads another compiler's module file as source, and reports its first byte. The system's
// HDF5, netCDF and the like come with gfortran's, so this says what the file is and what to do.
// For MPI's, it stops the compile so that the driver can build a stand-in.
#include <fstream>

#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

bool isCompressed(const std::filesystem::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  return bytes.get() == 0x1f && bytes.get() == 0x8b;
}

// A module file of Flang's starts with a line `!need$ CHECKSUM n NAME` for each module that it
// uses.
std::vector<std::string> modulesNeededBy(const std::filesystem::path& file) {
  std::vector<std::string> names;
  std::ifstream text(file);
  std::string line;
  std::getline(text, line);
  while (std::getline(text, line) && line.starts_with("!need$"))
    names.push_back(line.substr(line.rfind(' ') + 1));
  return names;
}

void check(const std::string& module, parser::CharBlock use, const ModuleSearch& modules,
           std::set<std::string>& seen, const Tree& tree) {
  if (!seen.insert(module).second) return;
  if (auto wanted = llvm::find(modules.missing, module); wanted != modules.missing.end())
    throw WantsModule{static_cast<int>(wanted - modules.missing.begin())};
  for (const std::filesystem::path& folder : modules.folders) {
    std::filesystem::path file = folder / (module + ".mod");
    std::error_code unreadable;
    if (!exists(file, unreadable)) continue;
    if (isCompressed(file))
      failAt(tree.locate(use),
             "'{}' is gfortran's module file, which no other compiler can read; build the module "
             "'{}' with ferry-fc, and name its folder with -I before this one (see \"Libraries "
             "with modules\" in docs/fortran.md)",
             file.string(), module);
    for (const std::string& needed : modulesNeededBy(file)) check(needed, use, modules, seen, tree);
    return;
  }
}

}  // namespace

void checkUsedModules(Tree& tree, const ModuleSearch& modules) {
  using Fortran::common::Indirection;
  std::set<std::string> seen;
  for (const parser::ProgramUnit& unit : tree.program.v)
    if (const auto* module = std::get_if<Indirection<parser::Module>>(&unit.u))
      seen.insert(std::get<0>(module->value().t).statement.v.ToString());
  for (const parser::ProgramUnit& unit : tree.program.v)
    if (const auto* submodule = std::get_if<Indirection<parser::Submodule>>(&unit.u)) {
      const auto& parent = std::get<0>(std::get<0>(submodule->value().t).statement.t);
      const parser::Name& ancestor = std::get<0>(parent.t);
      check(ancestor.ToString(), ancestor.source, modules, seen, tree);
    }
  auto check_uses = [&](parser::SpecificationPart& part) {
    for (auto& use : std::get<std::list<parser::Statement<Indirection<parser::UseStmt>>>>(part.t)) {
      const parser::Name& name = use.statement.value().moduleName;
      check(name.ToString(), name.source, modules, seen, tree);
    }
  };
  visit(tree.program, {.declarations = check_uses});
}

}  // namespace ferry::flang
