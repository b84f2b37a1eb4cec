#include "worker/readers/json_rewrite.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "worker/readers/json_handler.h"

namespace weir::worker {
namespace {

class JsonRewriter : public JsonHandler {
 public:
  JsonRewriter(const JsonShape& root, const ReadOptions& options, bool quotes_fractions)
      : next_(&root), options_(options), quotes_fractions_(quotes_fractions) {}

  bool null() override { return Write("null"); }
  bool boolean(bool value) override { return Write(value ? "true" : "false"); }
  bool string(string_t& value) override {
    const std::string_view text = Trim(value);
    const bool is_null =
        options_.IsNullValue(text) || (Next() != nullptr && Next()->DropsNoValues());
    return Write(is_null ? "null" : nlohmann::json(value).dump());
  }
  bool start_object(size_t /*size*/) override { return Open(false); }
  bool start_array(size_t /*size*/) override { return Open(true); }
  bool end_object() override { return Close('}'); }
  bool end_array() override { return Close(']'); }

  bool key(string_t& name) override {
    const JsonShape* object = open_.back().shape;
    const size_t member = object != nullptr ? object->positions.at(KeyOf(name)) : 0;
    next_ = object != nullptr ? &object->members[member] : nullptr;
    return Write(nlohmann::json(object != nullptr ? object->keys[member] : name).dump() + ":");
  }

  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  std::string text() && { return std::move(text_); }

 private:
  struct Level {
    const JsonShape* shape;  // Null inside a value that stays JSON, whose keys are kept.
    bool is_array;
  };

  const JsonShape* Next() const {
    if (open_.empty() || !open_.back().is_array) return next_;
    const JsonShape* array = open_.back().shape;
    return array == nullptr || array->element.empty() ? nullptr : array->element.data();
  }

  bool Write(std::string_view piece) {
    if (!text_.empty() && std::string_view("[{:").find(text_.back()) == std::string_view::npos)
      text_ += ',';
    text_ += piece;
    return true;
  }

  bool Number(const std::string& text) override {
    if (IsNullNumber(text, options_)) return Write("null");
    const bool is_quoted = quotes_fractions_ && text.find_first_of(".eE") != std::string::npos;
    return Write(is_quoted ? '"' + text + '"' : text);
  }

  bool Open(bool is_array) {
    const JsonShape* shape = Next();
    const bool is_kept = shape == nullptr || (!open_.empty() && shape->StaysJson());
    open_.push_back({is_kept ? nullptr : shape, is_array});
    return Write(is_array ? "[" : "{");
  }

  bool Close(char bracket) {
    open_.pop_back();
    text_ += bracket;
    return true;
  }

  const JsonShape* next_;
  const ReadOptions& options_;
  bool quotes_fractions_;
  std::vector<Level> open_;
  std::string text_;
};

}  // namespace

std::string RewriteJson(std::string_view record, const JsonShape& shape, const ReadOptions& options,
                        bool quotes_fractions) {
  JsonRewriter rewriter(shape, options, quotes_fractions);
  nlohmann::json::sax_parse(record, &rewriter);
  return std::move(rewriter).text();
}

}  // namespace weir::worker
