#include "driver/fortran/repairs/array_reductions.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"
#include "driver/fortran/repairs/array_sizes.h"
#include "driver/fortran/repairs/array_updates.h"
#include "passes/fortran/array_sums.h"

namespace ferry::driver {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;
using fir::Values;

// The operand segment of each construct's reduction variables.
const std::map<std::string_view, size_t> kReductions = {{"omp.teams", fir::kTeamsReductions},
                                                        {"omp.parallel", 5},
                                                        {"omp.wsloop", 5},
                                                        {"omp.simd", 6},
                                                        {"omp.sections", 3}};

Values reducedBy(Op construct) {
  auto found = kReductions.find(construct.name());
  return found == kReductions.end() ? Values() : construct.segment(found->second);
}

// One array of a construct's reduction clause.
class Item {
 public:
  Item(Op construct, Value array) : construct(construct), array(array) {
    Values variables = reducedBy(construct), arguments = construct.body().arguments();
    index_ = std::ranges::find(variables, array) - variables.begin();
    position_ = arguments.size() - variables.size() + index_;
    copy = arguments[position_];
    for (Op section : construct.body().ops()) {
      if (!section.is("omp.section")) continue;
      section.body().arguments()[position_].replaceWith(copy);
      section.body().eraseArgument(position_);
    }
  }

  bool isMinOrMax() const { return reducesByMinOrMax(construct, index_); }

  void drop() const {
    copy.replaceWith(array);
    construct.body().eraseArgument(position_);
    Values variables = reducedBy(construct);
    variables.erase(variables.begin() + index_);
    construct.setSegment(kReductions.at(construct.name()), variables);
    construct.eraseListElement("reduction_syms", index_);
    construct.eraseListElement("reduction_byref", index_);
  }

  Op construct;
  Value array;
  Value copy;

 private:
  size_t index_, position_;
};

// The constructs inside update the outermost one's copy directly.
void dropInnerReductions(Value copy) {
  for (auto [user, operand] : otherUsesOf(copy)) {
    if (std::ranges::count(reducedBy(user), operand) == 0) continue;
    Item(user, operand).drop();
    return dropInnerReductions(copy);
  }
}

// The operations before which all of a construct's threads start it, and end it.
std::pair<Op, Op> boundsOf(Op construct) {
  if (construct.is("omp.parallel")) {
    std::vector<Op> ends = construct.nested("omp.terminator");
    return {construct.body().ops().front(), ends.back()};
  }
  while (construct.parent().is("omp.distribute")) construct = construct.parent();
  return {construct, construct.next()};
}

class Table {
 public:
  // Null `host_count` for all but a real array of teams.
  Table(const fir::Module& module, const Item& item, bool multiplies, Value host_count)
      : module_(module),
        parts_(item.array),
        multiplies_(multiplies),
        kind_(parts_.areReal() ? "real" : "integer") {
    if (multiplies) kind_ = "product";
    std::string prefix(
        (item.construct.is("omp.teams") ? passes::kTeamsArray : passes::kRegionArray));
    auto [start, end] = boundsOf(item.construct);
    Builder builder(start);
    part_bytes_ = builder.integer(parts_.bytes, "i32");
    Span span = spanOf(builder, item.array);
    Values arguments = {part_bytes_, span.first, span.offset, span.bytes};
    if (host_count) arguments.push_back(builder.load(host_count));
    state_ = builder.call(module, prefix + "begin_" + kind_, arguments, {"!fir.ref<i8>"}).result();
    Builder(end).call(module, prefix + "end_" + kind_, {state_, part_bytes_});
  }

  void add(const ArrayUpdate& update) const {
    Value value = update.contribution(multiplies_), address = update.assign.operand(1);
    Builder builder(update.assign);
    if (value.type() == parts_.type) {
      addPart(builder, address, value);
    } else {
      Value pair = builder.convert(address, fmt::format("!fir.ref<!fir.array<2x{}>>", parts_.type));
      for (int part : {0, 1})
        addPart(builder, fir::addressOfElement(builder, pair, {builder.index(part + 1)}),
                builder
                    .create("fir.extract_value", {value}, {parts_.type},
                            {{"coor", fmt::format("[{} : index]", part)}})
                    .result());
    }
    update.assign.erase();
  }

 private:
  void addPart(const Builder& builder, Value address, Value value) const {
    builder.call(module_, passes::kArrayAdd.str() + kind_,
                 {state_, part_bytes_, builder.convert(address, "!fir.ref<i8>"),
                  builder.convert(value, parts_.areReal() ? "f64" : "i64")});
  }

  const fir::Module& module_;
  Parts parts_;
  bool multiplies_;
  std::string kind_;
  Value part_bytes_, state_;
};

void repair(const fir::Module& module, const Item& item, bool warn) {
  dropInnerReductions(item.copy);
  std::vector<ArrayUpdate> updates = updatesOf(item.copy);
  Parts parts(item.array);
  bool of_teams = item.construct.is("omp.teams"), one_thread = item.construct.is("omp.simd");
  Value host_count = of_teams ? hostCountOf(item.construct, item.array) : Value();
  // Integers add exactly, so they need no more than atomics; but teams are faster with a table.
  bool wants_table = parts.areReal() ? (of_teams ? bool(host_count) : !one_thread) : of_teams;
  bool adds = std::ranges::all_of(updates, &ArrayUpdate::onlyAdds);
  if (wants_table && parts.bytes != 0 &&
      (adds || std::ranges::all_of(updates, &ArrayUpdate::onlyMultiplies))) {
    Table table(module, item, /*multiplies=*/!adds, host_count);
    for (const ArrayUpdate& update : updates) table.add(update);
  } else {
    if (warn && parts.areReal() && !one_thread && !item.isMinOrMax())
      printDiagnostic("warning", item.construct.location(),
                      "on a GPU the last bits of this reduction may differ between runs, since it "
                      "is neither a sum nor a real product, and the array's size is not a "
                      "constant; give the array a constant size to fix the order");
    for (const ArrayUpdate& update : updates) update.makeAtomic();
  }
  item.drop();
}

}  // namespace

void repairArrayReductions(const fir::Module& gpu, bool warn) {
  std::vector<Op> constructs = gpu.root().nested();
  std::erase_if(constructs, [](Op op) { return reducedBy(op).empty(); });
  for (Op construct : constructs)
    for (Value array : reducedBy(construct))
      if (hasUnknownSize(array)) repair(gpu, Item(construct, array), warn);
}

}  // namespace ferry::driver
