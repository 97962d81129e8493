#include "compiler/flang/tree/rewrites.h"

#include "compiler/flang/tree/directives/declared_variables.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/disguises.h"
#include "compiler/flang/tree/tree.h"
#include "compiler/flang/tree/variants/variants.h"

namespace ferry::flang {

Facts parseAndRewrite(FrontEnd& flang, const ModuleSearch& modules) {
  Facts facts;
  Disguises disguises(flang.prescan());
  Tree tree{flang.parse(), flang.sources(), facts};
  disguises.remove(tree);
  checkUsedModules(tree, modules);

  // These come first, since what they choose may need any of the rest.
  expandMetadirectives(tree);
  substituteVariants(tree);

  acceptVersion52(tree, flang.options().openmp_version);
  moveProcedureDeclarations(tree);
  markDeclaredVariables(tree);
  lowerAllocators(tree);
  respellDataClauses(tree, flang.options().openmp_version);
  expandIterators(tree);
  lowerTasks(tree);
  shareMappedVariables(tree);
  markAtomicComparisons(tree);

  orderDoacrossLoops(tree);
  respellMinusReductions(tree);
  splitCombinedTargets(tree);
  markLastValues(tree);
  markLinearVariables(tree);
  fitCollapses(tree);
  respellLoops(tree);
  // From here on, every directive is one that Flang can lower.
  noteFacts(tree);
  dropLateRequirements(tree);
  nameListItems(tree);
  layOut(tree);
  return facts;
}

}  // namespace ferry::flang
