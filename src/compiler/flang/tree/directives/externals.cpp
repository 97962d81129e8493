#include "compiler/flang/tree/directives/externals.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/flang/markers.h"

namespace ferry::flang {
namespace {

constexpr std::string_view kPointerType = "c_ptr";

unsigned kindOf(Passed type) { return type == Passed::Int32 ? 4 : 8; }

parser::DeclarationTypeSpec typeOf(Passed type) {
  if (type == Passed::String)
    return {parser::IntrinsicTypeSpec(parser::IntrinsicTypeSpec::Character(std::nullopt))};
  if (type != Passed::Pointer) return make::integerType(make::integer(kindOf(type)));
  return {parser::DeclarationTypeSpec::Type(
      parser::DerivedTypeSpec(make::name(kPointerType), std::list<parser::TypeParamSpec>()))};
}

parser::DeclarationConstruct dummy(CharBlock at, Passed type, const parser::Name& name) {
  parser::DeclarationConstruct entry = make::declaration(at, typeOf(type), name);
  auto& attributes = std::get<1>(declarationIn<parser::TypeDeclarationStmt>(entry)->t);
  if (type == Passed::String) {
    parser::SpecificationExpr one(wrap<parser::ScalarIntExpr>(make::integer(1)));
    attributes.emplace_back(parser::ArraySpec(listOf<parser::ExplicitShapeSpec>(
        parser::ExplicitShapeSpec(std::optional<parser::SpecificationExpr>(), std::move(one)))));
    attributes.emplace_back(parser::IntentSpec(parser::IntentSpec::Intent::In));
  } else if (type != Passed::Int64Variable) {
    attributes.emplace_back(parser::Value());
  }
  return entry;
}

parser::LanguageBindingSpec bindingTo(std::string_view function) {
  auto label = wrap<parser::ScalarDefaultCharConstantExpr>(make::string(std::string(function)));
  return {std::optional(std::move(label)), false};
}

parser::InterfaceBody functionBody(CharBlock at, const parser::Name& name, std::string_view label,
                                   std::list<parser::Name> dummies, SpecificationPart part) {
  auto first = make::pureFunction(at, name);
  std::get<2>(first.statement.t) = std::move(dummies);
  std::get<3>(first.statement.t).emplace(bindingTo(label), std::nullopt);
  return {
      parser::InterfaceBody::Function(std::move(first), Indirection(std::move(part)),
                                      make::statement(at, parser::EndFunctionStmt(std::nullopt)))};
}

parser::InterfaceBody subroutineBody(CharBlock at, parser::Name name, std::string_view label,
                                     const std::list<parser::Name>& dummies,
                                     SpecificationPart part) {
  std::list<parser::DummyArg> arguments;
  for (const parser::Name& dummy : dummies) arguments.emplace_back(parser::Name(dummy));
  parser::SubroutineStmt first(std::list<parser::PrefixSpec>(), parser::Name(name),
                               std::move(arguments), std::optional(bindingTo(label)));
  return {parser::InterfaceBody::Subroutine(
      make::statement(at, std::move(first)), Indirection(std::move(part)),
      make::statement(at, parser::EndSubroutineStmt(std::nullopt)))};
}

}  // namespace

parser::Name Externals::declare(std::string_view function, const std::list<Argument>& arguments,
                                std::optional<Passed> result) {
  parser::Name name = make::uniqueName("runtime");
  SpecificationPart part = make::declarations(at_, {});
  std::list<parser::Name> dummies;
  for (const Argument& argument : arguments)
    entriesOf(part).push_back(
        dummy(at_, argument.as, dummies.emplace_back(make::uniqueName("dummy"))));
  if (result) entriesOf(part).push_back(make::declaration(at_, typeOf(*result), name));
  if (result == Passed::Pointer)
    make::addUse(part, at_, "iso_c_binding", kPointerType, kPointerType);
  parser::InterfaceBody body = result
                                   ? functionBody(at_, name, function, dummies, std::move(part))
                                   : subroutineBody(at_, name, function, dummies, std::move(part));
  parser::InterfaceBlock interface(
      make::statement(at_, parser::InterfaceStmt(std::optional<parser::GenericSpec>())),
      listOf<parser::InterfaceSpecification>(std::move(body)),
      make::statement(at_, parser::EndInterfaceStmt(std::nullopt)));
  declarations_.emplace_back(parser::SpecificationConstruct(Indirection(std::move(interface))));
  return name;
}

std::list<Expr> Externals::actuals(std::list<Argument>& arguments) {
  std::list<Expr> values;
  for (auto& [as, value] : arguments)
    values.push_back(as == Passed::Int32 || as == Passed::Int64
                         ? make::variable(variable(kindOf(as), std::move(value)))
                         : std::move(value));
  return values;
}

Statement Externals::marker(std::string_view name, std::list<Expr> variables,
                            const std::vector<int>& constants) {
  // Flang would compare the arguments of calls that have one name.
  parser::Name unique = make::uniqueName(name);
  declarations_.push_back(make::specification(at_, parser::ExternalStmt({unique})));
  Statement call = make::call(at_, unique, std::move(variables));
  for (int constant : constants)
    std::get<1>(actionIn<parser::CallStmt>(call)->call.t)
        .emplace_back(std::optional<parser::Keyword>(),
                      parser::ActualArg(parser::ActualArg::PercentVal(make::integer(constant, 4))));
  return call;
}

Expr Externals::hasTrait(std::string_view selector, std::string_view property) {
  auto fits_name = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  if (!llvm::all_of(property, fits_name)) return make::logical(false);
  return make::binary<Expr::NE>(
      result(Passed::Int32, fmt::format("{}{}_{}", markers::kHasTrait, selector, property)),
      make::integer(0));
}

Expr Externals::intrinsic(std::string_view function, Expr argument) {
  declarations_.push_back(make::specification(at_, parser::IntrinsicStmt({make::name(function)})));
  return make::function(function, std::move(argument));
}

parser::Name Externals::variable(unsigned kind, Expr value) {
  parser::Name name = make::uniqueName("value");
  declarations_.push_back(make::declaration(at_, make::integerType(make::integer(kind)), name));
  atStart(make::assignment(at_, make::variable(name), std::move(value)));
  return name;
}

Statement Externals::around(Block body) {
  if (declarations_.empty()) return make::sequence(at_, std::move(body));
  body.splice(body.begin(), start_);
  return make::block(at_, std::move(declarations_), std::move(body));
}

namespace make {

SpecificationPart declarations(CharBlock at, std::list<parser::DeclarationConstruct> entries) {
  Statement holder = block(at, std::move(entries), {});
  return std::move(*declarationsOf(holder));
}

void addUse(SpecificationPart& part, CharBlock at, std::string_view module, std::string_view local,
            std::string_view original) {
  Statement holder = block(at, {}, {});
  use(holder, module, name(local), original);
  usesOf(part).splice(usesOf(part).end(), usesOf(*declarationsOf(holder)));
}

parser::Statement<parser::FunctionStmt> pureFunction(CharBlock at, parser::Name name) {
  return statement(at, parser::FunctionStmt(listOf<parser::PrefixSpec>(parser::PrefixSpec::Pure()),
                                            parser::Name(name), std::list<parser::Name>(),
                                            std::optional<parser::Suffix>()));
}

}  // namespace make
}  // namespace ferry::flang
