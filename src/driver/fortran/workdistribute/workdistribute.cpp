// Only the end of a kernel makes all teams wait for each other, so each statement gets kernels of
// its own, inside a `target data` that keeps the construct's variables on the device:
//
//   !$omp target teams workdistribute          !$omp target data map(x, y) map(to: s)
//   s = sum(x)                           -->     target:                              s = 0
//   y = y / s                                    target teams ... reduction(+: s):    s += x(i)
//   !$omp end target teams workdistribute        target teams distribute parallel do: y(i) /= s
#include "driver/fortran/workdistribute/workdistribute.h"

#include <algorithm>

#include "driver/fortran/fir/elements.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"
#include "driver/fortran/workdistribute/kernel.h"

namespace ferry::driver {
namespace {

using namespace workdistribute;
using fir::Builder;
using fir::Op;
using fir::Value;
using fir::Values;

Value createMap(const Builder& builder, Value variable, const std::string& flags,
                const std::string& name, const Values& bounds = {}) {
  Op map = builder.createSegmented("omp.map.info", {{variable}, {}, {}, bounds}, {variable.type()},
                                   {{"var_type", fir::elementType(variable.type())},
                                    {"map_type", "#omp<clause_map_flags " + flags + ">"},
                                    {"map_capture_type", "#omp<variable_capture_kind(ByRef)>"}});
  map.setStringAttribute("name", name);
  return map.result();
}

// The kernels share their maps with the data construct. It alone may have `always`, or they would
// undo each other's work; but a descriptor is always copied, and does not change.
void copyAlwaysOnlyOnce(Op data) {
  constexpr size_t kDataMaps = 2;
  Builder builder(data);
  fir::ValueMap copies;
  Values maps = data.segment(kDataMaps);
  std::vector<Op> originals = fir::mapsOf(data);
  // Members come before the maps that list them.
  std::ranges::sort(originals, &Op::isBefore);
  for (Op map : originals) {
    builder.clone(map, copies);
    if (!fir::isDescriptorReference(map.operand(0).type()) || map.segment(fir::kMapMembers).empty())
      fir::removeMapFlag(map, "always");
  }
  for (Value& map : maps) map = copies[map];
  data.setSegment(kDataMaps, maps);
}

class Construct {
 public:
  Construct(const fir::Module& module, Op construct, Side side, bool warn)
      : module_(module),
        construct_(construct),
        target_(construct.enclosing("omp.target")),
        side_(side),
        warn_(warn) {}

  void lower();

 private:
  std::vector<Op> assignedPrivates() const;
  std::string obstacle(bool several_kernels) const;
  void shareBetweenKernels(Op variable) const;
  Op keepMapped(const Values& maps, Op before) const;
  void emit(const Statement& statement, size_t index, Method method, Op before) const;
  void emitThroughBuffer(const Statement& statement, size_t index, Op before) const;
  Kernel copyFor(const Statement& statement, size_t index, Op before) const;
  void warnOfOneThread(Op where, const char* what, const std::string& obstacle) const;

  const fir::Module& module_;
  Op construct_;
  Op target_;
  Side side_;
  bool warn_;
};

// The variables that each launch would start afresh.
std::vector<Op> Construct::assignedPrivates() const {
  std::vector<Op> variables = target_.nested("hlfir.declare");
  std::erase_if(variables, [&](Op variable) {
    Value operand = fir::targetOperandOf(variable.operand(0));
    bool shared = operand && operand.definition().is("omp.map.info") &&
                  !fir::isMappedByCopy(operand.definition());
    return shared || variable.operand(0).definition().is("fir.address_of") ||
           !isAssigned(variable, construct_);
  });
  return variables;
}

std::string Construct::obstacle(bool several_kernels) const {
  bool shares = std::ranges::all_of(assignedPrivates(), [](Op variable) {
    std::string type = variable.result().type();
    return fir::targetOperandOf(variable.operand(0)) && fir::isNumeric(fir::pointee(type));
  });
  if (!shares) return "it assigns to a private array";
  if (construct_.parent().body().ops().size() > 2 ||
      !construct_.parent().body().arguments().empty())
    return "its teams have private variables or other statements";
  bool is_task =
      !target_.attribute("nowait").empty() || !target_.segment(fir::kTargetDepend).empty();
  if (is_task && several_kernels) return "'nowait' and 'depend' allow only one elemental statement";
  return "";
}

// A firstprivate scalar becomes a mapped copy of itself.
void Construct::shareBetweenKernels(Op variable) const {
  Builder builder(target_);
  Value copy = builder.local(fir::pointee(variable.result().type()));
  if (side_ == Side::Host)
    builder.create("fir.store", {builder.load(onHost(builder, variable.operand(0))), copy});
  Value map = createMap(builder, copy, "to", variable.stringAttribute("uniq_name"));
  variable.setOperand(0, fir::addTargetOperand(target_, fir::kTargetMaps, map));
}

// Returns the operation before which the kernels go. A device's IR has no data constructs.
Op Construct::keepMapped(const Values& maps, Op before) const {
  if (side_ == Side::Device || maps.empty()) return before;
  Op data = Builder(before).createSegmented(
      "omp.target_data",
      {target_.segment(fir::kTargetDevice), target_.segment(fir::kTargetIf), maps, {}, {}}, {}, {},
      1);
  return Builder(data.body(), target_).create("omp.terminator");
}

Kernel Construct::copyFor(const Statement& statement, size_t index, Op before) const {
  fir::ValueMap unused;
  Op copy = Builder(before).clone(target_, unused);
  copy.setLocation((statement.assign ? statement.assign : statement.ops.back()).location());
  return {copy, index, side_};
}

// The buffer is mapped from host memory that is never touched.
void Construct::emitThroughBuffer(const Statement& statement, size_t index, Op before) const {
  Builder builder(before);
  std::string array = "!fir.array<?x" + fir::elementType(statement.lhs().type()) + ">";
  // A device's IR needs only something that stands for it.
  Value storage = builder.local("i8");
  Values bounds;
  if (side_ == Side::Host) {
    Value one = builder.index(1);
    Value size = one;
    for (Value extent : extentsOf(builder, onHost(builder, statement.lhs())))
      size = multiply(builder, size, extent);
    storage = builder
                  .createSegmented("fir.allocmem", {{}, {size}}, {"!fir.heap<" + array + ">"},
                                   {{"in_type", array}})
                  .result();
    Value last = add(builder, size, builder.index(-1));
    bounds =
        builder
            .createSegmented("omp.map.bounds", {{builder.index(0)}, {last}, {size}, {one}, {one}},
                             {"!omp.map_bounds_ty"})
            .results();
  }
  Value buffer = createMap(builder, builder.convert(storage, fir::referenceTo(array)), "storage",
                           "temporary", bounds);
  Op inside = keepMapped({buffer}, before);
  copyFor(statement, index, inside).fillBuffer(buffer);
  copyFor(statement, index, inside).drainBuffer(buffer);
  if (side_ == Side::Host) builder.create("fir.freemem", {storage});
}

void Construct::emit(const Statement& statement, size_t index, Method method, Op before) const {
  switch (method) {
    case Method::Elementwise: return copyFor(statement, index, before).assignElements();
    case Method::ThroughBuffer: return emitThroughBuffer(statement, index, before);
    case Method::Sum:
      copyFor(statement, index, before).clearSum();
      return copyFor(statement, index, before).addToSum(module_);
    case Method::OneThread: return copyFor(statement, index, before).runOnOneThread();
  }
}

void Construct::warnOfOneThread(Op where, const char* what, const std::string& obstacle) const {
  if (warn_ && !obstacle.empty())
    printDiagnostic("warning", where.location(),
                    fmt::format("this {} runs on one thread of the device: {}", what, obstacle));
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

  Op before = target_;
  if (several_kernels) {
    for (Op variable : assignedPrivates()) shareBetweenKernels(variable);
    Values maps = target_.segment(fir::kTargetMaps);
    std::erase_if(maps, [](Value map) { return fir::isMappedByCopy(map.definition()); });
    before = keepMapped(maps, target_);
    if (side_ == Side::Host && !maps.empty()) copyAlwaysOnlyOnce(before.parent());
  }
  for (size_t i = 0; i < statements.size(); i++) {
    warnOfOneThread(statements[i].ops.back(), "statement", plans[i].obstacle);
    emit(statements[i], i, plans[i].method, before);
  }
  target_.erase();
}

}  // namespace

void lowerWorkdistribute(const fir::Module& module, Side side, bool warn) {
  for (Op construct : module.root().nested("omp.workdistribute"))
    if (construct.parent().is("omp.teams") && construct.parent().parent().is("omp.target"))
      Construct(module, construct, side, warn).lower();
}

}  // namespace ferry::driver
