#include "lang/binding.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "lang/database_query.h"
#include "lang/literal.h"

namespace weir::lang {
namespace {

using Origin = sql::MappedSql::Origin;

// Thrown by a Binder once the problem is reported.
struct Unbound {};

std::string LiteralFor(std::optional<sql::Dialect> engine, const Value& value) {
  if (!engine) return Literal(value);
  if (!value.IsList()) return ConstantOf(*engine, value);
  return "[" + (value.items.empty() ? "" : ConstantOf(*engine, value)) + "]";
}

class Binder {
 public:
  Binder(const Parameter& parameter, const Location& where, const Root& root,
         std::optional<sql::Dialect> engine, VariableResolver& variables, Problems& problems)
      : parameter_(parameter),
        root_(root),
        engine_(engine),
        variables_(variables),
        problems_(problems) {
    binding_ = {.name = parameter.name,
                .type = parameter.type,
                .is_list = parameter.is_list || (HoldsSql(parameter.type) &&
                                                 parameter.type != ParameterType::kExpression),
                .connection = root.connection,
                .dialect = root.dialect,
                .location = where};
  }

  Binding Bind(const Value& value) && {
    const bool is_path =
        parameter_.type == ParameterType::kFile || parameter_.type == ParameterType::kDestination;
    if (is_path && root_.dialect) Refuse("is a file, but '" + root_.connection + "' is a database");
    if (value.IsNull()) {
      Write(binding_.is_list ? "" : "NULL");
    } else if (parameter_.type == ParameterType::kQuery) {
      BindQuery(value);
    } else if (HoldsSql(parameter_.type)) {
      BindExpressions(value);
    } else if (parameter_.type == ParameterType::kFile) {
      BindFiles(value);
    } else if (parameter_.type == ParameterType::kDestination) {
      BindDestination(Resolved(variables_.Resolve(value)));
    } else if (parameter_.is_list) {
      std::vector<std::string> items;
      for (const Value& item : ListItems(Resolved(variables_.Resolve(value)))) {
        items.push_back(Scalar(item));
      }
      Write(Join(items, ", "));
    } else {
      const Value resolved = Resolved(variables_.Resolve(value));
      binding_.text = resolved.text;
      Write(Scalar(resolved));
    }
    return std::move(binding_);
  }

 private:
  [[noreturn]] void Refuse(std::string_view flaw, std::string hint = {}) {
    problems_.AddError("invalid-value", binding_.location,
                       fmt::format("parameter '{}' {}", parameter_.name, flaw), std::move(hint));
    throw Unbound{};
  }

  Value Resolved(std::optional<Value> value) {
    if (!value) throw Unbound{};
    binding_.is_pending |= value->pending;
    return std::move(*value);
  }

  void Write(std::string_view sql, Origin origin = Origin::kWritten) {
    binding_.sql.Write(sql, binding_.location, origin);
  }

  Value As(const Value& value, Value::Kind kind) {
    std::optional<Value> coerced = Coerce(value, kind);
    if (!coerced) Refuse(fmt::format("takes {}, not {}", Describe(kind), Describe(value)));
    return std::move(*coerced);
  }

  // Text that names something, and so cannot be empty.
  std::string Named(const Value& value) {
    std::string name = As(value, Value::Kind::kText).text;
    if (name.empty()) Refuse("cannot be empty");
    if (name.find('\0') != std::string::npos) Refuse("cannot hold a NUL character");
    return name;
  }

  std::string Spell(const Value& value) const { return LiteralFor(engine_, value); }
  std::string Quote(const std::string& name) const {
    return engine_ ? sql::QuoteName(*engine_, name) : QuoteName(name);
  }

  std::string Scalar(const Value& value) {
    switch (parameter_.type) {
      case ParameterType::kNumber:
        return Spell(As(value, Value::Kind::kNumber));
      case ParameterType::kBoolean:
        return Spell(As(value, Value::Kind::kBoolean));
      case ParameterType::kDate:
        return Spell(As(value, Value::Kind::kDate));
      case ParameterType::kTimestamp:
        return Spell(As(value, Value::Kind::kTimestamp));
      case ParameterType::kChoice:
        return Spell(Value::Text(Chosen(value)));
      case ParameterType::kKeyword:
        return Chosen(value);
      case ParameterType::kIdentifier:
      case ParameterType::kColumn:
      case ParameterType::kTableName:
        return Quote(Named(value));
      case ParameterType::kSchemaName:
        return Quote(As(value, Value::Kind::kText).text);
      case ParameterType::kSecret:
        return QuoteText(root_.connection.empty() ? "" : SecretName(root_.connection));
      case ParameterType::kSchema:
        return ByColumn(value, "types", R"({"zip": "VARCHAR"})");
      case ParameterType::kFormats:
        return ByColumn(value, "number formats", R"({"amount": "#,##0.00"})");
      case ParameterType::kDatasource:
        return QuoteName(DatasourceTable(Named(value)));
      case ParameterType::kConnection:
        return QuoteName("connection " + As(value, Value::Kind::kText).text);
      default:
        return Spell(As(value, Value::Kind::kText));
    }
  }

  std::string Chosen(const Value& value) {
    const std::string text = As(value, Value::Kind::kText).text;
    for (const std::string& choice : parameter_.arguments) {
      const bool same =
          parameter_.type == ParameterType::kKeyword ? SameWord(text, choice) : text == choice;
      if (same || value.pending) return choice;
    }
    Refuse(fmt::format("takes one of {}, not '{}'", Join(parameter_.arguments, ", "), text));
  }

  std::string ByColumn(Value value, const std::string& what, const std::string& example) {
    if (value.kind == Value::Kind::kText) {
      const SourceFile json{"", value.pending || Trim(value.text).empty() ? "{}" : value.text};
      Problems unused;
      value = ParseYaml(json, unused).value_or(value);
    }
    if (!value.IsMap()) {
      Refuse("takes a mapping of column names to " + what, "for example " + example);
    }
    for (Value& item : value.items) item = Value::Text(Named(item));
    return value.items.empty() ? "NULL" : Literal(value);
  }

  void BindQuery(const Value& value) {
    if (!root_.dialect) Refuse("is a query, so it needs the connection to a database");
    Value query = As(value, Value::Kind::kText);
    query.location = binding_.location;
    std::optional<std::string> bound =
        BindDatabaseQuery(root_.dialect.value(), query, variables_, problems_);
    if (!bound) throw Unbound{};
    binding_.text = std::move(*bound);
    Write(QuoteText(binding_.text));
  }

  void BindFiles(const Value& value) {
    std::vector<std::string> paths;
    for (const Value& written : value.IsList() ? value.items : std::vector{value}) {
      const Value path = Resolved(variables_.ResolvePath(written));
      for (const Value& item : path.IsList() ? path.items : std::vector{path}) {
        const std::string name = Named(item);
        paths.push_back(QuoteText(
            root_.path.empty()
                ? name
                : JoinPath(IsUrl(root_.path) ? root_.path : EscapeGlob(root_.path), Inside(name))));
      }
    }
    if (paths.empty()) Refuse("needs at least one file");
    Write(paths.size() == 1 ? paths[0] : "[" + Join(paths, ", ") + "]", Origin::kFile);
  }

  // The part of `path` below the root; it may be written in full.
  std::string Inside(std::string path) {
    if (!root_.path.empty() && path.starts_with(root_.path + "/"))
      path.erase(0, root_.path.size() + 1);
    if (!LeavesFolder(path) && NormalPath(path) != "." && !IsUrl(path)) return NormalPath(path);
    Refuse(fmt::format(
               "is '{}', but a {} must be inside {}", path,
               parameter_.type == ParameterType::kFile ? "file" : "destination",
               root_.path.empty() ? "the export folder" : "connection '" + root_.connection + "'"),
           "write a relative path such as report.csv");
  }

  void BindDestination(const Value& value) {
    binding_.text = JoinPath(root_.path, Inside(Named(value)));
    Write(QuoteText(binding_.text));
  }

  void BindExpressions(const Value& value) {
    const bool single = parameter_.type == ParameterType::kExpression;
    if (single) Write("(");
    for (const Value& item : value.IsList() && !single ? value.items : std::vector{value}) {
      const std::string text = As(item, Value::Kind::kText).text;
      const std::vector<sql::Token> tokens = sql::Lex(text);
      CheckBalanced(tokens);
      const std::vector<sql::Tokens> parts = sql::SplitAtCommas(tokens);
      if (single && parts.size() != 1) Refuse("takes one SQL expression");
      for (const sql::Tokens part : parts) {
        if (!single && !binding_.sql.text().empty()) Write(", ");
        WriteExpression(part);
      }
    }
    if (single) Write(")");
  }

  // With this, and a parse of the value alone, a value cannot reach outside its own place.
  void CheckBalanced(sql::Tokens tokens) {
    int depth = 0;
    for (const sql::Token& token : tokens) {
      depth += token.Opens() ? 1 : token.Closes() ? -1 : 0;
      if (depth < 0) break;
      if (token.Is(';') || token.kind == sql::Token::Kind::kDirective ||
          token.kind == sql::Token::Kind::kPlaceholder) {
        Refuse(fmt::format("takes an expression, which cannot hold '{}'", token.text));
      }
      if (token.kind == sql::Token::Kind::kUnterminated) Refuse("has a quote that is never closed");
      const std::vector<sql::Token> inner = sql::Lex(token.text.substr(1));
      if (token.kind == sql::Token::Kind::kString && inner.size() == 2 &&
          inner[0].kind == sql::Token::Kind::kReference && NamesVariable(inner[0].Name())) {
        Refuse("quotes a variable, which then binds no value", "remove the quotes");
      }
    }
    if (depth != 0) Refuse("has brackets that do not match");
  }

  void WriteExpression(sql::Tokens tokens) {
    std::string sql;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const sql::Token& token = tokens[i];
      const bool reference = token.kind == sql::Token::Kind::kReference;
      const bool after_reference = sql::At(tokens, i - 1).kind == sql::Token::Kind::kReference;
      if (i > 0 && (tokens[i - 1].end() != token.offset || reference || after_reference))
        sql += ' ';
      if (!reference) {
        sql += token.text;
      } else if (!NamesVariable(token.Name())) {
        Refuse(fmt::format("cannot refer to {}", token.text), "only {{ var.name }} works here");
      } else if (const Value* variable = variables_.Find(token.Name(), binding_.location)) {
        const bool spread = sql::At(tokens, i - 2).Is("in") && sql::At(tokens, i - 1).Is('(') &&
                            sql::At(tokens, i + 1).Is(')') && !variable->items.empty();
        const std::string literal = engine_ ? Spell(*variable) : LiteralAt(tokens, i, *variable);
        sql += spread ? literal.substr(1, literal.size() - 2) : literal;
      } else {
        throw Unbound{};
      }
    }
    Write(sql);
  }

  const Parameter& parameter_;
  const Root& root_;
  std::optional<sql::Dialect> engine_;
  VariableResolver& variables_;
  Problems& problems_;
  Binding binding_;
};

}  // namespace

std::optional<Binding> Bind(const Parameter& parameter, const Value& value, const Root& root,
                            std::optional<sql::Dialect> engine, VariableResolver& variables,
                            Problems& problems) {
  if (parameter.type == ParameterType::kInvalid) return std::nullopt;
  try {
    return Binder(parameter, value.location, root, engine, variables, problems).Bind(value);
  } catch (const Unbound&) {
    return std::nullopt;
  }
}

std::string SecretName(const std::string& connection) {
  return "weir_" + connection;
}

std::optional<Binding> BindSlot(const std::string& name, const Value& value,
                                std::optional<sql::Dialect> engine, VariableResolver& variables) {
  const std::optional<Value> resolved = variables.Resolve(value);
  if (!resolved) return std::nullopt;
  Binding binding{.name = name, .is_list = resolved->IsList(), .location = value.location};
  const std::string literal = LiteralFor(engine, *resolved);
  binding.sql.Write(binding.is_list ? literal.substr(1, literal.size() - 2) : literal,
                    value.location);
  return binding;
}

}  // namespace weir::lang
