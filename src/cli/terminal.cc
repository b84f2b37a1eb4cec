#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/text.h"
#include "exec/run_report.h"

namespace weir::cli {
namespace {

std::string_view EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The source line and its marker. A long line is cut to the part around the problem.
std::string Excerpt(const Diagnostic& problem, const Terminal& terminal, Style style) {
  constexpr size_t kWindow = 160;
  const auto column = static_cast<size_t>(problem.column - 1);
  const size_t skipped = column > kWindow ? column - kWindow / 2 : 0;
  std::string_view line = problem.source_line;
  line = Head(line.substr(Head(line, skipped).size()), kWindow + kWindow / 2);
  const auto shown = [](std::string_view text) {
    return Printable(ReplaceAll(text, "\t", "    "));
  };
  const std::string number = fmt::format("{:>5}", problem.line);
  const size_t indent = CountCharacters(shown(Head(line, column - skipped)));
  const size_t width = std::clamp<size_t>(static_cast<size_t>(problem.width), 1, kWindow / 2);
  return fmt::format("{} {}\n{} {}{}\n", terminal.Paint(Style::kDim, number + " |"), shown(line),
                     terminal.Paint(Style::kDim, std::string(number.size(), ' ') + " |"),
                     std::string(indent, ' '),
                     terminal.Paint(style, "^" + std::string(width - 1, '~')));
}

}  // namespace

Terminal::Terminal(std::FILE* stream)
    : stream_(stream),
      live_(isatty(fileno(stream)) != 0 && EnvironmentValue("TERM") != "dumb"),
      coloured_(live_ && EnvironmentValue("NO_COLOR").empty()) {}

const Terminal& Terminal::Out() {
  static const Terminal out(stdout);
  return out;
}

const Terminal& Terminal::Err() {
  static const Terminal err(stderr);
  return err;
}

void Terminal::Write(std::string_view text) const {
  std::fwrite(text.data(), 1, text.size(), stream_);
}

void Terminal::Flush() const {
  if (std::fflush(stream_) != 0 || std::ferror(stream_) != 0)
    throw Error::System("write the output");
}

std::string Terminal::Paint(Style style, std::string_view text) const {
  constexpr std::array kCodes = {"0", "1", "2", "1;31", "32", "33", "36"};
  if (!coloured_ || style == Style::kPlain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(style)), text);
}

size_t Terminal::Width() const {
  winsize size{};
  return ioctl(fileno(stream_), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void PrintLine(const std::string& line) {
  Terminal::Out().Write(line + "\n");
}

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char c : text) {
    if (c == '\n' || c == '\t' || c == '\r') {
      printable += c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r";
    } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F) {
      printable += fmt::format("\\x{:02x}", c);
    } else {
      printable += c;
    }
  }
  return printable;
}

std::string Indented(std::string_view text, std::string_view indent) {
  std::vector<std::string> lines =
      Split(ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\t", "    "), '\n');
  for (std::string& line : lines) {
    line = (&line == lines.data() || line.empty() ? "" : std::string(indent)) + Printable(line);
  }
  return Join(lines, "\n");
}

std::string PadRight(std::string_view text, size_t width) {
  return std::string(text).append(width - std::min(width, CountCharacters(text)), ' ');
}

std::string FormatDiagnostic(const Diagnostic& problem, const Terminal& terminal) {
  const Style style = problem.severity == Severity::kError ? Style::kRed : Style::kYellow;
  const std::string position = problem.line == 0 ? "weir:"
                                                 : fmt::format("{}:{}:{}:", Printable(problem.file),
                                                               problem.line, problem.column);
  std::string text = fmt::format("{} {} {}\n", terminal.Paint(Style::kBold, position),
                                 terminal.Paint(style, std::string(NameOf(problem.severity)) + ":"),
                                 Indented(problem.message, "  "));
  if (!problem.source_line.empty()) text += Excerpt(problem, terminal, style);
  if (!problem.hint.empty()) {
    text +=
        fmt::format("  {} {}\n", terminal.Paint(Style::kCyan, "hint:"), Printable(problem.hint));
  }
  return text;
}

void PrintDiagnostics(const std::vector<Diagnostic>& problems) {
  for (const Diagnostic& problem : problems) {
    Terminal::Err().Write(FormatDiagnostic(problem, Terminal::Err()));
  }
}

}  // namespace weir::cli
