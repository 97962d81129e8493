#include "driver/fortran/workdistribute/kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver::workdistribute {
namespace {

using fir::Builder;
using fir::Op;
using fir::Value;
using fir::Values;

const Builder::Attributes kComposite = {{"omp.composite", "unit"}};

Value hostVariable(const Builder& builder, Value argument) {
  Value operand = fir::targetOperandOf(argument);
  if (!operand.definition().is("omp.map.info")) return operand;
  Value variable = operand.definition().operand(0);
  // The descriptor of an assumed-shape array is mapped from a temporary.
  if (variable.type() == fir::referenceTo(argument.type())) return builder.load(variable);
  return builder.convert(variable, argument.type());
}

// Repeats, outside `scope`, the operations inside it that give a value.
Value recompute(const Builder& builder, Value value, Op scope, fir::ValueMap& done) {
  if (done.contains(value)) return done[value];
  if (!scope.contains(value.block().parent())) return value;
  Op op = value.definition();
  if (!op) return done[value] = hostVariable(builder, value);
  for (Value operand : op.operands()) recompute(builder, operand, scope, done);
  builder.clone(op, done);
  return done[value];
}

Values extentsOutside(Op scope, Value array) {
  if (array.definition().is("hlfir.elemental")) array = array.definition().operand(0);
  Builder builder(scope);
  fir::ValueMap done;
  return extentsOf(builder, recompute(builder, array, scope, done));
}

// Makes an omp.teams or an omp.wsloop reduce a variable, and returns its private copy.
Value addReduction(Op op, size_t segment, const std::string& reduction, Value variable) {
  op.setSegment(segment, {variable});
  op.setAttribute("reduction_byref", "array<i1: false>");
  op.setAttribute("reduction_syms", fmt::format("[@{}]", reduction));
  return op.body().addArgument(variable.type());
}

std::string declareSum(const fir::Module& module, const std::string& type) {
  constexpr std::string_view kDeclaration = R"(
    "omp.declare_reduction"() <{{sym_name = "{0}", type = {1}}}> ({{}}, {{
    ^bb0(%mold: {1}):
      %zero = "fir.zero_bits"() : () -> {1}
      "omp.yield"(%zero) : ({1}) -> ()
    }}, {{
    ^bb0(%a: {1}, %b: {1}):
      %sum = "arith.add{2}"(%a, %b) : ({1}, {1}) -> {1}
      "omp.yield"(%sum) : ({1}) -> ()
    }}, {{}}, {{}}, {{}}) : () -> ())";
  std::string name = "ferry_sum_" + type;
  if (!module.symbol(name)) module.add(fmt::format(kDeclaration, name, type, type.front()));
  return name;
}

void moveContentsBefore(Op container) {
  for (Op op : container.body().ops())
    if (!op.is("omp.terminator")) op.moveBefore(container);
  container.erase();
}

}  // namespace

Value onHost(const Builder& builder, Value value) {
  Op region = value.block().parent();
  fir::ValueMap done;
  return recompute(builder, value,
                   region.is("omp.target") ? region : region.enclosing("omp.target"), done);
}

void runOnOneThread(Op construct) {
  Op teams = construct.parent();
  moveContentsBefore(construct);
  Values copies = teams.body().arguments();
  Values reduced = teams.segment(fir::kTeamsReductions);
  for (size_t i = 0; i < reduced.size(); i++) copies[i].replaceWith(reduced[i]);
  moveContentsBefore(teams);
}

Kernel::Kernel(Op target, size_t statement_index, Side side)
    : target_(target), construct_(target.nested("omp.workdistribute").front()), side_(side) {
  std::vector<Statement> statements = statementsOf(construct_);
  statement_ = statements[statement_index];
  for (size_t i = 0; i < statements.size(); i++)
    if (i != statement_index)
      for (Op op : std::views::reverse(statements[i].ops)) op.erase();
}

// The lower bounds, then the upper bounds, then the steps, each with the last dimension first.
Values Kernel::loopBounds(Value shape_source) const {
  Op scope = side_ == Side::Host ? target_ : construct_.parent();
  Values extents = extentsOutside(scope, shape_source);
  Values ones(extents.size(), Builder(scope).index(1));
  Values bounds = ones;
  bounds.insert(bounds.end(), extents.rbegin(), extents.rend());
  bounds.insert(bounds.end(), ones.begin(), ones.end());
  if (side_ == Side::Host)
    for (Value& bound : bounds) bound = fir::addTargetOperand(target_, fir::kTargetHostEval, bound);
  return bounds;
}

void Kernel::spread(Method method, const std::string& reduction,
                    const std::function<void(const Iteration&)>& body) {
  Values bounds = loopBounds(shapeSource(statement_, method));
  Op teams = construct_.parent();
  Op parallel = Builder(construct_)
                    .createSegmented("omp.parallel", std::vector<Values>(6), {}, kComposite, 1);
  Builder threads(parallel.body(), construct_);
  Op distribute =
      threads.createSegmented("omp.distribute", std::vector<Values>(4), {}, kComposite, 1);
  threads.create("omp.terminator");
  Op wsloop = Builder(distribute.body(), construct_)
                  .createSegmented("omp.wsloop", std::vector<Values>(7), {}, kComposite, 1);
  size_t rank = bounds.size() / 3;
  Op nest = Builder(wsloop.body(), construct_)
                .create("omp.loop_nest", bounds, {},
                        {{"loop_inclusive", "unit"},
                         {"collapse_num_loops", fmt::format("{} : i64", rank)}},
                        1);
  Op yield = Builder(nest.body(), statement_.assign).create("omp.yield");

  Iteration iteration{Builder(yield), Values(rank), {}};
  for (Value& index : std::views::reverse(iteration.indices))
    index = nest.body().addArgument("index");
  if (!reduction.empty()) {
    constexpr size_t kLoopReductions = 5;
    Value of_team = addReduction(teams, fir::kTeamsReductions, reduction, statement_.lhs());
    iteration.sum = addReduction(wsloop, kLoopReductions, reduction, of_team);
  }
  for (Op op : statement_.ops) op.moveBefore(yield);
  body(iteration);
  eraseStatement();
  construct_.erase();
}

// All but what the code that replaces it uses.
void Kernel::eraseStatement() {
  for (Op op : std::views::reverse(statement_.ops))
    if (std::ranges::all_of(op.results(), [](Value result) { return result.users().empty(); }))
      op.erase();
}

void Kernel::assignElements() {
  spread(Method::Elementwise, "", [&](const Iteration& at) {
    Value value = elementOf(at.builder, statement_.rhs(), at.indices);
    at.builder.create("hlfir.assign",
                      {value, addressOfElement(at.builder, statement_.lhs(), at.indices)});
  });
}

Value Kernel::slotIn(Value buffer, const Iteration& at) const {
  Values extents = extentsOf(at.builder, statement_.lhs());
  Value offset = at.builder.index(0);
  for (size_t i = extents.size(); i-- > 0;)
    offset = add(at.builder, multiply(at.builder, offset, extents[i]),
                 add(at.builder, at.indices[i], at.builder.index(-1)));
  Value array = fir::addTargetOperand(target_, fir::kTargetMaps, buffer);
  return at.builder
      .create("fir.coordinate_of", {array, offset},
              {fir::referenceTo(fir::elementType(array.type()))}, {{"baseType", array.type()}})
      .result();
}

void Kernel::fillBuffer(Value buffer) {
  spread(Method::ThroughBuffer, "", [&](const Iteration& at) {
    at.builder.create("hlfir.assign",
                      {elementOf(at.builder, statement_.rhs(), at.indices), slotIn(buffer, at)});
  });
}

void Kernel::drainBuffer(Value buffer) {
  spread(Method::ThroughBuffer, "", [&](const Iteration& at) {
    at.builder.create("hlfir.assign", {at.builder.load(slotIn(buffer, at)),
                                       addressOfElement(at.builder, statement_.lhs(), at.indices)});
  });
}

void Kernel::clearSum() {
  Builder builder(statement_.assign);
  builder.create("hlfir.assign", {zero(builder, statement_.rhs().type()), statement_.lhs()});
  eraseStatement();
  runOnOneThread();
}

void Kernel::addToSum(const fir::Module& module) {
  Op sum = statement_.rhs().definition();
  spread(Method::Sum, declareSum(module, sum.result().type()), [&](const Iteration& at) {
    Value term = elementOf(at.builder, sum.operand(0), at.indices);
    if (sum.is("hlfir.dot_product"))
      term = multiply(at.builder, term, elementOf(at.builder, sum.operand(1), at.indices));
    at.builder.create("fir.store", {add(at.builder, at.builder.load(at.sum), term), at.sum});
  });
}

}  // namespace ferry::driver::workdistribute
