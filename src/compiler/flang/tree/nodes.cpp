#include "compiler/flang/tree/nodes.h"

#include <fmt/format.h>

#include <set>

namespace ferry::flang {

const parser::Name* nameOf(const Expr& expression) {
  const auto* designator = std::get_if<Indirection<parser::Designator>>(&expression.u);
  const auto* data = designator ? std::get_if<parser::DataRef>(&designator->value().u) : nullptr;
  return data ? std::get_if<parser::Name>(&data->u) : nullptr;
}

namespace make {
namespace {

// The tree only points to its characters.
CharBlock keep(std::string_view spelling) {
  static std::set<std::string> spellings;
  return *spellings.emplace(spelling).first;
}

std::optional<parser::Name> unnamed() { return std::nullopt; }

template <typename Node>
parser::Statement<Node> line(CharBlock at, Node node) {
  parser::Statement<Node> statement(std::nullopt, std::move(node));
  statement.source = at;
  return statement;
}

template <typename Construct>
Statement executable(Construct construct) {
  return {parser::ExecutableConstruct(Indirection<Construct>(std::move(construct)))};
}

std::list<parser::ActualArgSpec> actuals(std::list<Expr> arguments) {
  std::list<parser::ActualArgSpec> list;
  for (Expr& argument : arguments)
    list.emplace_back(std::optional<parser::Keyword>(), parser::ActualArg(std::move(argument)));
  return list;
}

template <typename Construct>
Statement blockConstruct(Specification directive, Block body) {
  Specification end = make::directive(directive.source, directive.DirId());
  return executable(parser::OpenMPConstruct(
      Construct(parser::OmpBeginDirective(std::move(directive)), std::move(body),
                std::optional(parser::OmpEndDirective(std::move(end))))));
}

template <typename Construct>
Statement standalone(Specification directive) {
  return executable(
      parser::OpenMPConstruct(parser::OpenMPStandaloneConstruct(Construct(std::move(directive)))));
}

}  // namespace

parser::Name name(std::string_view spelling) { return {keep(spelling)}; }

parser::Name uniqueName(std::string_view hint) {
  static int count = 0;
  return name(fmt::format("{}.{}", hint, ++count));
}

parser::Designator designator(const parser::Name& name) {
  parser::Designator designator{parser::DataRef(parser::Name{name.source})};
  designator.source = name.source;
  return designator;
}

parser::OmpObject item(const parser::Name& name) { return {designator(name)}; }

Expr variable(const parser::Name& name) {
  Expr expression(designator(name));
  expression.source = name.source;
  return expression;
}

Expr integer(int64_t number, unsigned kind) {
  if (number < 0) return parentheses(Expr(Expr::Negate(integer(-number, kind))));
  std::optional<parser::KindParam> suffix;
  if (kind != 0) suffix.emplace(uint64_t{kind});
  return {parser::LiteralConstant(
      parser::IntLiteralConstant(keep(std::to_string(number)), std::move(suffix)))};
}

Expr logical(bool value) {
  return {parser::LiteralConstant(
      parser::LogicalLiteralConstant(bool{value}, std::optional<parser::KindParam>()))};
}

Expr parentheses(Expr inner) { return {Expr::Parentheses(std::move(inner))}; }

Expr negation(Expr condition) { return {Expr::NOT(std::move(condition))}; }

Expr reference(const parser::Name& function, std::list<Expr> arguments) {
  return Expr(parser::FunctionReference(parser::Call(
      parser::ProcedureDesignator(parser::Name{function.source}), actuals(std::move(arguments)))));
}

Statement action(CharBlock at, parser::ActionStmt action) {
  return {parser::ExecutableConstruct(line(at, std::move(action)))};
}

Statement assignment(CharBlock at, Expr variable, Expr value) {
  auto* designator = std::get_if<Indirection<parser::Designator>>(&variable.u);
  parser::Variable left =
      designator ? parser::Variable(std::move(*designator))
                 : std::move(std::get<Indirection<parser::FunctionReference>>(variable.u));
  return action(at, Indirection(parser::AssignmentStmt(std::move(left), std::move(value))));
}

Statement call(CharBlock at, const parser::Name& subroutine, std::list<Expr> arguments) {
  return action(at, Indirection(parser::CallStmt(parser::Name{subroutine.source}, std::nullopt,
                                                 actuals(std::move(arguments)))));
}

Statement ifThen(CharBlock at, Expr condition, Block then, Block otherwise) {
  using If = parser::IfConstruct;
  std::optional<If::ElseBlock> last;
  if (!otherwise.empty()) last.emplace(line(at, parser::ElseStmt(unnamed())), std::move(otherwise));
  parser::IfThenStmt first(unnamed(), wrap<parser::ScalarLogicalExpr>(std::move(condition)));
  return executable(If(line(at, std::move(first)), std::move(then), std::list<If::ElseIfBlock>(),
                       std::move(last), line(at, parser::EndIfStmt(unnamed()))));
}

Statement loop(CharBlock at, const parser::Name& index, Expr first, Expr last,
               std::optional<Expr> step, Block body) {
  using Bound = parser::ScalarExpr;
  std::optional<Bound> stride;
  if (step) stride = wrap<Bound>(std::move(*step));
  parser::LoopControl control(
      parser::LoopControl::Bounds(parser::Name{index.source}, wrap<Bound>(std::move(first)),
                                  wrap<Bound>(std::move(last)), std::move(stride)));
  parser::NonLabelDoStmt begin(unnamed(), std::optional<parser::Label>(),
                               std::optional(std::move(control)));
  return executable(parser::DoConstruct(line(at, std::move(begin)), std::move(body),
                                        line(at, parser::EndDoStmt(unnamed()))));
}

parser::Association association(const parser::Name& name, Expr selector) {
  return {parser::Name{name.source}, parser::Selector(std::move(selector))};
}

Statement associate(CharBlock at, std::list<parser::Association> associations, Block body) {
  return executable(parser::AssociateConstruct(
      line(at, parser::AssociateStmt(unnamed(), std::move(associations))), std::move(body),
      line(at, parser::EndAssociateStmt(unnamed()))));
}

parser::DeclarationTypeSpec integerType(std::optional<Expr> kind) {
  std::optional<parser::KindSelector> selector;
  if (kind) selector.emplace(wrap<parser::ScalarIntConstantExpr>(std::move(*kind)));
  return {parser::IntrinsicTypeSpec(parser::IntegerTypeSpec(std::move(selector)))};
}

parser::DeclarationTypeSpec logicalType() {
  return {parser::IntrinsicTypeSpec(parser::IntrinsicTypeSpec::Logical(std::nullopt))};
}

parser::DeclarationConstruct declaration(CharBlock at, parser::DeclarationTypeSpec type,
                                         const parser::Name& name) {
  parser::EntityDecl entity(parser::Name{name.source}, std::optional<parser::ArraySpec>(),
                            std::optional<parser::CoarraySpec>(),
                            std::optional<parser::CharLength>(),
                            std::optional<parser::Initialization>());
  parser::TypeDeclarationStmt statement(std::move(type), std::list<parser::AttrSpec>(),
                                        listOf<parser::EntityDecl>(std::move(entity)));
  return {parser::SpecificationConstruct(line(at, Indirection(std::move(statement))))};
}

Statement block(CharBlock at, std::list<parser::DeclarationConstruct> declarations, Block body) {
  parser::SpecificationPart part(std::list<parser::OpenACCDeclarativeConstruct>(),
                                 std::list<parser::OpenMPDeclarativeConstruct>(),
                                 std::list<Indirection<parser::CompilerDirective>>(),
                                 std::list<parser::Statement<Indirection<parser::UseStmt>>>(),
                                 std::list<parser::Statement<Indirection<parser::ImportStmt>>>(),
                                 parser::ImplicitPart(std::list<parser::ImplicitPartStmt>()),
                                 std::move(declarations));
  return executable(parser::BlockConstruct(
      line(at, parser::BlockStmt(unnamed())), parser::BlockSpecificationPart(std::move(part)),
      std::move(body), line(at, parser::EndBlockStmt(unnamed()))));
}

void use(Statement& block, std::string_view module, const parser::Name& local,
         std::string_view original) {
  auto& [begin, part, body, end] = fortranConstructIn<parser::BlockConstruct>(block)->t;
  parser::Rename rename(parser::Rename::Names(parser::Name{local.source}, name(original)));
  parser::UseStmt statement(std::nullopt, name(module), listOf<parser::Only>(std::move(rename)));
  std::get<std::list<parser::Statement<Indirection<parser::UseStmt>>>>(part.v.t).push_back(
      line(begin.source, Indirection(std::move(statement))));
}

Specification directive(CharBlock at, Directive name, std::list<Clause> clauses) {
  Specification directive(parser::OmpDirectiveName(name), std::optional<parser::OmpArgumentList>(),
                          std::optional(parser::OmpClauseList(std::move(clauses))),
                          Specification::Flags());
  directive.source = at;
  return directive;
}

Statement construct(Specification directive, Block body) {
  using llvm::omp::Association;
  switch (directive.DirId()) {
    case Directive::OMPD_atomic:
      return blockConstruct<parser::OpenMPAtomicConstruct>(std::move(directive), std::move(body));
    case Directive::OMPD_critical:
      return blockConstruct<parser::OpenMPCriticalConstruct>(std::move(directive), std::move(body));
    case Directive::OMPD_flush:
      return standalone<parser::OpenMPFlushConstruct>(std::move(directive));
    default: break;
  }
  Association association = llvm::omp::getDirectiveAssociation(directive.DirId());
  if (association == Association::None && body.empty())
    return standalone<parser::OpenMPSimpleStandaloneConstruct>(std::move(directive));
  if (association != Association::LoopNest)
    return blockConstruct<parser::OmpBlockConstruct>(std::move(directive), std::move(body));
  parser::OpenMPLoopConstruct loop{parser::OmpBeginLoopDirective(std::move(directive))};
  std::get<Block>(loop.t) = std::move(body);
  return executable(parser::OpenMPConstruct(std::move(loop)));
}

}  // namespace make
}  // namespace ferry::flang
