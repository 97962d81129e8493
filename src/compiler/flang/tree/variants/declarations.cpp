#include "compiler/flang/tree/variants/declarations.h"

#include <flang/Parser/parsing.h>
#include <fmt/format.h>

#include <filesystem>
#include <iomanip>
#include <sstream>

namespace ferry::flang {
namespace {

// The constant's name, and the start of its value, which ends with a version.
constexpr std::string_view kListName = "ferry$variants";
constexpr std::string_view kListStart = "ferry$variants 1";

void callByName(Trait& condition) {
  condition.expression = std::make_shared<Expr>(make::function(condition.property));
}

void write(std::ostream& out, const Bases& bases, bool is_hidden) {
  for (const auto& [base, variants] : bases)
    for (const Variant& variant : variants) {
      out << fmt::format(" {} {:d} {} {} {} {}", base, is_hidden, variant.module, variant.procedure,
                         variant.interops, variant.device_pointers.size());
      for (const auto& [place, name] : variant.device_pointers) out << ' ' << place << ' ' << name;
      out << ' ' << variant.selector.size();
      for (const Trait& trait : variant.selector)
        out << ' ' << static_cast<int>(trait.set) << ' ' << std::quoted(trait.name, '|') << ' '
            << std::quoted(trait.property, '|') << ' ' << trait.score;
    }
}

void read(std::istream& in, Bases& visible, Bases& hidden) {
  bool is_hidden = false;
  for (std::string base; in >> base >> is_hidden;) {
    Variant& variant = (is_hidden ? hidden : visible)[base].emplace_back();
    size_t count = 0;
    for (in >> variant.module >> variant.procedure >> variant.interops >> count; in && count > 0;
         count--) {
      auto& [place, name] = variant.device_pointers.emplace_back();
      in >> place >> name;
    }
    for (in >> count; in && count > 0; count--) {
      Trait& trait = variant.selector.emplace_back();
      int set = 0;
      in >> set >> std::quoted(trait.name, '|') >> std::quoted(trait.property, '|') >> trait.score;
      trait.set = static_cast<Trait::Set>(set);
      if (trait.set == Trait::Set::User) callByName(trait);
    }
  }
}

// Empty if the module has no file, or no variants.
std::string listInFileOf(const std::string& module, const Tree& tree) {
  auto& sources = const_cast<parser::AllSources&>(tree.sources.allSources());
  const parser::SourceFile* file = sources.Open(module + ".mod", llvm::nulls(), ".");
  if (!file || !llvm::StringRef(file->content().data(), file->bytes()).contains(kListName))
    return "";
  parser::AllSources own_sources;
  parser::AllCookedSources cooked(own_sources);
  parser::Parsing parsing(cooked);
  parser::Options options;
  options.isModuleFile = true;
  options.features.Enable(Fortran::common::LanguageFeature::OpenMP);
  if (!parsing.Prescan(std::filesystem::absolute(file->path()), options)) return "";
  parsing.Parse(llvm::nulls());
  std::string list;
  if (parsing.parseTree())
    visit(*parsing.parseTree(), {.expression = [&](Expr& value) {
      auto* literal = std::get_if<parser::LiteralConstant>(&value.u);
      auto* text = literal ? std::get_if<parser::CharLiteralConstant>(&literal->u) : nullptr;
      if (text && text->GetString().starts_with(kListStart))
        list = text->GetString().substr(kListStart.size());
    }});
  return list;
}

const parser::Name* nameIn(const parser::GenericSpec& spec) {
  return std::get_if<parser::Name>(&spec.u);
}

// The names that a USE statement lists: the module's own for each local one.
std::map<std::string, std::string> listedBy(const parser::UseStmt& use) {
  std::map<std::string, std::string> names;
  auto add_rename = [&](const parser::Rename& rename) {
    if (const auto* both = std::get_if<parser::Rename::Names>(&rename.u))
      names[std::get<0>(both->t).ToString()] = std::get<1>(both->t).ToString();
  };
  if (const auto* renames = std::get_if<0>(&use.u)) llvm::for_each(*renames, add_rename);
  if (const auto* only = std::get_if<1>(&use.u))
    for (const parser::Only& entry : *only) {
      const auto* spec = std::get_if<Indirection<parser::GenericSpec>>(&entry.u);
      if (const auto* name = spec ? nameIn(spec->value()) : std::get_if<parser::Name>(&entry.u))
        names[name->ToString()] = name->ToString();
      if (const auto* rename = std::get_if<parser::Rename>(&entry.u)) add_rename(*rename);
    }
  return names;
}

bool isPrivate(const std::string& name, SpecificationPart& part) {
  bool by_default = false;
  for (auto* statement : declarationsIn<parser::AccessStmt>(part)) {
    auto& [access, names] = statement->t;
    bool is_private = access.v == parser::AccessSpec::Kind::Private;
    if (names.empty()) by_default = is_private;
    for (parser::AccessId& entry : names)
      if (const parser::Name* listed = nameIn(entry.v.value());
          listed && listed->ToString() == name)
        return is_private;
  }
  return by_default;
}

bool isSpecificOfGeneric(CharBlock procedure, SpecificationPart& part) {
  for (auto* interface : declarationsIn<parser::InterfaceBlock>(part))
    for (parser::InterfaceSpecification& entry : std::get<1>(interface->t))
      if (auto* list = std::get_if<parser::Statement<parser::ProcedureStmt>>(&entry.u))
        for (parser::Name& name : std::get<1>(list->statement.t))
          if (name.source == procedure) return true;
  return false;
}

parser::GenericSpec genericSpec(const std::string& name) {
  parser::GenericSpec spec(make::name(name));
  spec.source = make::name(name).source;
  return spec;
}

void makePublic(Scope& module, CharBlock at, const std::string& name) {
  parser::AccessStmt statement(parser::AccessSpec(parser::AccessSpec::Kind::Public),
                               listOf<parser::AccessId>(Indirection(genericSpec(name))));
  entriesOf(*module.declarations).push_back(make::specification(at, std::move(statement)));
}

void addAlias(Scope& module, CharBlock at, const std::string& alias, const std::string& procedure) {
  parser::ProcedureStmt specific(parser::ProcedureStmt::Kind::Procedure,
                                 std::list{make::name(procedure)});
  parser::InterfaceBlock interface(
      make::statement(at, parser::InterfaceStmt(std::optional(genericSpec(alias)))),
      listOf<parser::InterfaceSpecification>(make::statement(at, std::move(specific))),
      make::statement(at, parser::EndInterfaceStmt(std::nullopt)));
  entriesOf(*module.declarations)
      .emplace_back(parser::SpecificationConstruct(Indirection(std::move(interface))));
  makePublic(module, at, alias);
}

void addCondition(Scope& module, CharBlock at, const std::string& name, const Expr& condition) {
  parser::Name result = make::name(name);
  auto entries =
      listOf<parser::DeclarationConstruct>(make::declaration(at, make::logicalType(), result));
  parser::FunctionSubprogram function(
      make::pureFunction(at, result), make::declarations(at, std::move(entries)),
      parser::ExecutionPart(
          listOf<Statement>(make::assignment(at, make::variable(result), copy(condition)))),
      std::optional<parser::InternalSubprogramPart>(),
      make::statement(at, parser::EndFunctionStmt(std::nullopt)));
  auto& procedures = std::get<std::optional<parser::ModuleSubprogramPart>>(module.module->t);
  if (!procedures)
    procedures.emplace(make::statement(at, parser::ContainsStmt()),
                       std::list<parser::ModuleSubprogram>());
  std::get<1>(procedures->t).emplace_back(Indirection(std::move(function)));
  makePublic(module, at, name);
}

void addList(Scope& module, std::string list) {
  parser::DeclarationTypeSpec type{
      parser::IntrinsicTypeSpec(parser::IntrinsicTypeSpec::Character(std::nullopt))};
  parser::DeclarationConstruct entry =
      make::declaration(module.name, std::move(type), make::name(kListName));
  auto& [_, attributes, entities] = declarationIn<parser::TypeDeclarationStmt>(entry)->t;
  attributes.emplace_back(parser::Parameter());
  attributes.emplace_back(parser::AccessSpec(parser::AccessSpec::Kind::Private));
  std::get<3>(entities.front().t).emplace(uint64_t{list.size()});
  std::get<4>(entities.front().t)
      .emplace(wrap<parser::ConstantExpr>(make::string(std::move(list))));
  entriesOf(*module.declarations).push_back(std::move(entry));
}

Variant readVariant(Specification& directive, const std::vector<CharBlock>& dummies,
                    const Tree& tree) {
  SourceLocation where = tree.locate(directive.source);
  auto* match = findClause<Clause::Match>(directive);
  if (!match) failAt(where, "'declare variant' needs a 'match' clause");
  Variant variant{.selector = readSelector(match->v.v, tree)};
  for (Trait& trait : variant.selector)
    if (trait.expression)
      visit(*trait.expression, {.name = [&](parser::Name& name) {
        if (llvm::is_contained(dummies, name.source))
          failAt(where,
                 "a variant cannot be chosen by the dummy argument '{}'; test it in the procedure",
                 name.ToString());
      }});
  for (Clause& clause : clausesOf(directive)) {
    if (auto* appended = std::get_if<Clause::AppendArgs>(&clause.u))
      variant.interops += appended->v.v.size();
    auto* adjusted = std::get_if<Clause::AdjustArgs>(&clause.u);
    if (!adjusted ||
        std::get<0>(adjusted->v.t).v == parser::OmpAdjustArgsClause::OmpAdjustOp::Value::Nothing)
      continue;
    for (parser::OmpObject& item : std::get<1>(adjusted->v.t).v) {
      auto dummy = llvm::find(dummies, rootOf(item).source);
      if (dummy == dummies.end())
        failAt(where, "'{}' is not a dummy argument of the base procedure",
               rootOf(item).ToString());
      variant.device_pointers.emplace_back(dummy - dummies.begin(), dummy->ToString());
    }
  }
  return variant;
}

}  // namespace

const VariantDeclarations::Exports& VariantDeclarations::exportsOf(const std::string& module) {
  auto [entry, is_new] = modules_.try_emplace(module);
  if (is_new) {
    std::istringstream list(listInFileOf(module, tree_));
    read(list, entry->second.visible, entry->second.hidden);
  }
  return entry->second;
}

void VariantDeclarations::addUsed(SpecificationPart& part, Bases& bases) {
  Bases used;
  CharBlock at;
  for (auto& statement : usesOf(part)) {
    const parser::UseStmt& use = statement.statement.value();
    const Bases& offered = exportsOf(use.moduleName.ToString()).visible;
    if (offered.empty() && bases.empty()) continue;
    at = statement.source;
    Bases unlisted = use.u.index() == 0 ? offered : Bases();
    for (const auto& [local, original] : listedBy(use)) {
      bases.erase(local);
      unlisted.erase(original);
      if (offered.contains(original)) used[local] = offered.at(original);
    }
    used.merge(unlisted);
  }
  for (auto& [base, variants] : used) {
    bases[base] = variants;
    for (const Variant& variant : variants) {
      make::addUse(part, at, variant.module, variant.procedure, variant.procedure);
      for (const Trait& trait : variant.selector)
        if (trait.set == Trait::Set::User)
          make::addUse(part, at, variant.module, trait.property, trait.property);
    }
  }
}

// `place` is the owner, or one of its procedures or interfaces.
void VariantDeclarations::addDeclared(Scope& owner, Scope& place, Bases& bases) {
  takeDirectives(*place.declarations, [&](parser::OpenMPDeclarativeConstruct& construct) {
    auto* declaration = std::get_if<parser::OmpDeclareVariantDirective>(&construct.u);
    if (!declaration) return false;
    Specification& directive = declaration->v;
    CharBlock at = directive.source;
    const auto& arguments = directive.Arguments().v;
    const auto* both = arguments.empty()
                           ? nullptr
                           : std::get_if<parser::OmpBaseVariantNames>(&arguments.front().u);
    const parser::OmpObject* procedure = both ? &std::get<1>(both->t) : argumentOf(directive);
    if (!procedure)
      failAt(tree_.locate(at), "'declare variant' needs the variant's name in parentheses");
    CharBlock base = both ? rootOf(std::get<0>(both->t)).source : place.name;
    if (&place != &owner && base != place.name) return false;
    auto child = llvm::find_if(owner.children, [&](Scope& scope) { return scope.name == base; });
    // An external procedure's callers have to say it in their interface.
    if (&place == &owner && base == place.name) return true;
    if (isSpecificOfGeneric(base, *owner.declarations))
      failAt(tree_.locate(at),
             "a call through a generic name cannot reach a variant of '{0}'; give the generic name "
             "a procedure that calls '{0}'",
             base.ToString());
    Variant variant = readVariant(
        directive, child == owner.children.end() ? std::vector<CharBlock>() : child->dummies,
        tree_);
    variant.procedure = rootOf(*procedure).ToString();
    if (owner.module) {
      variant.module = owner.name.ToString();
      auto new_alias = [&] { return fmt::format("{}${}", variant.module, ++aliases_); };
      std::string alias = new_alias();
      addAlias(owner, at, alias, std::exchange(variant.procedure, alias));
      for (Trait& trait : variant.selector) {
        if (trait.name == "device_num")
          failAt(tree_.locate(at),
                 "a module's variant cannot be chosen by 'device_num'; use the default device");
        if (trait.set != Trait::Set::User) continue;
        trait.property = new_alias();
        addCondition(owner, at, trait.property, *trait.expression);
        callByName(trait);
      }
    }
    bases[base.ToString()].push_back(std::move(variant));
    return true;
  });
}

void VariantDeclarations::publish(Scope& module, const Bases& bases) {
  Exports& exports = modules_[module.name.ToString()] = {};
  for (const auto& entry : bases)
    (isPrivate(entry.first, *module.declarations) ? exports.hidden : exports.visible).insert(entry);
  if (bases.empty()) return;
  std::ostringstream list;
  list << kListStart;
  write(list, exports.visible, false);
  write(list, exports.hidden, true);
  addList(module, list.str());
}

void VariantDeclarations::enter(Scope& scope, Bases& bases) {
  if (!scope.ancestor.empty()) {
    const Exports& inherited = exportsOf(scope.ancestor.ToString());
    bases = inherited.visible;
    bases.insert(inherited.hidden.begin(), inherited.hidden.end());
  }
  std::erase_if(bases, [&](const auto& entry) {
    CharBlock name = entry.first;
    return llvm::is_contained(scope.dummies, name) ||
           typeDeclarationOf(*scope.declarations, name) ||
           (scope.name_is_result && scope.name == name) ||
           (scope.ancestor.empty() &&
            llvm::any_of(scope.children, [&](Scope& child) { return child.name == name; }));
  });
  addUsed(*scope.declarations, bases);
  aliases_ = 0;
  addDeclared(scope, scope, bases);
  for (Scope& child : scope.children) addDeclared(scope, child, bases);
  if (scope.module) publish(scope, bases);
}

}  // namespace ferry::flang
