#include "driver/fortran/repairs/array_reductions.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;
using fir::Values;

// The operand segment of each construct's reduction variables.
const std::map<std::string_view, size_t> kReductions = {
    {"omp.teams", fir::kTeamsReductions}, {"omp.parallel", 5}, {"omp.wsloop", 5}, {"omp.simd", 6}};

// What touches the elements of an array.
struct Accesses {
  std::set<Op> loads;
  std::set<Op> assignments;
  std::vector<Op> others;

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
        others.push_back(user);
    }
  }
};

void eraseIfUnused(Op elemental) {
  std::vector<Op> users = elemental.result().users();
  if (!std::ranges::all_of(users, [](Op user) { return user.is("hlfir.destroy"); })) return;
  std::set<Op> inputs;
  for (Op apply : elemental.nested("hlfir.apply"))
    if (Op input = apply.operand(0).definition(); input.is("hlfir.elemental")) inputs.insert(input);
  for (Op user : users) user.erase();
  elemental.erase();
  for (Op input : inputs) eraseIfUnused(input);
}

void expandToLoops(Op assign) {
  Op elemental = assign.operand(0).definition();
  Builder builder(assign);
  Values indices = fir::extentsOf(builder, assign.operand(1));
  Value one = builder.index(1);
  for (Value& index : std::views::reverse(indices)) {
    Op loop = builder.createSegmented("fir.do_loop", {{one}, {index}, {one}, {}, {}}, {}, {}, 1);
    index = loop.body().addArgument("index");
    builder = Builder(Builder(loop.body(), assign).create("fir.result"));
  }
  builder.create("hlfir.assign", {fir::elementOf(builder, assign.operand(0), indices),
                                  fir::addressOfElement(builder, assign.operand(1), indices)});
  assign.erase();
  eraseIfUnused(elemental);
}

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

bool makeAtomic(Op assign, const std::set<Op>& loads) {
  std::vector<Op> steps;
  if (!traceUpdate(assign.operand(0), loads, steps)) return false;
  Op update = Builder(assign).create("omp.atomic.update", {assign.operand(1)}, {}, {}, 1);
  Value old = update.body().addArgument(assign.operand(0).type());
  Builder body(update.body(), assign);
  fir::ValueMap copies;
  for (Op step : steps) {
    if (loads.contains(step))
      copies[step.result()] = old;
    else
      body.clone(step, copies);
  }
  body.create("omp.yield", {copies[assign.operand(0)]});
  assign.erase();
  for (Op step : std::views::reverse(steps))
    if (step.result().users().empty()) step.erase();
  return true;
}

void updateInPlace(Value copy) {
  for (Op assign : Accesses(copy).assignments)
    if (assign.operand(0).definition().is("hlfir.elemental")) expandToLoops(assign);
  for (Op assign : Accesses(copy).assignments)
    if (fir::rankOf(assign.operand(1).type()) == 0) makeAtomic(assign, Accesses(copy).loads);

  Accesses left(copy);
  left.others.insert(left.others.end(), left.assignments.begin(), left.assignments.end());
  left.others.insert(left.others.end(), left.loads.begin(), left.loads.end());
  if (!left.others.empty())
    failAt(
        left.others.front().location(),
        "on a GPU, a reduction array whose size is not a constant may appear only in updates "
        "such as 'a(i) = a(i) + x' or 'a = max(a, x)'; rewrite this statement, or give the array "
        "a constant size");
}

void dropReduction(Op construct, size_t segment, size_t index) {
  Values variables = construct.segment(segment);
  size_t position = construct.body().arguments().size() - variables.size() + index;
  Value copy = construct.body().arguments()[position];
  updateInPlace(copy);
  copy.replaceWith(variables[index]);
  construct.body().eraseArgument(position);
  variables.erase(variables.begin() + index);
  construct.setSegment(segment, variables);
  construct.eraseListElement("reduction_syms", index);
  construct.eraseListElement("reduction_byref", index);
}

}  // namespace

void repairArrayReductions(const fir::Module& gpu) {
  std::vector<Op> constructs = gpu.root().nested();
  std::erase_if(constructs, [](Op op) { return !kReductions.contains(op.name()); });
  for (Op construct : std::views::reverse(constructs)) {
    size_t segment = kReductions.at(construct.name());
    Values variables = construct.segment(segment);
    for (size_t i = variables.size(); i-- > 0;)
      if (fir::valueType(variables[i].type()).find("?x") != std::string::npos)
        dropReduction(construct, segment, i);
  }
}

}  // namespace ferry::driver
