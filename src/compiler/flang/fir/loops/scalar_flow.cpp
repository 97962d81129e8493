#include "compiler/flang/fir/loops/scalar_flow.h"

#include "compiler/flang/fir/loops/nests.h"

namespace ferry::flang {
namespace {

bool hasAttribute(hlfir::DeclareOp variable, fir::FortranVariableFlagsEnum flags) {
  return variable.getFortranAttrs() && fir::bitEnumContainsAny(*variable.getFortranAttrs(), flags);
}

class AccessFinder {
 public:
  explicit AccessFinder(Unit& unit, int depth = 0) : unit_(unit), depth_(depth) {}

  std::vector<Access> find(hlfir::DeclareOp variable) {
    for (Value address : variable->getResults()) follow(address, /*is_whole=*/true);
    return std::move(found_);
  }

 private:
  void follow(Value address, bool is_whole) {
    for (mlir::OpOperand& use : address.getUses()) {
      Operation* user = use.getOwner();
      if (isa<hlfir::DesignateOp, hlfir::DeclareOp, fir::EmboxOp, fir::EmboxCharOp>(user) ||
          (isa<fir::ConvertOp>(user) && !isNumeric(user->getResult(0).getType()))) {
        for (Value derived : user->getResults())
          follow(derived, is_whole && !isa<hlfir::DesignateOp>(user));
      } else if (std::optional<Access::Kind> kind = kindOf(use)) {
        found_.push_back(
            {user, address, *kind == Access::Write && !is_whole ? Access::WritePart : *kind});
      }
    }
  }

  std::optional<Access::Kind> kindOf(mlir::OpOperand& use) {
    Operation* user = use.getOwner();
    if (auto assign = dyn_cast<hlfir::AssignOp>(user))
      return &use == &assign.getLhsMutable() ? Access::Write : Access::Read;
    if (auto store = dyn_cast<fir::StoreOp>(user))
      return &use == &store.getMemrefMutable() ? Access::Write : Access::Other;
    if (auto call = dyn_cast<fir::CallOp>(user)) return kindOfArgument(call, use);
    if (isa<fir::LoadOp, hlfir::AsExprOp, hlfir::ConcatOp, hlfir::CmpCharOp, hlfir::SetLengthOp,
            hlfir::CharTrimOp, hlfir::IndexOp>(user))
      return Access::Read;
    for (const Private& variable : privatesOf(user))
      if (variable.original() == use.get())
        return variable.isFirstprivate(unit_) ? std::optional(Access::Read) : std::nullopt;
    return Access::Other;
  }

  Access::Kind kindOfArgument(fir::CallOp call, mlir::OpOperand& use) {
    constexpr int kDeepestCall = 4;
    mlir::func::FuncOp callee = definitionOf(call, unit_);
    hlfir::DeclareOp dummy = callee && use.getOperandNumber() < callee.getNumArguments()
                                 ? declarationOn(callee.getArgument(use.getOperandNumber()))
                                 : nullptr;
    if (calleeName(call).starts_with("_FortranAioOutput")) return Access::Read;
    if (!dummy) return callee || callsUnknownCode(call, unit_) ? Access::Unknown : Access::Update;
    if (attributesOf(dummy).isIntentIn()) return Access::Read;
    if (hasAttribute(dummy, fir::FortranVariableFlagsEnum::intent_out)) return Access::Write;
    if (depth_ == kDeepestCall) return Access::Unknown;
    std::vector<Access> inside = AccessFinder(unit_, depth_ + 1).find(dummy);
    if (llvm::none_of(inside, [](const Access& access) { return access.mayWrite(); }))
      return Access::Read;
    for (Access::Kind worst : {Access::Other, Access::Unknown})
      if (llvm::any_of(inside, [&](const Access& access) { return access.kind == worst; }))
        return Access::Unknown;
    return Access::Update;
  }

  Unit& unit_;
  int depth_;
  std::vector<Access> found_;
};

bool runsOnce(Operation* construct) {
  return isa<fir::IfOp, omp::TargetOp, omp::TargetDataOp, omp::TeamsOp, omp::ParallelOp,
             omp::LoopWrapperInterface>(construct);
}

}  // namespace

std::vector<Access> accessesOf(hlfir::DeclareOp variable, Unit& unit) {
  return AccessFinder(unit).find(variable);
}

bool hasOtherNames(hlfir::DeclareOp variable, Unit& unit) {
  omp::MapInfoOp map = mapOf(variable.getMemref());
  if (map && isByValue(map)) return false;
  hlfir::DeclareOp outside = map ? declarationOf(map.getVarPtr()) : variable;
  return !outside || globalOf(outside, unit) ||
         hasAttribute(outside, fir::FortranVariableFlagsEnum::internal_assoc |
                                   fir::FortranVariableFlagsEnum::host_assoc);
}

ScalarFlow::ScalarFlow(hlfir::DeclareOp variable, Unit& unit)
    : variable_(variable), accesses_(accessesOf(variable, unit)) {
  llvm::DenseSet<Operation*> seen;
  for (const Access& access : accesses_) {
    Effect& effect = direct_[access.op];
    if (access.kind != Access::Write && access.kind != Access::WritePart) effect = Effect::Reads;
    if (access.kind == Access::Write && effect == Effect::None) effect = Effect::Sets;
    for (Operation* op = access.op; op->getBlock() && seen.insert(op).second;
         op = op->getParentOp())
      relevant_[op->getBlock()].push_back(op);
  }
  for (auto& [block, ops] : relevant_)
    llvm::sort(ops, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
}

std::vector<Access> ScalarFlow::accessesIn(mlir::Region& region) const {
  std::vector<Access> inside = accesses_;
  std::erase_if(inside, [&](const Access& access) {
    return !region.isAncestor(access.op->getParentRegion());
  });
  return inside;
}

ScalarFlow::Effect ScalarFlow::effectOf(Operation* op) const {
  if (Effect effect = direct_.lookup(op); effect != Effect::None) return effect;
  bool all_set = isa<fir::IfOp>(op);
  for (mlir::Region& region : op->getRegions()) {
    Effect effect = effectOf(region);
    if (effect == Effect::Reads) return effect;
    all_set &= effect == Effect::Sets;
  }
  return all_set ? Effect::Sets : Effect::None;
}

ScalarFlow::Effect ScalarFlow::effectOf(mlir::Region& region) const {
  return region.empty() ? Effect::None : effectFrom(region.front(), nullptr);
}

ScalarFlow::Effect ScalarFlow::effectIn(mlir::Block& block, Operation* after) const {
  auto found = relevant_.find(&block);
  if (found == relevant_.end()) return Effect::None;
  for (Operation* op : found->second)
    if (!after || after->isBeforeInBlock(op))
      if (Effect effect = effectOf(op); effect != Effect::None) return effect;
  return Effect::None;
}

ScalarFlow::Effect ScalarFlow::effectFrom(mlir::Block& block, Operation* after) const {
  Effect result = Effect::Sets;
  llvm::DenseSet<mlir::Block*> seen;
  std::vector<mlir::Block*> work = {&block};
  while (!work.empty()) {
    mlir::Block* next = work.back();
    work.pop_back();
    Effect effect = effectIn(*next, std::exchange(after, nullptr));
    if (effect == Effect::Reads) return effect;
    if (effect == Effect::Sets || isa<fir::UnreachableOp>(next->back())) continue;
    if (next->hasNoSuccessors()) result = Effect::None;
    for (mlir::Block* successor : next->getSuccessors())
      if (seen.insert(successor).second) work.push_back(successor);
  }
  return result;
}

Operation* ScalarFlow::lifetime() const {
  using Flags = fir::FortranVariableFlagsEnum;
  if (hasAttribute(variable_, Flags::target | Flags::internal_assoc)) return nullptr;
  Value storage = hlfir::DeclareOp(variable_).getMemref();
  if (isResultOf<fir::AllocaOp>(storage)) return variable_->getParentOp();
  if (!isa<mlir::BlockArgument>(storage)) return nullptr;
  Operation* construct = storage.getParentBlock()->getParentOp();
  if (omp::MapInfoOp map = mapOf(storage)) return isByValue(map) ? construct : nullptr;
  auto is_it = [&](const Private& variable) { return variable.copy == storage; };
  return llvm::any_of(privatesOf(construct), is_it) ? construct : nullptr;
}

bool ScalarFlow::isReadAfter(Operation* op) const {
  Operation* end = lifetime();
  if (!end) return true;
  for (; op != end; op = op->getParentOp()) {
    Effect effect = effectFrom(*op->getBlock(), op);
    if (effect != Effect::None) return effect == Effect::Reads;
    Operation* parent = op->getParentOp();
    if (!isa<mlir::func::FuncOp>(parent) && !runsOnce(parent) && effectOf(parent) == Effect::Reads)
      return true;
  }
  return false;
}

}  // namespace ferry::flang
