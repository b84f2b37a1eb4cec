#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace weir::worker {

// An element that has just opened. Names are given without their namespace prefix.
class XmlElement {
 public:
  XmlElement(const char* name, const char** attributes);

  std::string_view name() const { return name_; }
  // Empty when absent.
  std::string_view Attribute(std::string_view name) const;

 private:
  std::string_view name_;
  const char** attributes_;
};

struct XmlHandlers {
  std::function<void(const XmlElement&)> on_open;
  // `text` is what stood since the last tag.
  std::function<void(std::string_view name, std::string_view text)> on_close;
  // For text with elements in it: what stood between the last tag and one that opens.
  std::function<void(std::string_view text)> on_text_before;
};

// Streams a document from `read`, which returns 0 at its end. Throws JobError, naming `what`, when
// it is malformed or has a DOCTYPE, and passes on what the handlers throw.
void ParseXml(const std::string& what, const std::function<size_t(std::span<char>)>& read,
              const XmlHandlers& handlers);

}  // namespace weir::worker
