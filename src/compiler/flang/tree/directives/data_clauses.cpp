// Clauses about data that Flang refuses or lowers wrongly become others that mean the same.
#include "compiler/flang/markers.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/directives/externals.h"

namespace ferry::flang {
namespace {

using Items = std::list<parser::OmpObject>;
using MapType = parser::OmpMapType::Value;

bool isPointerType(const parser::Name& type, const Scope* scope) {
  for (; scope; scope = scope->parent)
    for (auto& use : usesOf(*scope->declarations)) {
      std::vector<const parser::Rename*> renames;
      if (auto* list = std::get_if<0>(&use.statement.value().u))
        for (parser::Rename& rename : *list) renames.push_back(&rename);
      if (auto* list = std::get_if<1>(&use.statement.value().u))
        for (parser::Only& only : *list) renames.push_back(std::get_if<parser::Rename>(&only.u));
      for (const parser::Rename* rename : renames)
        if (auto* names = rename ? std::get_if<parser::Rename::Names>(&rename->u) : nullptr;
            names && std::get<0>(names->t).source == type.source)
          return std::get<1>(names->t).ToString() == "c_ptr";
    }
  return type.ToString() == "c_ptr";
}

bool isOrdinaryDummy(CharBlock name, const Scope& scope) {
  parser::TypeDeclarationStmt* declaration = typeDeclarationOf(*scope.declarations, name);
  if (!llvm::is_contained(scope.dummies, name))
    return !declaration && scope.parent && isOrdinaryDummy(name, *scope.parent);
  auto* derived =
      declaration ? std::get_if<parser::DeclarationTypeSpec::Type>(&std::get<0>(declaration->t).u)
                  : nullptr;
  return !derived || !isPointerType(std::get<parser::Name>(derived->v.t), &scope);
}

// `is_device_ptr` of a dummy argument that is no c_ptr means `has_device_addr`.
void respellDevicePointers(Specification& directive, const Scope& scope) {
  Items addresses;
  clausesOf(directive).remove_if([&](Clause& clause) {
    auto* pointers = std::get_if<Clause::IsDevicePtr>(&clause.u);
    if (!pointers) return false;
    pointers->v.v.remove_if([&](parser::OmpObject& item) {
      if (!nameOf(item) || !isOrdinaryDummy(nameOf(item)->source, scope)) return false;
      addresses.push_back(std::move(item));
      return true;
    });
    return pointers->v.v.empty();
  });
  if (!addresses.empty())
    clausesOf(directive).emplace_back(Clause::HasDeviceAddr(std::move(addresses)));
}

Items membersOf(const parser::Name& block, const Scope& scope) {
  Items members;
  for (auto* statement : declarationsIn<parser::CommonStmt>(*scope.declarations))
    for (parser::CommonStmt::Block& part : statement->v)
      if (auto& [name, objects] = part.t; name && name->source == block.source)
        for (parser::CommonBlockObject& object : objects)
          members.push_back(make::item(std::get<parser::Name>(object.t)));
  return members.empty() && scope.parent ? membersOf(block, *scope.parent) : std::move(members);
}

// `/block/` stands for its variables.
template <typename Kind>
void expandCommonBlocks(Clause& clause, const Scope& scope) {
  auto* moves = std::get_if<Kind>(&clause.u);
  if (!moves) return;
  Items &items = std::get<parser::OmpObjectList>(moves->v.t).v, expanded;
  for (parser::OmpObject& item : items) {
    auto* block = std::get_if<parser::Name>(&item.u);
    Items members = block ? membersOf(*block, scope) : Items();
    if (members.empty()) expanded.push_back(std::move(item));
    expanded.splice(expanded.end(), members);
  }
  items = std::move(expanded);
}

// Those that `defaultmap(firstprivate)` names, which leaves the directive.
unsigned takeCopiedCategories(Specification& directive) {
  using Category = parser::OmpVariableCategory::Value;
  unsigned categories = 0;
  clausesOf(directive).remove_if([&](Clause& clause) {
    auto* defaults = std::get_if<Clause::Defaultmap>(&clause.u);
    if (!defaults ||
        std::get<0>(defaults->v.t) != parser::OmpDefaultmapClause::ImplicitBehavior::Firstprivate)
      return false;
    const auto* named = findModifier<parser::OmpVariableCategory>(std::get<1>(defaults->v.t));
    auto has = [&](Category category) {
      return !named || named->v == Category::All || named->v == category;
    };
    categories |= (has(Category::Aggregate) ? kAggregate : 0) |
                  (has(Category::Allocatable) ? kAllocatable : 0) |
                  (has(Category::Pointer) ? kPointer : 0);
    return true;
  });
  return categories;
}

// Whatever the default, the results of a combined construct go back to the host.
void mapResults(Specification& directive) {
  std::set<CharBlock> mapped;
  for (Clause& clause : clausesOf(directive))
    if (auto* map = std::get_if<Clause::Map>(&clause.u))
      for (parser::OmpObject& item : std::get<1>(map->v.t).v) mapped.insert(rootOf(item).source);
  Items results;
  auto add = [&](auto* clause) {
    if (clause)
      for (parser::OmpObject& item : std::get<parser::OmpObjectList>(clause->v.t).v)
        if (mapped.insert(rootOf(item).source).second) results.push_back(copy(item));
  };
  for (Clause& clause : clausesOf(directive)) {
    add(std::get_if<Clause::Reduction>(&clause.u));
    add(std::get_if<Clause::Lastprivate>(&clause.u));
  }
  if (!results.empty())
    clausesOf(directive).push_back(make::mapClause(MapType::Tofrom, std::move(results)));
}

void markDefaultCopies(Statement& statement) {
  Specification* directive = directiveOf(statement);
  unsigned categories = directive ? takeCopiedCategories(*directive) : 0;
  if (categories == 0) return;
  mapResults(*directive);
  Externals externals(directive->source);
  Statement marker = externals.marker(markers::kCopyByDefault, {}, {static_cast<int>(categories)});
  statement = externals.around(listOf<Statement>(std::move(marker), std::move(statement)));
}

}  // namespace

void respellDataClauses(Tree& tree, unsigned openmp_version) {
  forEachScope(tree.program, [&](Scope& scope) {
    auto respell = [&](Specification& directive) {
      removeClauses<Clause::Affinity>(directive);  // a hint
      if (!usesDevice(directive)) return;
      if (openmp_version >= 51) respellDevicePointers(directive, scope);
      for (Clause& clause : clausesOf(directive)) {
        expandCommonBlocks<Clause::Map>(clause, scope);
        expandCommonBlocks<Clause::To>(clause, scope);
        expandCommonBlocks<Clause::From>(clause, scope);
      }
    };
    if (scope.body) visit(*scope.body, {.directive = respell});
  });
  forEachStatement(tree, markDefaultCopies);
}

}  // namespace ferry::flang
