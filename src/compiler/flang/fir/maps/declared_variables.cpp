#include "compiler/flang/fir/maps/declared_variables.h"

#include <flang/Optimizer/Support/InternalNames.h>

#include "compiler/flang/declared_marks.h"
#include "compiler/flang/fir/maps/list_items.h"
#include "support/files.h"

namespace ferry::flang {
namespace {

constexpr llvm::StringLiteral kDeclaredElsewhere = "ferry.declared_elsewhere";

// The variable itself, or its common block; null for a local one.
fir::GlobalOp storageOf(hlfir::DeclareOp variable, Unit& unit) {
  Value address = variable.getStorage() ? variable.getStorage() : variable.getMemref();
  auto symbol = address.getDefiningOp<fir::AddrOfOp>();
  return symbol ? unit.symbols.lookup<fir::GlobalOp>(symbol.getSymbol().getRootReference())
                : nullptr;
}

std::string textOfModule(const std::string& name, std::span<const std::filesystem::path> folders) {
  std::error_code unreadable;
  for (const std::filesystem::path& folder : folders)
    if (exists(folder / (name + ".mod"), unreadable)) return readFile(folder / (name + ".mod"));
  return "";
}

std::set<std::string> marksIn(std::string_view text) {
  constexpr std::string_view kStart = "::omp$";
  std::set<std::string> marks;
  for (size_t at = text.find(kStart); at != text.npos; at = text.find(kStart, at + 1))
    marks.emplace(text.substr(at + 2, text.find('\n', at) - at - 2));
  return marks;
}

// Flang would pass such a scalar by value, and the region would miss the device's copy.
void mapDeclaredScalars(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module))
    for (omp::MapInfoOp map : mapsOf(target))
      if (isByValue(map) && hasFlag(map, MapFlags::implicit) && variableOf(map) &&
          isDeclaredForDevices(variableOf(map), unit)) {
        map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
        map.setMapType(map.getMapType() | MapFlags::to | MapFlags::from);
      }
}

}  // namespace

void findDeclaredVariables(Unit& unit, std::span<const std::filesystem::path> module_folders) {
  std::map<std::string, std::set<std::string>> marks;  // by module
  for (hlfir::DeclareOp variable : nested<hlfir::DeclareOp>(unit.module)) {
    fir::GlobalOp global = storageOf(variable, unit);
    if (!global || isDeclaredForDevices(variable, unit)) continue;
    auto name = fir::NameUniquer::deconstruct(variable.getUniqName()).second;
    if (name.modules.size() != 1 || !name.procs.empty()) continue;
    auto [known, is_new] = marks.try_emplace(name.modules.front());
    if (is_new) known->second = marksIn(textOfModule(known->first, module_folders));
    auto tell_flang = [&](omp::DeclareTargetCaptureClause clause) {
      cast<omp::DeclareTargetInterface>(*global).setDeclareTarget(omp::DeclareTargetDeviceType::any,
                                                                  clause, /*automap=*/false);
    };
    if (known->second.contains(std::string(kLinkMark) + name.name))
      tell_flang(omp::DeclareTargetCaptureClause::link);
    if (!known->second.contains(std::string(kEnterMark) + name.name)) continue;
    // An ordinary map finds the device's copy of data, but gives a kernel a descriptor of its own.
    if (isDescriptor(global.getType()))
      tell_flang(omp::DeclareTargetCaptureClause::enter);
    else
      global->setAttr(kDeclaredElsewhere, mlir::UnitAttr::get(global.getContext()));
  }
  mapDeclaredScalars(unit);
}

bool isDeclaredForDevices(hlfir::DeclareOp variable, Unit& unit) {
  fir::GlobalOp global = storageOf(variable, unit);
  return global && (global->hasAttr(kDeclaredElsewhere) ||
                    cast<omp::DeclareTargetInterface>(*global).isDeclareTarget());
}

}  // namespace ferry::flang
