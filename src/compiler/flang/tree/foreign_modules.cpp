// Flang reads another compiler's module file as source, and reports its first byte. The system's
// HDF5, netCDF and the like come with gfortran's, so this says what the file is and what to do.
#include <fstream>

#include "compiler/flang/tree/rewrites.h"
#include "compiler/flang/tree/tree.h"

namespace ferry::flang {
namespace {

bool isCompressed(const std::filesystem::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  return bytes.get() == 0x1f && bytes.get() == 0x8b;
}

void check(const parser::Name& module, const Folders& folders, const Tree& tree) {
  for (const std::filesystem::path& folder : folders) {
    std::filesystem::path file = folder / (module.ToString() + ".mod");
    std::error_code unreadable;
    if (!exists(file, unreadable)) continue;
    if (!isCompressed(file)) return;
    failAt(tree.locate(module.source),
           "'{}' is gfortran's module file, which no other compiler can read; build the module "
           "'{}' with ferry-fc, and name its folder with -I before this one (see \"Libraries with "
           "modules\" in docs/fortran.md)",
           file.string(), module.ToString());
  }
}

}  // namespace

void refuseForeignModules(Tree& tree, const Folders& folders) {
  using Fortran::common::Indirection;
  std::set<parser::CharBlock> seen;
  for (const parser::ProgramUnit& unit : tree.program.v)
    if (const auto* module = std::get_if<Indirection<parser::Module>>(&unit.u))
      seen.insert(std::get<0>(module->value().t).statement.v.source);
  auto check_uses = [&](parser::SpecificationPart& part) {
    for (auto& use : std::get<std::list<parser::Statement<Indirection<parser::UseStmt>>>>(part.t))
      if (const parser::Name& name = use.statement.value().moduleName;
          seen.insert(name.source).second)
        check(name, folders, tree);
  };
  visit(tree.program, {.declarations = check_uses});
}

}  // namespace ferry::flang
