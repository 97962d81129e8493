// Flang cannot reduce an array whose size is not a constant on a GPU, where a copy for each thread
// would not fit in the heap anyway. This drops the copies. The updates of a sum or a real product
// become calls of device/openmp/arrays/fortran_arrays.cpp, and any others are made atomic. It
// fails, at the line, on a use of such an array that is not an update.
#include "compiler/flang/fir/arrays/elements.h"
#include "compiler/flang/fir/arrays/sizes.h"
#include "compiler/flang/fir/arrays/updates.h"
#include "compiler/flang/fir/passes.h"
#include "compiler/passes/fortran/array_sums.h"

namespace ferry::flang {
namespace {

// Each section of a `sections` has an argument of its own for the copy.
Value onlyCopyOf(const Reduction& reduction) {
  for (omp::SectionOp section : bodyOf(reduction.construct).getOps<omp::SectionOp>())
    bodyOf(section).getArgument(reduction.copy.getArgNumber()).replaceAllUsesWith(reduction.copy);
  return reduction.copy;
}

// The constructs inside update the outermost one's copy directly.
void dropInnerReductions(Value copy) {
  for (mlir::OpOperand* use : otherUsesOf(copy))
    for (const Reduction& inner : reductionsOf(use->getOwner()))
      if (inner.original() == use->get()) {
        inner.drop();
        return dropInnerReductions(copy);
      }
}

// The operations before which all of a construct's threads start it, and end it.
std::pair<Operation*, Operation*> boundsOf(Operation* construct) {
  if (isa<omp::ParallelOp>(construct))
    return {&bodyOf(construct).front(), nested<omp::TerminatorOp>(construct).back()};
  while (isa<omp::DistributeOp>(construct->getParentOp())) construct = construct->getParentOp();
  return {construct, construct->getNextNode()};
}

class Table {
 public:
  // Null `host_count` for all but a real array of teams.
  Table(Unit& unit, const Reduction& reduction, bool multiplies, Value host_count)
      : unit_(unit),
        parts_(reduction.original()),
        multiplies_(multiplies),
        kind_(parts_.areReal() ? "real" : "integer") {
    if (multiplies) kind_ = "product";
    std::string prefix(isa<omp::TeamsOp>(reduction.construct) ? passes::kTeamsArray
                                                              : passes::kRegionArray);
    auto [start, end] = boundsOf(reduction.construct);
    Builder builder(start);
    part_bytes_ = builder.integer(parts_.bytes, 32);
    Span span = spanOf(builder, reduction.original());
    Values arguments = {part_bytes_, span.first, span.offset, span.bytes};
    if (host_count) arguments.push_back(builder.load(host_count));
    state_ = builder.call(unit, prefix + "begin_" + kind_, arguments, builder.bytePointer())
                 .getResult(0);
    Builder(end).call(unit, prefix + "end_" + kind_, {state_, part_bytes_});
  }

  void add(ArrayUpdate& update) const {
    Value value = update.contribution(multiplies_), address = update.assign.getLhs();
    Builder builder(update.assign);
    if (value.getType() == parts_.type) {
      addPart(builder, address, value);
    } else {
      Value pair =
          builder.convert(address, builder.getRefType(fir::SequenceType::get({2}, parts_.type)));
      for (int part : {0, 1})
        addPart(
            builder, addressOfElement(builder, pair, {builder.index(part + 1)}),
            builder.make<fir::ExtractValueOp>(parts_.type, value, builder.getIndexArrayAttr(part)));
    }
    update.assign.erase();
  }

 private:
  void addPart(Builder& builder, Value address, Value value) const {
    Type wide = parts_.areReal() ? Type(builder.getF64Type()) : builder.getI64Type();
    builder.call(unit_, passes::kArrayAdd.str() + kind_,
                 {state_, part_bytes_, builder.convert(address, builder.bytePointer()),
                  builder.convert(value, wide)});
  }

  Unit& unit_;
  Parts parts_;
  bool multiplies_;
  std::string kind_;
  Value part_bytes_, state_;
};

void lower(const Reduction& reduction, Unit& unit) {
  dropInnerReductions(onlyCopyOf(reduction));
  std::vector<ArrayUpdate> updates = updatesOf(reduction.copy);
  Parts parts(reduction.original());
  bool of_teams = isa<omp::TeamsOp>(reduction.construct);
  bool one_thread = isa<omp::SimdOp>(reduction.construct);
  Value host_count = of_teams ? hostCountOf(reduction) : Value();
  // Integers add exactly, so they need no more than atomics; but teams are faster with a table.
  bool wants_table = parts.areReal() ? (of_teams ? bool(host_count) : !one_thread) : of_teams;
  bool adds = std::ranges::all_of(updates, &ArrayUpdate::onlyAdds);
  if (wants_table && parts.bytes != 0 &&
      (adds || std::ranges::all_of(updates, &ArrayUpdate::onlyMultiplies))) {
    Table table(unit, reduction, /*multiplies=*/!adds, host_count);
    for (ArrayUpdate& update : updates) table.add(update);
  } else {
    if (parts.areReal() && !one_thread && !reduction.isMinOrMax())
      warn(unit, reduction.construct,
           "on a GPU the last bits of this reduction may differ between runs, since it is neither "
           "a sum nor a real product, and the array's size is not a constant; give the array a "
           "constant size to fix the order");
    for (ArrayUpdate& update : updates) update.makeAtomic();
  }
  reduction.drop();
}

}  // namespace

void lowerArrayReductions(Unit& unit) {
  for (Operation* construct : nested<omp::BlockArgOpenMPOpInterface>(unit.module))
    for (const Reduction& reduction : reductionsOf(construct))
      if (hasUnknownSize(reduction.original())) lower(reduction, unit);
}

}  // namespace ferry::flang
