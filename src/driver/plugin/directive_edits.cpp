// Repairs to what Clang 22 decides while it parses a directive, made to the directive's tokens.
//
// Since OpenMP 5.0, a variable in a `lastprivate` or `linear` clause of a combined target construct
// is also mapped `tofrom`. Clang passes such a scalar by value, so its result never comes back.
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include <utility>
#include <vector>

#include "driver/plugin/repairs.h"

namespace ferry::driver {
namespace {

using namespace clang;
using Tokens = std::vector<Token>;

bool isWord(const Token& token, StringRef word) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
}

// The variables that the clauses called `name` list: `a` and `b` for map(to: a[0:n], b).
Tokens variablesOf(const Tokens& directive, StringRef name) {
  Tokens variables, listed;
  int depth = 0;
  bool inside = false;
  for (size_t at = 1; at < directive.size(); at++) {
    const Token &token = directive[at], &before = directive[at - 1];
    if (token.isOneOf(tok::l_paren, tok::l_square) && depth++ == 0) inside = isWord(before, name);
    if (token.isOneOf(tok::r_paren, tok::r_square)) depth--;
    // Modifiers end at the colon, except in `linear`, where they start at it.
    if (token.is(tok::colon) && depth == 1 && name == "linear") inside = false;
    if (token.is(tok::colon) && depth == 1 && name != "linear") listed.clear();
    if (inside && depth == 1 && token.is(tok::identifier) &&
        before.isOneOf(tok::l_paren, tok::comma, tok::colon) &&
        directive[at + 1].isOneOf(tok::r_paren, tok::comma, tok::colon, tok::l_square))
      listed.push_back(token);
    if (depth == 0) llvm::append_range(variables, std::exchange(listed, {}));
  }
  return variables;
}

// The positions of each clause's parentheses.
std::vector<std::pair<ptrdiff_t, ptrdiff_t>> clausesOf(const Tokens& directive) {
  std::vector<std::pair<ptrdiff_t, ptrdiff_t>> clauses;
  ptrdiff_t first = 0;
  int depth = 0;
  for (auto [at, token] : llvm::enumerate(directive)) {
    if (token.is(tok::l_paren) && depth++ == 0) first = at;
    if (token.is(tok::r_paren) && --depth == 0) clauses.emplace_back(first, at);
  }
  return clauses;
}

// The position before the directive in when(selector: ...) or otherwise(...).
ptrdiff_t startOfVariant(const Tokens& metadirective, ptrdiff_t first, ptrdiff_t last) {
  int depth = 0;
  for (ptrdiff_t at = first + 1; at < last; at++) {
    depth += metadirective[at].isOneOf(tok::l_paren, tok::l_brace);
    depth -= metadirective[at].isOneOf(tok::r_paren, tok::r_brace);
    if (depth == 0 && metadirective[at].is(tok::colon)) return at;
  }
  return first;
}

// Runs Clang's own handler of `#pragma omp`, and edits the tokens that it leaves for the parser.
class DirectiveEditor : public PragmaHandler {
 public:
  DirectiveEditor(CompilerInstance& compiler, PragmaHandler& original)
      : PragmaHandler("omp"), compiler_(compiler), original_(original) {}

  void HandlePragma(Preprocessor& lexer, PragmaIntroducer introducer, Token& first) override {
    original_.HandlePragma(lexer, introducer, first);
    Tokens directive;
    for (int depth = 0; directive.empty() || depth > 0;) {
      lexer.Lex(directive.emplace_back());
      depth += directive.back().is(tok::annot_pragma_openmp);
      depth -= directive.back().isOneOf(tok::annot_pragma_openmp_end, tok::eof);
    }
    edit(directive);

    auto stream = std::make_unique<Token[]>(directive.size());
    llvm::copy(directive, stream.get());
    lexer.EnterTokenStream(std::move(stream), directive.size(), /*DisableMacroExpansion=*/true,
                           /*IsReinject=*/false);
  }

 private:
  // The first and the last token only delimit it.
  void edit(Tokens& directive) const {
    if (directive.size() <= 2) return;
    if (isWord(directive[1], "target")) {
      for (const Token& variable : unmappedResults(directive)) addMap(directive, variable);
      dropConditionalNowait(directive);
    }
    if (!isWord(directive[1], "metadirective")) return;
    warnOfRunTimeSelectors(directive);
    std::vector clauses = clausesOf(directive);
    for (auto [first, last] : llvm::reverse(clauses)) {
      first = startOfVariant(directive, first, last);
      Tokens variant(directive.begin() + first, directive.begin() + last + 1);
      edit(variant);
      directive.insert(directive.begin() + last, variant.begin() + (last - first),
                       variant.end() - 1);
    }
  }

  // Clang defers the region whatever the condition is. Never deferring it is always right.
  void dropConditionalNowait(Tokens& directive) const {
    for (auto [first, last] : clausesOf(directive)) {
      if (!isWord(directive[first - 1], "nowait")) continue;
      if (last - first == 2 && isTrue(directive[first + 1])) return;
      warn(compiler_, directive[first - 1].getLocation(),
           "Clang cannot compile the condition of 'nowait', so this directive always waits");
      directive.erase(directive.begin() + first - 1, directive.begin() + last + 1);
      return;
    }
  }

  bool isTrue(const Token& token) const {
    std::string text = compiler_.getPreprocessor().getSpelling(token);
    return text == "1" || text == "true";
  }

  void warnOfRunTimeSelectors(const Tokens& metadirective) const {
    int depth = 0;  // within the selector
    for (size_t at = 1; at < metadirective.size(); at++) {
      const Token &token = metadirective[at], &before = metadirective[at - 1];
      bool opens = isWord(before, "condition") || isWord(before, "device_num");
      if (token.is(tok::l_paren) && (depth > 0 || opens)) depth++;
      if (token.is(tok::r_paren) && depth > 0) depth--;
      if (depth > 0 && token.is(tok::identifier) && isKnownOnlyAtRunTime(token))
        return warn(compiler_, token.getLocation(),
                    "Clang chooses the variant when it compiles, so this selector never matches; "
                    "choose with an 'if' statement");
    }
  }

  bool isKnownOnlyAtRunTime(const Token& name) const {
    const ValueDecl* value = valueCalled(name);
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(value))
      return !function->isConstexpr() && function->getBuiltinID() == 0;
    const auto* variable = dyn_cast_or_null<VarDecl>(value);
    return variable && (isa<ParmVarDecl>(variable) || !variable->getType().isConstQualified());
  }

  Tokens unmappedResults(const Tokens& directive) const {
    Tokens results = variablesOf(directive, "linear");
    // Mapping the pointer itself would hand the kernel a host address to step through.
    llvm::erase_if(results, [&](const Token& variable) { return isPointer(variable); });
    llvm::append_range(results, variablesOf(directive, "lastprivate"));
    for (StringRef clause : {"map", "is_device_ptr", "has_device_addr"})
      for (const Token& mapped : variablesOf(directive, clause))
        llvm::erase_if(results, [&](const Token& variable) {
          return variable.getIdentifierInfo() == mapped.getIdentifierInfo();
        });
    return results;
  }

  bool isPointer(const Token& name) const {
    const ValueDecl* variable = valueCalled(name);
    return variable && variable->getType().getNonReferenceType()->isPointerType();
  }

  const ValueDecl* valueCalled(const Token& name) const {
    Sema& sema = compiler_.getSema();
    for (auto found = sema.IdResolver.begin(name.getIdentifierInfo());
         found != sema.IdResolver.end(); ++found)
      if (const auto* value = dyn_cast<ValueDecl>(*found)) return value;
    return nullptr;
  }

  void addMap(Tokens& directive, const Token& variable) const {
    Preprocessor& lexer = compiler_.getPreprocessor();
    auto make = [&](tok::TokenKind kind, StringRef text) {
      Token token;
      token.startToken();
      token.setKind(kind);
      lexer.CreateString(text, token, variable.getLocation(), variable.getLocation());
      if (kind == tok::identifier) token.setIdentifierInfo(lexer.getIdentifierInfo(text));
      return token;
    };
    directive.insert(directive.end() - 1, {make(tok::identifier, "map"), make(tok::l_paren, "("),
                                           variable, make(tok::r_paren, ")")});
  }

  CompilerInstance& compiler_;
  PragmaHandler& original_;
};

// The parser installs its handler after plug-ins have started, and before the first pragma.
class Installer : public PPCallbacks {
 public:
  explicit Installer(CompilerInstance& compiler) : compiler_(compiler) {}

  void PragmaDirective(SourceLocation /*where*/, PragmaIntroducerKind /*kind*/) override {
    Preprocessor& lexer = compiler_.getPreprocessor();
    PragmaHandler* original = editor_ ? nullptr : lexer.PragmaHandlers->FindHandler("omp");
    if (!original) return;
    editor_ = std::make_unique<DirectiveEditor>(compiler_, *original);
    // When the parser ends it removes whichever handler has the name.
    lexer.RemovePragmaHandler(original);
    lexer.AddPragmaHandler(editor_.get());
  }

 private:
  CompilerInstance& compiler_;
  std::unique_ptr<DirectiveEditor> editor_;
};

}  // namespace

void editDirectives(CompilerInstance& compiler) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Installer>(compiler));
}

}  // namespace ferry::driver
