#include "compiler/flang/tree/rewrites.h"

#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/disguises.h"
#include "compiler/flang/tree/tree.h"
#include "compiler/flang/tree/variants/variants.h"

namespace ferry::flang {

Facts parseAndRewrite(FrontEnd& flang, const Folders& module_folders) {
  Facts facts;
  Disguises disguises(flang.prescan());
  Tree tree{flang.parse(), flang.sources(), facts};
  disguises.remove(tree);
  refuseForeignModules(tree, module_folders);

  // These come first, since what they choose may need any of the rest.
  expandMetadirectives(tree);
  substituteVariants(tree);

  moveProcedureDeclarations(tree);
  lowerAllocators(tree);
  respellDataClauses(tree, flang.options().openmp_version);
  expandIterators(tree);
  lowerTasks(tree);
  shareMappedVariables(tree);
  markAtomicComparisons(tree);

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
