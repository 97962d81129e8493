#include "driver/fortran/lost_values.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

bool isCopy(fir::Op target, fir::Value storage) {
  fir::Value operand = fir::targetOperandOf(storage);
  if (!operand) return false;
  return std::ranges::count(fir::targetArguments(target, fir::kTargetPrivates), storage) != 0 ||
         (operand.definition().is("omp.map.info") && fir::isMappedByCopy(operand.definition()));
}

void warnOfLostReductions(const fir::Module& host) {
  for (fir::Op teams : host.root().nested("omp.teams")) {
    if (!teams.parent().is("omp.target")) continue;
    for (fir::Value reduced : teams.segment(fir::kTeamsReductions)) {
      fir::Op variable = fir::declarationOf(reduced);
      if (!variable || !isCopy(teams.parent(), variable.operand(0))) continue;
      printDiagnostic(
          "warning", teams.location(),
          fmt::format("the result of this reduction is lost, since '{0}' is "
                      "firstprivate on the target construct; add 'map(tofrom: {0})' there",
                      fir::sourceName(variable.stringAttribute("uniq_name"))));
    }
  }
}

// The variable that a loop's index is a private copy of; null if there is none.
fir::Op originalOfIndex(fir::Value index) {
  for (fir::Op assign : index.users()) {
    fir::Op copy = assign.is("hlfir.assign") ? assign.operand(1).definition() : fir::Op();
    if (!copy.is("hlfir.declare") || copy.operand(0).definition()) continue;
    for (fir::Value operand : copy.operand(0).block().parent().operands())
      if (fir::Op original = operand.definition();
          original.is("hlfir.declare") &&
          original.stringAttribute("uniq_name") == copy.stringAttribute("uniq_name"))
        return original;
  }
  return {};
}

// Null unless the next thing to happen to the variable is a read.
fir::Op readAfter(fir::Op loop, fir::Value variable) {
  std::vector<fir::Op> users = variable.users();
  bool is_after = false;
  for (fir::Op op : variable.block().ops()) {
    auto uses = [&](fir::Op user) { return op == user || op.contains(user); };
    if (is_after && std::ranges::any_of(users, uses)) return op.is("fir.load") ? op : fir::Op();
    is_after |= op.contains(loop);
  }
  return {};
}

// Flang has already turned `loop` into other constructs, so the text has to tell.
bool isLoopDirective(fir::Op construct, const SourceScan& scan) {
  return std::ranges::any_of(scan.directives, [&](const Directive& directive) {
    return directive.where.line == construct.location().line &&
           (directive.text.starts_with("loop") || directive.text.starts_with("parallelloop"));
  });
}

void warnOfLostIndices(fir::Op nest, const SourceScan& scan) {
  if (!isLoopDirective(nest.parent(), scan)) return;
  for (fir::Value index : nest.body().arguments()) {
    fir::Op original = originalOfIndex(index);
    if (fir::Op read = original ? readAfter(nest, original.result()) : fir::Op())
      printDiagnostic("warning", read.location(),
                      fmt::format("Flang does not give '{}' its last value after '!$omp loop'; "
                                  "compute it from the loop's bounds",
                                  fir::sourceName(original.stringAttribute("uniq_name"))));
  }
}

bool hasChunks(fir::Op construct) {
  if (!construct.is("omp.distribute") && !construct.is("omp.wsloop")) return false;
  // Its only operands that are not variables are chunk sizes and linear steps.
  return std::ranges::any_of(construct.operands(), [](fir::Value operand) {
    fir::Op constant = operand.definition();
    return operand.type().starts_with("i") &&
           !(constant.is("arith.constant") && constant.attribute("value").starts_with("1 :"));
  });
}

// Only a loop that asks who runs an iteration can tell.
void warnOfLostChunks(fir::Op nest) {
  if (!nest.enclosing("omp.target") ||
      !(hasChunks(nest.parent()) || hasChunks(nest.parent().parent())))
    return;
  for (fir::Op call : nest.nested("fir.call")) {
    std::string callee = call.attribute("callee");
    if (callee != "@omp_get_team_num" && callee != "@omp_get_thread_num") continue;
    return printDiagnostic(
        "warning", call.location(),
        "on a GPU, Flang ignores this loop's chunk size and deals out iterations "
        "one at a time; loop over the chunks if it matters who runs which");
  }
}

}  // namespace

void warnOfLostValues(const fir::Module& host, const SourceScan& scan) {
  warnOfLostReductions(host);
  for (fir::Op nest : host.root().nested("omp.loop_nest")) {
    warnOfLostIndices(nest, scan);
    warnOfLostChunks(nest);
  }
}

}  // namespace ferry::driver
