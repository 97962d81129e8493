// A procedure that device code calls is compiled for the device with no directive, if it is in the
// same file. Flang sees only the calls by name. This adds the ones through a type: bound
// procedures, final procedures and the defined assignments of components.
#include <flang/Optimizer/Support/InternalNames.h>

#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

class Reach {
 public:
  explicit Reach(Unit& unit) : unit_(unit), bindings_(nested<fir::DTEntryOp>(unit.module)) {}

  void addCode(Operation* code) { code_.insert(code); }

  void follow() {
    for (size_t i = 0; i < code_.size(); i++)
      for (Operation* op : nested(code_[i])) visit(op);
  }

 private:
  void visit(Operation* op) {
    for (const Private& variable : privatesOf(op)) addCode(variable.recipe(unit_));
    if (auto assign = dyn_cast<hlfir::AssignOp>(op)) addType(assign.getLhs().getType());
    if (auto dispatch = dyn_cast<fir::DispatchOp>(op))
      for (fir::DTEntryOp binding : bindings_)
        if (binding.getMethod() == dispatch.getMethod()) addProcedure(binding.getProc());
    auto call = dyn_cast<fir::CallOp>(op);
    if (!call || !call.getCallee()) return;
    addProcedure(*call.getCallee());
    llvm::StringRef name = call.getCallee()->getRootReference();
    if (name.starts_with("_FortranA") &&
        (name.ends_with("Destroy") || name.ends_with("Deallocate") || name.ends_with("Finalize")))
      if (auto conversion = call.getArgs().front().getDefiningOp<fir::ConvertOp>())
        addType(conversion.getValue().getType());
  }

  void addType(Type type) {
    auto record = dyn_cast<fir::RecordType>(elementType(type));
    if (!record || !types_.insert(record).second) return;
    for (auto& [name, field] : record.getTypeList())
      if (!fir::isPointerType(field)) addType(field);
    // The table of these procedures is named like the type's description.
    std::string table = fir::NameUniquer::getTypeDescriptorName(record.getName());
    if (size_t mark = table.find(".dt."); mark != std::string::npos) table.replace(mark, 4, ".s.");
    if (Operation* global = unit_.symbols.lookup(table))
      for (fir::AddrOfOp address : nested<fir::AddrOfOp>(global)) addProcedure(address.getSymbol());
  }

  void addProcedure(mlir::SymbolRefAttr name) {
    auto function = unit_.symbols.lookup<mlir::func::FuncOp>(name.getRootReference());
    if (!function || function.isExternal() || !code_.insert(function)) return;
    if (auto declared = cast<omp::DeclareTargetInterface>(*function); !declared.isDeclareTarget())
      declared.setDeclareTarget(omp::DeclareTargetDeviceType::any,
                                omp::DeclareTargetCaptureClause::to, /*automap=*/false);
  }

  Unit& unit_;
  std::vector<fir::DTEntryOp> bindings_;
  llvm::SetVector<Operation*> code_;
  llvm::DenseSet<Type> types_;
};

}  // namespace

void markImpliedProcedures(Unit& unit) {
  Reach reach(unit);
  for (auto function : unit.module.getOps<mlir::func::FuncOp>()) {
    if (runsOnDevice(function)) reach.addCode(function);
    for (omp::TargetOp target : nested<omp::TargetOp>(function)) {
      reach.addCode(target);
      for (const Private& variable : privatesOf(target)) reach.addCode(variable.recipe(unit));
    }
  }
  reach.follow();
}

}  // namespace ferry::flang
