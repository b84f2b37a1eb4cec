#include "lsp/language_server.h"

#include "base/json_limits.h"
#include "base/json_text.h"
#include "lsp/editing.h"
#include "lsp/frames.h"

namespace weir::lsp {
namespace {

using Json = ide::EditorJson;

// Problems are looked for once the editor has been silent for this long, so that they do not delay
// the completion that follows a keystroke.
constexpr std::chrono::milliseconds kPause(100);

enum class Code {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kNotInitialized = -32002,
};

class ProtocolError : public std::runtime_error {
 public:
  ProtocolError(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

Json Capabilities() {
  return Json::parse(R"({
    "capabilities": {
      "positionEncoding": "utf-16",
      "textDocumentSync": {"openClose": true, "change": 1, "save": true},
      "completionProvider": {"triggerCharacters": ["@", ".", ":", "{", "$"]},
      "hoverProvider": true,
      "definitionProvider": true,
      "renameProvider": true,
      "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
      "codeActionProvider": {"codeActionKinds": ["quickfix"]}
    },
    "serverInfo": {"name": "weir"}
  })");
}

class LanguageServer {
 public:
  explicit LanguageServer(const std::string& environment) : editing_(environment) {}

  int Run() {
    while (!has_exited_) {
      if (state_ == State::kServing && editing_.HasUnpublished() && !frames_.Wait(kPause)) {
        do {
          Guarded(std::nullopt, [&] { Publish(editing_.TakeUnpublished()); });
        } while (editing_.HasUnpublished() && !frames_.Wait({}));
      } else if (const std::optional<Frame> frame = frames_.Read()) {
        Receive(*frame);
      } else {
        break;
      }
    }
    return state_ == State::kShutDown ? 0 : 1;
  }

 private:
  enum class State { kNew, kServing, kShutDown };

  void Send(Json message) const {
    message["jsonrpc"] = "2.0";
    frames_.Write(Dump(message));
  }

  void Publish(Json diagnostics) const {
    Send({{"method", "textDocument/publishDiagnostics"}, {"params", std::move(diagnostics)}});
  }

  // What has no id cannot be answered, so its failure goes to the editor's log.
  void Fail(const std::optional<Json>& id, Code code, const std::string& message) const {
    if (id) return Send({{"id", *id}, {"error", {{"code", code}, {"message", message}}}});
    Send({{"method", "window/logMessage"}, {"params", {{"type", 1}, {"message", message}}}});
  }

  void Guarded(const std::optional<Json>& id, const std::function<void()>& action) const {
    try {
      action();
    } catch (const ProtocolError& error) {
      Fail(id, error.code(), error.what());
    } catch (const Json::exception& error) {
      Fail(id, Code::kInvalidParams, error.what());
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      const bool is_refused = error.kind() == Error::Kind::kRefused;
      Fail(id, is_refused ? Code::kInvalidParams : Code::kInternalError, error.what());
    } catch (const std::exception& error) {
      Fail(id, Code::kInternalError, error.what());
    }
  }

  void Receive(const Frame& frame) {
    const std::optional<Json> unknown_id(std::in_place, nullptr);
    if (!frame.flaw.empty()) return Fail(unknown_id, Code::kParseError, frame.flaw);
    if (const char* excess = ExcessOfJson(frame.body))
      return Fail(unknown_id, Code::kParseError, excess);
    Json message = Json::parse(frame.body, nullptr, false);
    if (message.is_discarded()) {
      return Fail(unknown_id, Code::kParseError, "the message is not JSON");
    }
    std::optional<Json> id;
    if (message.contains("id")) id.emplace(message["id"]);
    if (!message.is_object() || (id && !id->is_string() && !id->is_number_integer())) {
      return Fail(unknown_id, Code::kInvalidRequest, "the message is not a request");
    }
    if (!message["method"].is_string()) {
      return Fail(id ? id : unknown_id, Code::kInvalidRequest, "the message has no method");
    }
    const std::string method = message["method"];
    Guarded(id, [&] {
      if (!id) return Notice(method, message["params"]);
      Send({{"id", *id}, {"result", Answer(method, message["params"])}});
    });
  }

  Json Answer(const std::string& method, const Json& parameters) {
    if (state_ == State::kShutDown) {
      throw ProtocolError(Code::kInvalidRequest, "the server has shut down");
    }
    if (method == "initialize") {
      if (std::exchange(state_, State::kServing) == State::kNew) return Capabilities();
      throw ProtocolError(Code::kInvalidRequest, "the server is initialized already");
    }
    if (state_ == State::kNew) {
      throw ProtocolError(Code::kNotInitialized, "initialize must come first");
    }
    if (method == "shutdown") {
      state_ = State::kShutDown;
      return nullptr;
    }
    if (method == "textDocument/completion") return editing_.Complete(parameters);
    if (method == "textDocument/hover") return editing_.Hover(parameters);
    if (method == "textDocument/signatureHelp") return editing_.Signature(parameters);
    if (method == "textDocument/definition") return editing_.Definition(parameters);
    if (method == "textDocument/rename") return editing_.Rename(parameters);
    if (method == "textDocument/codeAction") return editing_.CodeActions(parameters);
    throw ProtocolError(Code::kMethodNotFound, "unknown method " + method);
  }

  void Notice(const std::string& method, const Json& parameters) {
    if (method == "exit") has_exited_ = true;
    if (state_ != State::kServing) return;
    if (method == "textDocument/didOpen") editing_.Open(parameters);
    if (method == "textDocument/didChange") editing_.Change(parameters);
    if (method == "textDocument/didSave") editing_.Save();
    if (method == "textDocument/didClose") Publish(editing_.Close(parameters));
  }

  Frames frames_;
  Editing editing_;
  State state_ = State::kNew;
  bool has_exited_ = false;
};

}  // namespace

int RunLanguageServer(const std::string& environment) {
  return LanguageServer(environment).Run();
}

}  // namespace weir::lsp
