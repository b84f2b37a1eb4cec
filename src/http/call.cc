#include "http/call.h"

#include <fcntl.h>

#include <charconv>

#include "base/text.h"

namespace weir::http {

std::optional<std::string> Call::Find(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

int64_t Call::Number(const std::string& name, int64_t fallback) const {
  const std::string text = (*this)[name];
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), fallback);
  if (text.empty() || (error == std::errc() && end == text.data() + text.size() && fallback >= 0))
    return fallback;
  throw Error::Refused("'" + name + "' is a whole number");
}

std::string Call::Cookie(const std::string& name) const {
  for (const std::string& cookie : Split(header("Cookie"), ';')) {
    if (Trim(cookie).starts_with(name + "="))
      return std::string(Trim(cookie).substr(name.size() + 1));
  }
  return {};
}

std::string Call::BearerToken() const {
  const std::vector<std::string> words = Split(header("Authorization"), ' ');
  return words.size() == 2 && SameWord(words[0], "Bearer") ? words[1] : "";
}

void Call::ReadInto(const File& file) const {
  read(uint64_t{10} << 30U, [&](std::string_view bytes) { file.Write(bytes); });
}

Answer Answer::Text(std::string text) {
  Answer answer;
  answer.type = "text/plain";
  answer.body = std::move(text);
  return answer;
}

Answer Answer::Redirect(std::string location) {
  Answer answer;
  answer.location = std::move(location);
  return answer;
}

Answer Answer::Download(const std::string& path, std::string name, std::string start) {
  Answer answer;
  answer.type = "application/octet-stream";
  answer.file_name = std::move(name);
  answer.stream = [file = std::make_shared<File>(File::Open(path, O_RDONLY)),
                   start = std::move(start)](const Sender& send) {
    if (!start.empty() && !send(start)) return;
    std::string buffer(size_t{1} << 18U, '\0');
    while (const size_t size = file->Read(buffer)) {
      if (!send({buffer.data(), size})) return;
    }
  };
  return answer;
}

}  // namespace weir::http
