// Flang ignores `declare variant` and cannot lower `dispatch`. Here each call of a base procedure
// gets the variant that its context selects. If that is not known yet, the statement is repeated:
//
//   y = f(x)        -->        if (<kind is gpu>) then
//                                y = f_gpu(x)
//                              else
//                                y = f(x)
//                              end if
#include "compiler/flang/tree/variants/declarations.h"
#include "compiler/flang/tree/variants/variants.h"

namespace ferry::flang {
namespace {

using Names = std::set<std::string>;

parser::Name* calleeOf(parser::Call& call) {
  return std::get_if<parser::Name>(&std::get<0>(call.t).u);
}

// Leaves out the statements inside a construct.
void forOwnCalls(Statement& statement, const std::function<void(parser::Name&)>& action) {
  std::vector<Block*> blocks = blocksOf(statement);
  std::vector<Block> aside(blocks.size());
  for (auto [block, spare] : llvm::zip(blocks, aside)) block->swap(spare);
  visit(statement, {.call = [&](parser::Call& call) {
          if (parser::Name* callee = calleeOf(call)) action(*callee);
        }});
  for (auto [block, spare] : llvm::zip(blocks, aside)) block->swap(spare);
}

// Whether an IF construct can take its place.
bool canRepeat(Statement& statement, Statement* parent) {
  bool is_labelled = false;
  if (blocksOf(statement).empty())
    visit(statement,
          {.label = [&](parser::Label&, bool is_definition) { is_labelled |= is_definition; }});
  auto* executable = std::get_if<parser::ExecutableConstruct>(&statement.u);
  Specification* around = parent ? anyDirectiveOf(*parent) : nullptr;
  return !is_labelled && executable &&
         !std::holds_alternative<parser::Statement<Indirection<parser::LabelDoStmt>>>(
             executable->u) &&
         !(around && (hasLeaf(*around, Directive::OMPD_atomic) ||
                      hasLeaf(*around, Directive::OMPD_workshare) ||
                      (constructIn<parser::OpenMPLoopConstruct>(*parent) &&
                       blocksOf(*parent).front()->size() == 1)));
}

// Null unless the statement is a CALL, or assigns a function's result.
parser::Call* dispatchedCall(Statement& statement) {
  if (auto* call = actionIn<parser::CallStmt>(statement)) return &call->call;
  auto* assignment = actionIn<parser::AssignmentStmt>(statement);
  auto* result =
      assignment
          ? std::get_if<Indirection<parser::FunctionReference>>(&std::get<Expr>(assignment->t).u)
          : nullptr;
  return result ? &result->value().v : nullptr;
}

void adjustArguments(parser::Call& call, const Variant& variant, Specification& dispatch,
                     Externals& externals) {
  std::set<CharBlock> on_device;
  for (Clause& clause : clausesOf(dispatch))
    if (std::holds_alternative<Clause::IsDevicePtr>(clause.u))
      visit(clause, {.name = [&](parser::Name& name) { on_device.insert(name.source); }});
  auto& arguments = std::get<1>(call.t);
  for (auto [place, argument] : llvm::enumerate(arguments)) {
    auto& [keyword, actual] = argument.t;
    auto* value = std::get_if<Indirection<Expr>>(&actual.u);
    if (!value || (nameOf(value->value()) && on_device.contains(nameOf(value->value())->source)))
      continue;
    for (const auto& [number, name] : variant.device_pointers)
      if (keyword ? keyword->v.ToString() == name : place == number)
        value->value() = externals.result(Passed::Pointer, "__ferry_dispatch_pointer",
                                          Argument{Passed::Pointer, std::move(value->value())});
  }
  for (size_t i = 0; i < variant.interops; i++)
    arguments.emplace_back(
        std::optional<parser::Keyword>(),
        parser::ActualArg(externals.result(Passed::Int64, "__ferry_dispatch_interop")));
}

class Substitution {
 public:
  explicit Substitution(Tree& tree) : tree_(tree), declarations_(tree), chooser_(tree) {}

  void inScope(Scope& scope, Bases bases, const Context& context = {}) {
    declarations_.enter(scope, bases);
    if (scope.body) inBlock(*scope.body, nullptr, bases, context);
    for (Scope& child : scope.children) inScope(child, bases);
  }

 private:
  void inBlock(Block& block, Statement* parent, const Bases& bases, const Context& context) {
    for (Statement& statement : block) {
      if (auto* dispatch = constructIn<parser::OpenMPDispatchConstruct>(statement)) {
        statement = lowerDispatch(*dispatch, bases, context);
        continue;
      }
      // The inside comes first, so that any copies have it done.
      for (Block* inner : blocksOf(statement))
        if (SpecificationPart* part = declarationsOf(statement)) {
          Scope scope{.declarations = part, .body = inner};
          inScope(scope, bases, context);
        } else {
          inBlock(*inner, &statement, withoutAssociateNames(statement, bases),
                  contextInside(statement, context));
        }
      if (!bases.empty()) inStatement(statement, parent, bases, context, {});
    }
  }

  static Bases withoutAssociateNames(Statement& statement, Bases bases) {
    if (auto* construct = fortranConstructIn<parser::AssociateConstruct>(statement))
      for (parser::Association& association : std::get<1>(std::get<0>(construct->t).statement.t))
        bases.erase(std::get<parser::Name>(association.t).ToString());
    return bases;
  }

  std::vector<Candidate> rank(const std::vector<Variant>& variants, const Context& context) {
    std::vector<const Selector*> selectors;
    selectors.reserve(variants.size());
    for (const Variant& variant : variants) selectors.push_back(&variant.selector);
    return chooser_.rank(selectors, context);
  }

  // The calls of the bases in `settled` stay as they are.
  void inStatement(Statement& statement, Statement* parent, const Bases& bases,
                   const Context& context, Names settled) {
    CharBlock base;
    forOwnCalls(statement, [&](parser::Name& callee) {
      if (bases.contains(callee.ToString()) && !settled.contains(callee.ToString()))
        base = callee.source;
    });
    if (base.empty()) return;
    settled.insert(base.ToString());
    const std::vector<Variant>& variants = bases.at(base.ToString());
    std::vector<Candidate> candidates = rank(variants, context);
    auto substitute = [&](Statement& own, std::optional<size_t> index, Statement* around) {
      forOwnCalls(own, [&](parser::Name& callee) {
        if (index && callee.source == base) callee = make::name(variants[*index].procedure);
      });
      inStatement(own, around, bases, context, settled);
    };
    if (candidates.empty() || candidates.front().tests.empty())
      return substitute(statement,
                        candidates.empty() ? std::nullopt : std::optional(candidates.front().index),
                        parent);
    if (!canRepeat(statement, parent))
      failAt(tree_.locate(base),
             "the variant of '{}' cannot be chosen in this place; call it in a statement of its "
             "own, with no label",
             base.ToString());
    Block original = listOf<Statement>(std::move(statement));
    bool is_first = true;
    statement = chooser_.choose(base, candidates, [&](std::optional<size_t> index) {
      Block own = chooser_.duplicate(original);
      if (std::exchange(is_first, false)) own.swap(original);
      substitute(own.front(), index, nullptr);
      return own;
    });
  }

  Statement dispatchTo(Statement& statement, Specification& dispatch, const Bases& bases,
                       const Context& context, bool is_in_context) {
    parser::Name* callee = calleeOf(*dispatchedCall(statement));
    auto base = callee ? bases.find(callee->ToString()) : bases.end();
    Context own_context = context;
    if (is_in_context) own_context.push_back(Directive::OMPD_dispatch);
    auto build = [&](std::optional<size_t> index) {
      Externals externals(dispatch.source);
      Statement own = copy(statement);
      if (index) {
        parser::Call& call = *dispatchedCall(own);
        *calleeOf(call) = make::name(base->second[*index].procedure);
        adjustArguments(call, base->second[*index], dispatch, externals);
      }
      inStatement(own, nullptr, bases, context, callee ? Names{callee->ToString()} : Names());
      return listOf<Statement>(externals.around(listOf<Statement>(std::move(own))));
    };
    return chooser_.choose(
        dispatch.source,
        base == bases.end() ? std::vector<Candidate>() : rank(base->second, own_context), build);
  }

  Statement lowerDispatch(parser::OpenMPDispatchConstruct& construct, const Bases& bases,
                          const Context& context) {
    auto& [directive, body, end] = construct.t;
    CharBlock at = directive.source;
    if (body.size() != 1 || !dispatchedCall(body.front()))
      failAt(
          tree_.locate(at),
          "'dispatch' applies to one CALL statement, or to the assignment of a function's result");
    Statement call = dispatchTo(body.front(), directive, bases, context, true);
    auto unless = [&](auto* clause, Statement instead) {
      call = make::ifThen(at, copy(unwrap(*clause)), listOf<Statement>(std::move(instead)),
                          listOf<Statement>(std::move(call)));
    };
    if (auto* clause = findClause<Clause::Nocontext>(directive))
      unless(clause, dispatchTo(body.front(), directive, bases, context, false));
    if (auto* clause = findClause<Clause::Novariants>(directive))
      unless(clause, copy(body.front()));

    Externals externals(at);
    Block steps;
    if (std::list<Clause> waits = takeClauses<Clause::Depend>(directive); !waits.empty())
      steps.push_back(
          make::construct(make::directive(at, Directive::OMPD_taskwait, std::move(waits))));
    Block begin = listOf<Statement>(externals.call("__ferry_dispatch_begin"));
    if (auto* device = findClause<Clause::Device>(directive))
      begin.push_back(
          externals.call("__ferry_dispatch_device",
                         Argument{Passed::Int64, copy(unwrap(std::get<1>(device->v.t)))}));
    steps.push_back(make::ifThen(at, externals.hasTrait("kind", "host"), std::move(begin)));
    steps.push_back(std::move(call));
    steps.push_back(make::ifThen(at, externals.hasTrait("kind", "host"),
                                 listOf<Statement>(externals.call("__ferry_dispatch_end"))));
    return externals.around(std::move(steps));
  }

  Tree& tree_;
  VariantDeclarations declarations_;
  Chooser chooser_;
};

}  // namespace

void substituteVariants(Tree& tree) {
  Substitution substitution(tree);
  for (Scope& unit : scopesOf(tree.program)) substitution.inScope(unit, {});
}

}  // namespace ferry::flang
