#include "http/api.h"

#include <utility>

#include "base/embedded.h"
#include "base/yaml.h"

namespace weir::http {
namespace {

Json WithNumbers(const Value& value) {
  if (value.kind == Value::Kind::kNumber) return Json::parse(value.text);
  if (value.IsList()) return EncodeEach(value.items, WithNumbers);
  if (!value.IsMap()) return Encode(value);
  Json object = Json::object();
  for (size_t i = 0; i < value.keys.size(); ++i)
    object[value.keys[i].text] = WithNumbers(value.items[i]);
  return object;
}

Json ReadDescription() {
  const SourceFile file{"openapi.yaml", std::string(ApiFiles()[0].text)};
  Problems problems;
  const std::optional<Value> document = ParseYaml(file, problems);
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
  return WithNumbers(document.value());
}

}  // namespace

Json ApiDescription(const std::string& server) {
  Json description = ReadDescription();
  const Json all = std::exchange(description["paths"], Json::object());
  for (const auto& [path, methods] : all.items()) {
    for (const auto& [method, operation] : methods.items()) {
      if (operation.value("x-server", server) == server)
        description["paths"][path][method] = operation;
    }
  }
  return description;
}

std::vector<Route> ApiRoutes(const Json& description) {
  std::vector<Route> routes;
  for (const auto& [path, methods] : description["paths"].items()) {
    for (const auto& [method, operation] : methods.items()) {
      Route& route = routes.emplace_back(Route{method, path, operation["operationId"]});
      route.is_public = operation.contains("security") && operation["security"].empty();
      route.writes = operation.value("x-writes", "");
      route.needs = operation.value("x-needs", "");
      route.record = operation.value("x-record", "");
      route.takes_json = operation.contains("/requestBody/content/application~1json"_json_pointer);
      for (Json parameter : operation.value("parameters", Json::array())) {
        if (parameter.contains("$ref")) {
          parameter =
              description[Json::json_pointer(parameter["$ref"].get<std::string>().substr(1))];
        }
        if (parameter.value("required", false)) route.required.push_back(parameter["name"]);
      }
    }
  }
  return routes;
}

}  // namespace weir::http
