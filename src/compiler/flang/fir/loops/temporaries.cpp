// Gives the iterations of a parallel loop their own copies of its scalar temporaries.
//
//   do i = 1, n                     do i = 1, n
//     t = x(i)             -->        block; real :: t
//     y(i) = t * t                      t = x(i); y(i) = t * t
//
// In `do concurrent` the language asks for that. In an OpenMP loop it is a race, but one that many
// programs have and that the same loop in C has not. A copy that may be read before it is set
// starts from the original, and one whose value may be read after the loop passes each write on. So
// only a program that uses the variable to talk between threads could tell, and such a loop is left
// alone.
#include "abi/variable_names.h"
#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/loops/scalar_flow.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

using Accesses = std::vector<Access>;

bool isPlainScalar(Type type) {
  if (auto string = dyn_cast<fir::CharacterType>(type)) return string.hasConstantLen();
  auto record = dyn_cast<fir::RecordType>(type);
  if (!record) return isNumeric(type);
  return llvm::all_of(llvm::make_second_range(record.getTypeList()), isPlainScalar);
}

bool mayBeCopied(hlfir::DeclareOp variable) {
  using Flags = fir::FortranVariableFlagsEnum;
  constexpr Flags kExcluded = Flags::target | Flags::pointer | Flags::optional |
                              Flags::fortran_volatile | Flags::asynchronous | Flags::cray_pointee;
  auto reference = dyn_cast<fir::ReferenceType>(variable.getBase().getType());
  return reference && isPlainScalar(reference.getEleTy()) &&
         !isResultOf<hlfir::DesignateOp, hlfir::DeclareOp>(variable.getMemref()) &&
         !isa<fir::PointerType>(variable.getMemref().getType()) &&  // an `equivalence`
         !fir::bitEnumContainsAny(variable.getFortranAttrs().value_or(Flags::None), kExcluded);
}

// Those that the loop names, and that are declared outside `scope`.
llvm::SetVector<hlfir::DeclareOp> scalarsOf(Operation* loop, Operation* scope) {
  llvm::SetVector<hlfir::DeclareOp> scalars;
  for (Operation* op : nested(loop))
    for (Value operand : op->getOperands())
      if (auto variable = operand.getDefiningOp<hlfir::DeclareOp>();
          variable && !scope->isAncestor(variable) && mayBeCopied(variable))
        scalars.insert(variable);
  return scalars;
}

bool has(const Accesses& accesses, Access::Kind kind) {
  return llvm::any_of(accesses, [&](const Access& access) { return access.kind == kind; });
}

bool mayWrite(const Accesses& accesses) {
  return llvm::any_of(accesses, [](const Access& access) { return access.mayWrite(); });
}

// In the order of the source.
bool startsWithRead(Operation* loop, const Accesses& accesses) {
  llvm::DenseMap<Operation*, bool> reads;
  for (const Access& access : accesses) reads[access.op] |= !access.mayWrite();
  for (Operation* op : nested(loop))
    if (reads.contains(op)) return reads[op];
  return false;
}

bool callsUsersCode(Operation* loop, Unit& unit) {
  return llvm::any_of(nested(loop), [&](Operation* op) {
    auto call = dyn_cast<fir::CallOp>(op);
    return callsUnknownCode(op, unit) ||
           (call && (call.getProcedureAttrs() || definitionOf(call, unit)));
  });
}

// What the checker makes of an access to the original. It skips one that has no line.
enum class Checked { No, Yes, ByName };

Value addressOf(hlfir::DeclareOp variable, Checked checked, Builder& builder, Unit& unit) {
  if (checked == Checked::No) builder.loc = builder.getUnknownLoc();
  if (checked != Checked::ByName || unit.onHost()) return variable.getBase();
  fir::CallOp named = builder.call(unit, std::string(abi::kNamedAddress) + nameOf(variable),
                                   {builder.convert(variable.getBase(), builder.bytePointer())},
                                   builder.bytePointer());
  return builder.convert(named.getResult(0), variable.getBase().getType());
}

// The part of the original that `address` is of the copy.
Value sameIn(Value original, Value address, hlfir::DeclareOp copy, Builder& builder) {
  auto step = cast<mlir::OpResult>(address);
  if (step.getOwner() == copy) return original;
  Value outer = sameIn(original, step.getOwner()->getOperand(0), copy, builder);
  Operation* same = builder.clone(*step.getOwner());
  same->setOperand(0, outer);
  return same->getResult(step.getResultNumber());
}

Value bitsOf(Builder& builder, Value address) {
  Type type = valueType(address.getType());
  unsigned bits = 0;
  if (auto logical = dyn_cast<fir::LogicalType>(type))
    bits = builder.getKindMap().getLogicalBitsize(logical.getFKind());
  else if (auto complex = dyn_cast<mlir::ComplexType>(type))
    bits = 2 * complex.getElementType().getIntOrFloatBitWidth();
  else
    bits = type.getIntOrFloatBitWidth();
  Value value = builder.load(address), room = builder.local(builder.getIntegerType(bits));
  builder.store(builder.integer(0, bits), room);
  builder.store(value, builder.convert(room, address.getType()));
  return builder.load(room);
}

bool canPassOn(const Accesses& accesses, hlfir::DeclareOp variable) {
  return isNumeric(valueType(variable.getBase().getType())) ||
         (!has(accesses, Access::Update) && !has(accesses, Access::Unknown));
}

void passWritesOn(hlfir::DeclareOp copy, hlfir::DeclareOp original, Checked checked, Unit& unit) {
  for (const Access& access : accessesOf(copy, unit)) {
    if (!access.mayWrite()) continue;
    Builder before(access.op), after(access.op);
    after.setInsertionPointAfter(access.op);
    Value shared = addressOf(original, checked, after, unit);
    if (access.kind == Access::WritePart) {
      Value value = hlfir::loadTrivialScalar(after.loc, after, hlfir::Entity(access.address));
      after.make<hlfir::AssignOp>(value, sameIn(shared, access.address, copy, after));
      continue;
    }
    auto pass_on = [&] { after.store(after.load(copy.getBase()), shared); };
    if (access.kind == Access::Write) {
      pass_on();
      continue;
    }
    // A call that leaves the copy alone must not undo what another iteration wrote.
    Value old_bits = bitsOf(before, copy.getBase()), new_bits = bitsOf(after, copy.getBase());
    buildIf(after, after.make<arith::CmpIOp>(arith::CmpIPredicate::ne, old_bits, new_bits),
            pass_on);
  }
}

// The copy is made before `start`.
hlfir::DeclareOp useCopy(hlfir::DeclareOp variable, mlir::Region& body, Operation* start) {
  Builder builder(start);
  hlfir::DeclareOp copy = declareLike(builder, variable);
  redirect(variable, copy, usersIn(body, variable));
  return copy;
}

void initialise(hlfir::DeclareOp copy, hlfir::DeclareOp original, Checked checked, Unit& unit) {
  Builder builder(copy->getNextNode());
  Value shared = addressOf(original, checked, builder, unit);
  builder.store(builder.load(shared), copy.getBase());
}

void copyInConcurrent(fir::DoConcurrentLoopOp loop, hlfir::DeclareOp variable, Unit& unit) {
  mlir::Region& body = loop.getRegion();
  ScalarFlow flow(variable, unit);
  Accesses accesses = flow.accessesIn(body);
  if (!mayWrite(accesses) || has(accesses, Access::Other)) return;
  bool is_kept = flow.isReadAfter(loop), reads_first = flow.readsFirst(body);
  bool is_seen = hasOtherNames(variable, unit) && callsUsersCode(loop, unit);
  // After more than one iteration that sets it, its value is undefined.
  bool last_will_do = flow.alwaysSets(body) && !is_seen && body.hasOneBlock();
  if (is_kept && !last_will_do && !canPassOn(accesses, variable)) return;

  // The language allows a temporary, but not a sum with no `reduce`.
  Checked checked = startsWithRead(loop, accesses) ? Checked::Yes : Checked::No;
  hlfir::DeclareOp copy = useCopy(variable, body, &body.front().front());
  if (is_kept && last_will_do) {
    // The bounds themselves are for the host alone.
    Builder outside(loop->getParentOp());
    auto own = [&](Value bound) { return outside.make<fir::ConvertOp>(bound.getType(), bound); };
    std::vector<Counter> counters;
    for (auto [index, first, last, step] :
         llvm::zip(body.getArguments(), loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
      counters.push_back({index, first, own(last), own(step)});
    Builder builder(loop);
    builder.setInsertionPointToEnd(&body.front());
    buildIf(builder, isLastIteration(builder, counters),
            [&] { builder.store(builder.load(copy.getBase()), variable.getBase()); });
  } else if (is_kept) {
    passWritesOn(copy, variable, checked, unit);
  }
  if (reads_first) initialise(copy, variable, checked, unit);
}

// Whether its iterations may wait for each other, or run on more threads.
bool synchronises(Operation* op) {
  return isa<omp::CriticalOp, omp::OrderedOp, omp::OrderedRegionOp, omp::FlushOp, omp::BarrierOp,
             omp::ParallelOp, omp::TaskOp, omp::TaskloopOp, omp::AtomicReadOp,
             omp::AtomicCaptureOp>(op);
}

// Then it holds nothing when a loop starts, so it is no lock or counter.
bool isSetOnlyInLoops(hlfir::DeclareOp variable, Unit& unit) {
  for (const Access& access : accessesOf(variable, unit)) {
    auto map = dyn_cast<omp::MapInfoOp>(access.op);
    if (access.mayWrite() && !(map && isByValue(map)) &&
        !access.op->getParentOfType<omp::LoopNestOp>())
      return false;
  }
  Value storage = variable.getMemref();
  if (Value operand = targetOperandOf(storage)) {
    omp::MapInfoOp map = mapOf(storage);
    hlfir::DeclareOp outside = declarationOf(map ? map.getVarPtr() : operand);
    return outside && !hasOtherNames(outside, unit) && isSetOnlyInLoops(outside, unit);
  }
  return isResultOf<fir::AllocaOp>(storage);
}

// Flang stores the last value of a `simd` loop's index, which the program did not ask for.
bool isIndexWithin(omp::LoopNestOp outer, hlfir::DeclareOp variable) {
  auto sets_it = [&](Operation* user) {
    auto assign = dyn_cast<hlfir::AssignOp>(user);
    auto copy = assign ? assign.getLhs().getDefiningOp<hlfir::DeclareOp>() : nullptr;
    return copy && copy != variable && copy.getUniqName() == variable.getUniqName();
  };
  for (omp::LoopNestOp inner : nested<omp::LoopNestOp>(outer))
    for (Value counter : inner.getIVs())
      if (inner != outer && llvm::any_of(counter.getUsers(), sets_it)) return true;
  return false;
}

class OpenMpLoop {
 public:
  OpenMpLoop(omp::LoopNestOp nest, Unit& unit)
      : nest_(nest),
        unit_(unit),
        synchronises_(reaches(nest, unit, synchronises)),
        may_lock_(reaches(nest, unit, [&](Operation* op) {
          auto call = dyn_cast<fir::CallOp>(op);
          return callsUnknownCode(op, unit) && !(call && calleeName(call).starts_with("omp_get_"));
        })) {}

  void copy(hlfir::DeclareOp variable, bool is_checked) {
    mlir::Region& body = nest_.getRegion();
    ScalarFlow flow(variable, unit_);
    Accesses accesses = flow.accessesIn(body);
    if (!mayWrite(accesses) || has(accesses, Access::Other)) return;
    if (hasOtherNames(variable, unit_) && callsUsersCode(nest_, unit_)) return;
    bool is_kept = flow.isReadAfter(nest_), reads_first = flow.readsFirst(body);
    if (synchronises_ && (is_kept || reads_first)) return;
    if (is_kept && (startsWithRead(nest_, accesses) || !canPassOn(accesses, variable))) return;
    if (reads_first && (may_lock_ || has(accesses, Access::Unknown)) &&
        !isSetOnlyInLoops(variable, unit_))
      return;

    // The checker is to report the race, since other compilers may keep it.
    Checked checked = Checked::Yes;
    if (is_checked) checked = isIndexWithin(nest_, variable) ? Checked::No : Checked::ByName;
    // A thread that may read what its last iteration left keeps one copy for them all.
    hlfir::DeclareOp copy =
        useCopy(variable, body, reads_first ? outermostWrapper() : &body.front().front());
    if (is_kept || (checked == Checked::ByName && canPassOn(accesses, variable)))
      passWritesOn(copy, variable, checked, unit_);
    if (reads_first) initialise(copy, variable, checked, unit_);
  }

 private:
  Operation* outermostWrapper() const {
    return *llvm::find_if(constructsOf(nest_), llvm::IsaPred<omp::LoopWrapperInterface>);
  }

  omp::LoopNestOp nest_;
  Unit& unit_;
  bool synchronises_, may_lock_;
};

bool mayRunOnDevice(Operation* op) {
  auto function = op->getParentOfType<omp::DeclareTargetInterface>();
  return op->getParentOfType<omp::TargetOp>() || (function && function.isDeclareTarget());
}

}  // namespace

void copyConcurrentTemporaries(Unit& unit) {
  auto loops = nested<fir::DoConcurrentLoopOp>(unit.module);
  for (fir::DoConcurrentLoopOp loop : loops) {
    // One inside another runs in order.
    if (loop->getParentOfType<fir::DoConcurrentLoopOp>()) continue;
    for (hlfir::DeclareOp variable : scalarsOf(loop, loop->getParentOp()))
      copyInConcurrent(loop, variable, unit);
  }
}

void copyLoopTemporaries(Unit& unit, bool is_checked) {
  auto nests = nested<omp::LoopNestOp>(unit.module);
  for (omp::LoopNestOp nest : llvm::reverse(nests)) {
    Operation* team = teamOf(nest);
    if (!team || !mayRunOnDevice(nest) ||
        !(wrapperOf<omp::WsloopOp>(nest) || wrapperOf<omp::DistributeOp>(nest)))
      continue;
    OpenMpLoop loop(nest, unit);
    for (hlfir::DeclareOp variable : scalarsOf(nest, team)) loop.copy(variable, is_checked);
  }
}

}  // namespace ferry::flang
