#include "compiler/clang/directives/source.h"

#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

#include <utility>

namespace ferry::driver {

using namespace clang;

void Bindings::see(const Token& token) {
  int depth = brackets_.size();
  if (state_ == State::InNames && token.is(tok::identifier)) {
    bool in_header = depth > 1 && brackets_[depth - 2] == tok::l_paren;
    bindings_.push_back({token, depth - 1 - in_header, in_header});
  }
  if (token.is(tok::kw_auto))
    state_ = State::AfterAuto;
  else if (state_ == State::AfterAuto && token.is(tok::l_square))
    state_ = State::InNames;
  else if (!token.isOneOf(tok::amp, tok::ampamp, tok::kw_const, tok::kw_volatile) &&
           !(state_ == State::InNames && token.isOneOf(tok::identifier, tok::comma)))
    state_ = State::Outside;

  if (nesting(token) > 0) brackets_.push_back(token.getKind());
  if (nesting(token) < 0 && depth > 0) brackets_.pop_back();
  if (!token.isOneOf(tok::r_brace, tok::semi)) return;
  depth = brackets_.size();
  llvm::erase_if(bindings_, [&](const Binding& binding) {
    return binding.in_header ? depth <= binding.depth : depth < binding.depth;
  });
}

Tokens Bindings::hide() {
  Tokens names;
  for (Binding& binding : bindings_)
    if (!std::exchange(binding.hidden, true)) names.push_back(binding.name);
  return names;
}

void Bindings::restore(TokenSpan names) {
  for (Binding& binding : bindings_)
    for (const Token& name : names)
      if (name.getLocation() == binding.name.getLocation()) binding.hidden = false;
}

// A directive further on is edited while it is being read, by a call within this one.
const Token& Source::peek() {
  if (peeked_) return *peeked_;
  Token token;
  compiler.getPreprocessor().Lex(token);
  if (!token.getFlag(Token::IsReinjected)) bindings.see(token);
  return peeked_.emplace(token);
}

Token Source::read() {
  Token token = peek();
  if (token.isNot(tok::eof)) peeked_.reset();
  return token;
}

Tokens Source::readRestOfDirective() {
  Tokens tokens;
  for (int depth = 1; depth > 0 && peek().isNot(tok::eof);) {
    tokens.push_back(read());
    depth += tokens.back().is(tok::annot_pragma_openmp);
    depth -= tokens.back().is(tok::annot_pragma_openmp_end);
  }
  return tokens;
}

Tokens Source::readStatement() {
  llvm::SaveAndRestore deeper(statements_being_read_, statements_being_read_ + 1);
  Tokens statement;
  takeStatement(statement);
  return statement;
}

bool Source::take(tok::TokenKind kind, Tokens& into) {
  if (peek().isNot(kind)) return false;
  into.push_back(read());
  return true;
}

void Source::takeBrackets(Tokens& into) {
  if (nesting(peek()) <= 0) return;
  for (int depth = 0; peek().isNot(tok::eof);) {
    depth += nesting(into.emplace_back(read()));
    if (depth == 0) return;
  }
}

void Source::takeStatement(Tokens& into) {
  if (peek().is(tok::l_brace)) return takeBrackets(into);
  if (take(tok::annot_pragma_openmp, into)) {
    Tokens rest = readRestOfDirective();
    llvm::append_range(into, rest);
    if (!rest.empty() && Directive(TokenSpan(rest).drop_back()).hasStatement()) takeStatement(into);
  } else if (peek().isAnnotation()) {  // such as `#pragma unroll`
    into.push_back(read());
    takeStatement(into);
  } else if (take(tok::kw_if, into)) {
    take(tok::kw_constexpr, into);
    takeBrackets(into);
    takeStatement(into);
    if (take(tok::kw_else, into)) takeStatement(into);
  } else if (take(tok::kw_for, into) || take(tok::kw_while, into) || take(tok::kw_switch, into)) {
    takeBrackets(into);
    takeStatement(into);
  } else if (take(tok::kw_do, into)) {
    takeStatement(into);
    takeSimpleStatement(into);
  } else if (take(tok::kw_try, into)) {
    takeBrackets(into);
    while (take(tok::kw_catch, into)) {
      takeBrackets(into);
      takeBrackets(into);
    }
  } else if (peek().is(tok::l_square)) {  // an attribute, or a lambda
    size_t first = into.size();
    takeBrackets(into);
    bool is_attribute = into.size() > first + 1 && into[first + 1].is(tok::l_square);
    is_attribute ? takeStatement(into) : takeSimpleStatement(into);
  } else if (take(tok::identifier, into) && take(tok::colon, into)) {  // a label
    takeStatement(into);
  } else {
    takeSimpleStatement(into);
  }
}

void Source::takeSimpleStatement(Tokens& into) {
  while (!take(tok::semi, into) && peek().isNot(tok::eof) && nesting(peek()) >= 0)
    nesting(peek()) > 0 ? takeBrackets(into) : into.push_back(read());
}

void Source::giveBack(Tokens tokens) {
  if (peeked_) tokens.push_back(*std::exchange(peeked_, {}));
  auto stream = std::make_unique<Token[]>(tokens.size());
  llvm::copy(tokens, stream.get());
  compiler.getPreprocessor().EnterTokenStream(std::move(stream), tokens.size(),
                                              /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
}

const ValueDecl* Source::valueCalled(const Token& name) const {
  Sema& sema = compiler.getSema();
  // In both cases the parser has yet to see declarations that come before the name.
  if (statements_being_read_ > 0 || sema.CurContext->isRecord()) return nullptr;
  if (name.isNot(tok::identifier)) return nullptr;
  for (auto found = sema.IdResolver.begin(name.getIdentifierInfo()); found != sema.IdResolver.end();
       ++found)
    if (const auto* value = dyn_cast<ValueDecl>(*found)) return value;
  return nullptr;
}

std::string Source::uniqueName(StringRef purpose) {
  return "ferry_" + purpose.str() + "_" + std::to_string(++names_);
}

}  // namespace ferry::driver
