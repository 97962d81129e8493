// Compiles each `target teams workdistribute` to ordinary target regions, the same ones on both
// sides. Flang's own lowering crashes on allocatable and assumed-shape arrays, reads the host's
// descriptors on the device, and drops statements at -O0.
//
// Only the end of a kernel makes all teams wait for each other, so each statement gets kernels of
// its own, inside a `target data` that keeps the construct's variables on the device:
//
//   !$omp target teams workdistribute          !$omp target data map(x, y) map(to: s)
//   s = sum(x)                           -->     target:                              s = 0
//   y = y / s                                    target teams ... reduction(+: s):    s += x(i)
//   !$omp end target teams workdistribute        target teams distribute parallel do: y(i) /= s
#include "compiler/flang/fir/arrays/elements.h"
#include "compiler/flang/fir/maps/list_items.h"
#include "compiler/flang/fir/passes.h"
#include "compiler/flang/fir/workdistribute/kernel.h"

namespace ferry::flang {
namespace workdistribute {
namespace {

class Construct {
 public:
  Construct(omp::WorkdistributeOp construct, Unit& unit)
      : construct_(construct), target_(construct->getParentOfType<omp::TargetOp>()), unit_(unit) {}

  void lower();

 private:
  std::vector<hlfir::DeclareOp> assignedPrivates();
  std::string obstacle(bool several_kernels);
  void shareBetweenKernels(hlfir::DeclareOp variable);
  Values mapsBetweenKernels();
  Operation* keepMapped(const Values& maps, Operation* before);
  void emit(const Statement& statement, size_t index, Method method, Operation* before);
  void emitThroughBuffer(const Statement& statement, size_t index, Operation* before);
  Kernel copyFor(const Statement& statement, size_t index, Operation* before);
  void warnOfOneThread(Operation* where, const char* what, const std::string& obstacle) const;

  omp::WorkdistributeOp construct_;
  omp::TargetOp target_;
  Unit& unit_;
};

// The variables that each launch would start afresh.
std::vector<hlfir::DeclareOp> Construct::assignedPrivates() {
  std::vector<hlfir::DeclareOp> variables = nested<hlfir::DeclareOp>(target_);
  std::erase_if(variables, [&](hlfir::DeclareOp variable) {
    omp::MapInfoOp map = mapOf(variable.getMemref());
    return (map && !isByValue(map)) || isResultOf<fir::AddrOfOp>(variable.getMemref()) ||
           !isAssigned(variable, construct_);
  });
  return variables;
}

std::string Construct::obstacle(bool several_kernels) {
  bool shares = llvm::all_of(assignedPrivates(), [](hlfir::DeclareOp variable) {
    return targetOperandOf(variable.getMemref()) &&
           isNumeric(fir::unwrapRefType(variable.getBase().getType()));
  });
  if (!shares) return "it assigns to a private array";
  mlir::Block* teams = construct_->getBlock();
  if (teams->getOperations().size() > 2 || teams->getNumArguments() != 0)
    return "its teams have private variables or other statements";
  if ((target_.getNowait() || !target_.getDependVars().empty()) && several_kernels)
    return "'nowait' and 'depend' allow only one elemental statement";
  return "";
}

// A firstprivate scalar becomes a mapped copy of itself.
void Construct::shareBetweenKernels(hlfir::DeclareOp variable) {
  Builder builder(target_);
  Value copy = builder.local(fir::unwrapRefType(variable.getBase().getType()));
  if (unit_.onHost()) builder.store(builder.load(onHost(builder, variable.getMemref())), copy);
  variable.getMemrefMutable().assign(
      addMap(target_, makeMap(builder, copy, MapFlags::to, nameOf(variable))));
}

// These alone may have `always`, or the kernels would undo each other's work.
Values Construct::mapsBetweenKernels() {
  Builder builder(target_);
  Values maps;
  for (omp::MapInfoOp map : mapsOf(target_)) {
    if (isByValue(map) || useOf(map) != Use::Data) continue;
    maps.push_back(builder.clone(*map)->getResult(0));
    map.setMapType(map.getMapType() & ~MapFlags::always);
  }
  return maps;
}

// Returns the operation before which the kernels go. A device's IR has no data constructs.
Operation* Construct::keepMapped(const Values& maps, Operation* before) {
  if (!unit_.onHost() || maps.empty()) return before;
  Builder builder(before);
  auto data = builder.make<omp::TargetDataOp>(target_.getDevice(), target_.getIfExpr(), maps,
                                              Values(), Values());
  builder.createBlock(&data.getRegion());
  return builder.make<omp::TerminatorOp>();
}

Kernel Construct::copyFor(const Statement& statement, size_t index, Operation* before) {
  auto copy = cast<omp::TargetOp>(Builder(before).clone(*target_));
  copy->setLoc((statement.assign ? statement.assign : statement.ops.back())->getLoc());
  return {copy, index, unit_};
}

// The buffer is mapped from host memory that is never touched.
void Construct::emitThroughBuffer(const Statement& statement, size_t index, Operation* before) {
  Builder builder(before);
  Type array = builder.getVarLenSeqTy(elementType(statement.lhs().getType()));
  Value size = builder.index(1);
  if (unit_.onHost())
    for (Value extent : extentsOf(builder, onHost(builder, statement.lhs())))
      size = multiply(builder, size, extent);
  Value storage = builder.make<fir::AllocMemOp>(array, Values(), size);
  omp::MapInfoOp buffer = makeMap(builder, builder.convert(storage, builder.getRefType(array)),
                                  MapFlags::storage, "temporary", {makeBounds(builder, size)});
  Operation* inside = keepMapped({buffer}, before);
  copyFor(statement, index, inside).fillBuffer(buffer);
  copyFor(statement, index, inside).drainBuffer(buffer);
  builder.make<fir::FreeMemOp>(storage);
}

void Construct::emit(const Statement& statement, size_t index, Method method, Operation* before) {
  switch (method) {
    case Method::Elementwise: return copyFor(statement, index, before).assignElements();
    case Method::ThroughBuffer: return emitThroughBuffer(statement, index, before);
    case Method::Sum:
      copyFor(statement, index, before).clearSum();
      return copyFor(statement, index, before).addToSum();
    case Method::OneThread: return copyFor(statement, index, before).runOnOneThread();
  }
}

void Construct::warnOfOneThread(Operation* where, const char* what,
                                const std::string& obstacle) const {
  if (!obstacle.empty())
    warn(unit_, where, fmt::format("this {} runs on one thread of the device: {}", what, obstacle));
}

void Construct::lower() {
  std::vector<Statement> statements = statementsOf(construct_);
  std::vector<Plan> plans;
  plans.reserve(statements.size());
  for (const Statement& statement : statements) plans.push_back(planFor(statement, construct_));
  if (plans.empty()) return runOnOneThread(construct_);

  bool several_kernels = plans.size() > 1 || plans[0].method == Method::ThroughBuffer ||
                         plans[0].method == Method::Sum;
  if (std::string reason = obstacle(several_kernels); !reason.empty()) {
    warnOfOneThread(construct_, "'workdistribute'", reason);
    return runOnOneThread(construct_);
  }
  Operation* before = target_;
  if (several_kernels) {
    for (hlfir::DeclareOp variable : assignedPrivates()) shareBetweenKernels(variable);
    before = keepMapped(mapsBetweenKernels(), target_);
  }
  for (size_t i = 0; i < statements.size(); i++) {
    warnOfOneThread(statements[i].ops.back(), "statement", plans[i].obstacle);
    emit(statements[i], i, plans[i].method, before);
  }
  target_.erase();
}

}  // namespace
}  // namespace workdistribute

void lowerWorkdistribute(Unit& unit) {
  for (omp::WorkdistributeOp construct : nested<omp::WorkdistributeOp>(unit.module))
    if (auto teams = dyn_cast<omp::TeamsOp>(construct->getParentOp()))
      if (isa<omp::TargetOp>(teams->getParentOp()))
        workdistribute::Construct(construct, unit).lower();
}

}  // namespace ferry::flang
