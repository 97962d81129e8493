//   !$omp declare target link(x)      -->      !$omp declare target link(x)
//                                              integer, private :: omp$link$x
#include "compiler/flang/tree/directives/declared_variables.h"

#include "compiler/flang/declared_marks.h"
#include "compiler/flang/tree/directives/clauses.h"

namespace ferry::flang {
namespace {

using Marks = std::map<std::string, CharBlock>;

void add(std::string_view prefix, const parser::OmpObject& item, Scope& module, Marks& marks) {
  auto mark = [&](const parser::Name& name) {
    marks.emplace(std::string(prefix) + name.ToString(), name.source);
  };
  if (const parser::Name* name = nameOf(item)) return mark(*name);
  const auto* block = std::get_if<parser::Name>(&item.u);
  for (auto* statement : declarationsIn<parser::CommonStmt>(*module.declarations))
    for (parser::CommonStmt::Block& part : statement->v)
      if (auto& [name, members] = part.t; block && name && name->source == block->source)
        for (parser::CommonBlockObject& member : members) mark(std::get<parser::Name>(member.t));
}

void collect(Specification& directive, Scope& module, Marks& marks) {
  auto* type = findClause<Clause::DeviceType>(directive);
  if (type && type->v.v == parser::OmpDeviceTypeClause::DeviceTypeDescription::Host) return;
  auto add_all = [&](std::string_view prefix, const parser::OmpObjectList& items) {
    for (const parser::OmpObject& item : items.v) add(prefix, item, module, marks);
  };
  for (const parser::OmpArgument& argument : directive.Arguments().v)
    if (const auto* place = std::get_if<parser::OmpLocator>(&argument.u))
      if (const auto* item = std::get_if<parser::OmpObject>(&place->u))
        add(kEnterMark, *item, module, marks);
  for (Clause& clause : clausesOf(directive)) {
    if (auto* to = std::get_if<Clause::To>(&clause.u)) add_all(kEnterMark, std::get<1>(to->v.t));
    if (auto* enter = std::get_if<Clause::Enter>(&clause.u))
      add_all(kEnterMark, std::get<1>(enter->v.t));
    if (auto* link = std::get_if<Clause::Link>(&clause.u)) add_all(kLinkMark, link->v);
  }
}

}  // namespace

void markDeclaredVariables(Tree& tree) {
  for (Scope& unit : scopesOf(tree.program)) {
    if (!unit.module) continue;
    Marks marks;
    takeDirectives(*unit.declarations, [&](parser::OpenMPDeclarativeConstruct& construct) {
      if (auto* directive = std::get_if<parser::OpenMPDeclareTargetConstruct>(&construct.u))
        collect(directive->v, unit, marks);
      return false;
    });
    for (const auto& [name, at] : marks) {
      parser::DeclarationConstruct& entry =
          entriesOf(*unit.declarations)
              .emplace_back(make::declaration(at, make::integerType(), make::name(name)));
      std::get<1>(declarationIn<parser::TypeDeclarationStmt>(entry)->t)
          .emplace_back(parser::AccessSpec(parser::AccessSpec::Kind::Private));
    }
  }
}

}  // namespace ferry::flang
