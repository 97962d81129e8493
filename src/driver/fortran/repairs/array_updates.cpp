#include "driver/fortran/repairs/array_updates.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/overlap.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;

// What touches the elements of an array.
struct Accesses {
  std::set<Op> loads;
  std::set<Op> assignments;
  std::vector<std::pair<Op, Value>> others;

  explicit Accesses(Value array) { follow(array); }

  void follow(Value address) {
    for (Op user : address.users()) {
      if (user.is("fir.load") && fir::isNumeric(user.result().type()))
        loads.insert(user);
      else if (user.is("hlfir.assign") && user.operand(1) == address)
        assignments.insert(user);
      else if (user.is("fir.store") && user.operand(0) == address)
        follow(user.operand(1));  // a descriptor, on its way to an inner construct
      else if (user.is("hlfir.declare") || user.is("hlfir.designate") || user.is("fir.load") ||
               user.is("fir.rebox") || user.is("fir.embox") || user.is("fir.box_addr"))
        std::ranges::for_each(user.results(), [&](Value result) { follow(result); });
      else if (!user.is("fir.box_dims") && !user.is("fir.store") && !user.is("omp.atomic.update"))
        others.emplace_back(user, address);
    }
  }
};

// Adds, in order, the operations by which `value` depends on the old element.
bool traceUpdate(Value value, const std::set<Op>& loads, std::vector<Op>& steps) {
  Op op = value.definition();
  if (!op) return false;
  if (std::ranges::find(steps, op) != steps.end()) return true;
  bool depends = loads.contains(op);
  if (!op.is("fir.load"))
    for (Value operand : op.operands()) depends |= traceUpdate(operand, loads, steps);
  if (depends) steps.push_back(op);
  return depends;
}

// Turns `if (x > a(i)) a(i) = x` into one assignment, of x or of what the element holds.
void assignAlways(Op assign, const std::set<Op>& loads) {
  Op branch = assign.parent();
  if (!branch.is("fir.if")) return;
  Op test = branch.operand(0).definition();
  auto has_effect = [&](Op op) {
    return op.is("fir.call") || (op.results().empty() && op != assign && !op.is("fir.result"));
  };
  if (!(test.is("arith.cmpf") || test.is("arith.cmpi")) || test.next() != branch ||
      std::ranges::count(branch.body().ops(), assign) == 0 ||
      std::ranges::any_of(branch.nested(), has_effect))
    return;
  for (size_t side : {0, 1}) {
    Value old = test.operand(side), other = test.operand(1 - side);
    if (!loads.contains(old.definition()) || !fir::isSame(other, assign.operand(0)) ||
        !fir::isSame(old.definition().operand(0), assign.operand(1)))
      continue;
    Value chosen =
        Builder(branch).create("arith.select", {test.result(), other, old}, {old.type()}).result();
    assign.setOperands({chosen, old.definition().operand(0)});
    assign.moveBefore(branch);
    return branch.erase();
  }
}

using Names = std::initializer_list<std::string_view>;

// Whether the old value passes through such operations alone, as the first operand of an `ordered`
// one.
bool usesOnly(const std::vector<Op>& steps, Names commutative, Names ordered) {
  for (size_t i = 1; i < steps.size(); i++) {
    Op step = steps[i];
    Value before = steps[i - 1].result();
    bool commutes = std::ranges::count(commutative, step.name()) != 0;
    bool keeps_first = std::ranges::count(ordered, step.name()) != 0 || step.is("fir.convert") ||
                       step.is("hlfir.no_reassoc");
    if (std::ranges::count(step.operands(), before) != 1 ||
        !(commutes || (keeps_first && step.operand(0) == before)))
      return false;
  }
  return steps.front().result().users().size() == 1;
}

}  // namespace

bool ArrayUpdate::onlyAdds() const {
  return usesOnly(steps, {"arith.addf", "arith.addi", "fir.addc"},
                  {"arith.subf", "arith.subi", "fir.subc"});
}

bool ArrayUpdate::onlyMultiplies() const {
  return assign.operand(0).type().starts_with('f') &&
         usesOnly(steps, {"arith.mulf"}, {"arith.divf", "arith.negf"});
}

Value ArrayUpdate::contribution(bool multiplies) const {
  Op old = steps.front();
  Builder builder(old);
  std::string type = old.result().type();
  old.result().replaceWith(multiplies ? builder.convert(builder.integer(1, "i32"), type)
                                      : fir::zero(builder, type));
  old.erase();
  return assign.operand(0);
}

void ArrayUpdate::makeAtomic() const {
  Op update = Builder(assign).create("omp.atomic.update", {assign.operand(1)}, {}, {}, 1);
  Value old = update.body().addArgument(assign.operand(0).type());
  Builder body(update.body(), assign);
  fir::ValueMap copies;
  for (Op step : steps) {
    if (step.is("fir.load"))
      copies[step.result()] = old;
    else
      body.clone(step, copies);
  }
  body.create("omp.yield", {copies[assign.operand(0)]});
  assign.erase();
  for (Op step : std::views::reverse(steps))
    if (step.result().users().empty()) step.erase();
}

std::vector<std::pair<Op, Value>> otherUsesOf(Value copy) { return Accesses(copy).others; }

std::vector<ArrayUpdate> updatesOf(Value copy) {
  Accesses written(copy);
  for (Op assign : written.assignments)
    if (assign.operand(0).definition().is("hlfir.elemental"))
      fir::expandToLoops(assign);
    else
      assignAlways(assign, written.loads);

  Accesses accesses(copy);
  std::vector<ArrayUpdate> updates;
  std::vector<Op> misuses;
  std::set<Op> unexplained = accesses.loads;
  std::ranges::copy(std::views::keys(accesses.others), std::back_inserter(misuses));
  for (Op assign : accesses.assignments) {
    ArrayUpdate& update = updates.emplace_back(assign);
    if (fir::rankOf(assign.operand(1).type()) != 0 ||
        !traceUpdate(assign.operand(0), accesses.loads, update.steps))
      misuses.push_back(assign);
    for (Op step : update.steps) unexplained.erase(step);
  }
  misuses.insert(misuses.end(), unexplained.begin(), unexplained.end());
  if (!misuses.empty())
    failAt(misuses.front().location(),
           "on a GPU, a reduction array whose size is not a constant may appear only in updates "
           "such as 'a(i) = a(i) + x', 'a = max(a, x)' or 'if (x > a(i)) a(i) = x'; rewrite this "
           "statement, or give the array a constant size");
  return updates;
}

}  // namespace ferry::driver
