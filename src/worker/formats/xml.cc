#include "worker/formats/xml.h"

#include <expat.h>
#include <fmt/core.h>

#include <exception>
#include <memory>

#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

constexpr size_t kLongestText = 16U << 20U;

// Names are a letter or two, for which a call to strlen and one to memchr take longer than this.
std::string_view LocalName(const char* name) {
  const char* end = name;
  for (; *end != '\0'; ++end) {
    if (*end == ':') name = end + 1;
  }
  return {name, end};
}

struct XmlParseState {
  const std::string& what;
  const XmlHandlers& handlers;
  XML_Parser parser;
  std::string text;
  std::exception_ptr thrown;
};

// An exception must not pass through expat, which is C.
template <class Step>
void Guarded(void* data, const Step& step) {
  auto& parse = *static_cast<XmlParseState*>(data);
  try {
    if (!parse.thrown) step(parse);
  } catch (...) {
    parse.thrown = std::current_exception();
    XML_StopParser(parse.parser, XML_FALSE);
  }
}

void OnOpen(void* data, const char* name, const char** attributes) {
  Guarded(data, [&](XmlParseState& parse) {
    if (parse.handlers.on_text_before) parse.handlers.on_text_before(parse.text);
    parse.text.clear();
    if (parse.handlers.on_open) parse.handlers.on_open(XmlElement(name, attributes));
  });
}

void OnClose(void* data, const char* name) {
  Guarded(data, [&](XmlParseState& parse) {
    if (parse.handlers.on_close) parse.handlers.on_close(LocalName(name), parse.text);
    parse.text.clear();
  });
}

void OnText(void* data, const char* text, int size) {
  Guarded(data, [&](XmlParseState& parse) {
    parse.text.append(text, static_cast<size_t>(size));
    if (parse.text.size() > kLongestText)
      throw JobError(parse.what + " has a text past the limit of 16 MB");
  });
}

void OnDoctype(void* data, const char* /*name*/, const char* /*system*/, const char* /*id*/,
               int /*subset*/) {
  Guarded(data, [](XmlParseState& parse) {
    throw JobError(parse.what + " has a DOCTYPE, which is not allowed");
  });
}

}  // namespace

XmlElement::XmlElement(const char* name, const char** attributes)
    : name_(LocalName(name)), attributes_(attributes) {}

std::string_view XmlElement::Attribute(std::string_view name) const {
  for (const char** attribute = attributes_; *attribute != nullptr; attribute += 2) {
    if (LocalName(attribute[0]) == name) return attribute[1];
  }
  return {};
}

void ParseXml(const std::string& what, const std::function<size_t(std::span<char>)>& read,
              const XmlHandlers& handlers) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  XmlParseState parse{what, handlers, parser.get()};
  XML_SetUserData(parser.get(), &parse);
  XML_SetElementHandler(parser.get(), OnOpen, OnClose);
  XML_SetCharacterDataHandler(parser.get(), OnText);
  XML_SetStartDoctypeDeclHandler(parser.get(), OnDoctype);
  std::string buffer(1U << 16U, '\0');
  for (size_t size = 1; size > 0;) {
    size = read(buffer);
    if (XML_Parse(parser.get(), buffer.data(), static_cast<int>(size), size == 0 ? 1 : 0) ==
        XML_STATUS_OK)
      continue;
    if (parse.thrown) std::rethrow_exception(parse.thrown);
    throw JobError(fmt::format("{} is damaged: {} at line {}", what,
                               XML_ErrorString(XML_GetErrorCode(parser.get())),
                               XML_GetCurrentLineNumber(parser.get())));
  }
}

}  // namespace weir::worker
