// Flang cannot lower `atomic compare`. The exchange becomes a marker for fir/atomic_compare.cpp,
// and the construct's own statements then capture from the values that it found and left:
//
//   !$omp atomic compare capture        call compare_and_swap(x, e, d, before, after)
//   if (x == e) then                    if (before == e) then
//     x = d                      -->      continue
//   else                                else
//     v = x                               v = before
//   end if                              end if
#include "compiler/flang/markers.h"
#include "compiler/flang/tree/directives/directives.h"
#include "compiler/flang/tree/directives/externals.h"

namespace ferry::flang {
namespace {

using Assignment = parser::AssignmentStmt;
using markers::Relation;

bool isSpeltAlike(CharBlock first, CharBlock second) {
  auto letters = [](CharBlock text) {
    std::string kept = text.ToString();
    std::erase(kept, ' ');
    return kept;
  };
  return letters(first) == letters(second);
}

Expr& withoutParentheses(Expr& expression) {
  auto* inner = std::get_if<Expr::Parentheses>(&expression.u);
  return inner ? withoutParentheses(inner->v.value()) : expression;
}

// The parts of the construct, each null if it has none.
struct Parts {
  Expr* condition = nullptr;
  Assignment* update = nullptr;
  parser::ActionStmt* update_statement = nullptr;
  std::vector<Expr*> reads_before, reads_after;  // the right sides of the other assignments
};

// False if it has a statement that does not belong.
bool read(Block& block, Parts& parts) {
  for (Statement& statement : block) {
    if (auto* assignment = actionIn<Assignment>(statement)) {
      (parts.condition ? parts.reads_after : parts.reads_before)
          .push_back(&std::get<Expr>(assignment->t));
      continue;
    }
    if (parts.condition) return false;
    if (auto* test = actionIn<parser::IfStmt>(statement)) {
      parts.condition = &unwrap(std::get<0>(test->t));
      parts.update_statement = &std::get<1>(test->t).statement;
    } else if (auto* choice = fortranConstructIn<parser::IfConstruct>(statement)) {
      auto& [first, then, others, otherwise, last] = choice->t;
      if (then.size() != 1 || !actionIn<Assignment>(then.front()) || !others.empty()) return false;
      if (otherwise && (!read(std::get<Block>(otherwise->t), parts) || parts.condition))
        return false;
      parts.condition = &unwrap(std::get<1>(first.statement.t));
      parts.update_statement = &std::get<0>(std::get<0>(then.front().u).u).statement;
    } else {
      return false;
    }
    auto* update = std::get_if<Indirection<Assignment>>(&parts.update_statement->u);
    if (!update) return false;
    parts.update = &update->value();
  }
  return true;
}

struct Comparison {
  Expr* variable;
  Expr* expected;
  Relation relation;
};

std::optional<Comparison> comparisonIn(Expr& condition, CharBlock variable) {
  auto& form = withoutParentheses(condition).u;
  Expr::IntrinsicBinary *less = std::get_if<Expr::LT>(&form),
                        *greater = std::get_if<Expr::GT>(&form), *both = less ? less : greater;
  if (!both) both = std::get_if<Expr::EQ>(&form);
  if (!both) both = std::get_if<Expr::EQV>(&form);
  if (!both) return std::nullopt;
  Expr *left = &std::get<0>(both->t).value(), *right = &std::get<1>(both->t).value();
  if (!isSpeltAlike(left->source, variable)) {
    std::swap(left, right);
    std::swap(less, greater);
  }
  if (!isSpeltAlike(left->source, variable)) return std::nullopt;
  return Comparison{left, right,
                    less      ? Relation::Less
                    : greater ? Relation::Greater
                              : Relation::Equal};
}

// Moves the values out of the statements, which then use their names.
class Names {
 public:
  Expr give(Expr value) {
    parser::Name name = make::uniqueName("atomic");
    associations.push_back(make::association(name, std::move(value)));
    return make::variable(name);
  }

  std::list<parser::Association> associations;
};

// None if the statements have no form that OpenMP allows.
std::optional<Statement> lower(CharBlock at, Block& body, Parts& parts, bool is_ordered) {
  CharBlock variable = std::get<parser::Variable>(parts.update->t).GetSource();
  std::optional<Comparison> comparison = comparisonIn(*parts.condition, variable);
  // As in `r = x == e` before `if (r)`.
  llvm::erase_if(parts.reads_before, [&](Expr* value) {
    return !comparison && (comparison = comparisonIn(*value, variable));
  });
  auto is_variable = [&](Expr* value) { return isSpeltAlike(value->source, variable); };
  if (!comparison || !llvm::all_of(parts.reads_before, is_variable) ||
      !llvm::all_of(parts.reads_after, is_variable))
    return std::nullopt;

  Names outer, inner;
  Expr x = outer.give(std::move(*comparison->variable));
  Expr expected = outer.give(make::parentheses(std::move(*comparison->expected)));
  Expr desired = outer.give(make::parentheses(std::move(std::get<Expr>(parts.update->t))));
  Expr before = inner.give(make::parentheses(copy(x))),
       after = inner.give(make::parentheses(copy(x)));
  *comparison->variable = copy(before);
  *comparison->expected = copy(expected);
  for (Expr* value : parts.reads_before) *value = copy(before);
  for (Expr* value : parts.reads_after) *value = copy(after);
  *parts.update_statement = parser::ContinueStmt();

  Externals externals(at);
  body.push_front(
      externals.marker(markers::kCompareAndSwap,
                       listOf<Expr>(std::move(x), std::move(expected), std::move(desired),
                                    std::move(before), std::move(after)),
                       {static_cast<int>(comparison->relation), is_ordered}));
  Statement whole = make::associate(at, std::move(inner.associations),
                                    listOf<Statement>(externals.around(std::move(body))));
  return make::associate(at, std::move(outer.associations), listOf<Statement>(std::move(whole)));
}

}  // namespace

void markAtomicComparisons(Tree& tree) {
  bool has_default_order = false;
  visit(tree.program, {.directive = [&](Specification& directive) {
          has_default_order |= findClause<Clause::AtomicDefaultMemOrder>(directive) != nullptr;
        }});
  forEachStatement(tree, [&](Statement& statement) {
    auto* atomic = constructIn<parser::OpenMPAtomicConstruct>(statement);
    if (!atomic) return;
    auto& [directive, body, end] = atomic->t;
    if (takeClauses<Clause::Compare>(directive).empty()) return;
    bool is_ordered =
        findClause<Clause::SeqCst>(directive) || findClause<Clause::AcqRel>(directive) ||
        findClause<Clause::Acquire>(directive) || findClause<Clause::Release>(directive) ||
        findClause<Clause::Fail>(directive) ||
        (has_default_order && !findClause<Clause::Relaxed>(directive));
    removeClauses<Clause::Fail>(directive);
    Parts parts;
    bool is_valid = read(body, parts);
    if (is_valid && !parts.update) return;  // a plain update, with `min` or `max`
    std::optional<Statement> lowered =
        is_valid ? lower(directive.source, body, parts, is_ordered) : std::nullopt;
    if (!lowered)
      failAt(tree.locate(directive.source),
             "'atomic compare' needs a statement such as 'if (x == e) x = d', and may capture only "
             "x or the result of the comparison");
    statement = std::move(*lowered);
  });
}

}  // namespace ferry::flang
