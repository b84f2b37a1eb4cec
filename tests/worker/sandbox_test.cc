// These go around the guard: they give a worker jobs that the server would have refused.

#include "worker/sandbox/sandbox.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "../team/team_fixture.h"
#include "base/cancellation.h"
#include "exec/attempt.h"
#include "lang/literal.h"
#include "protocol/channel.h"
#include "team/datasources/authorized_query.h"

namespace weir::worker {
namespace {

using testing::HasSubstr;

class Listener {
 public:
  Listener() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(socket_.descriptor(), generic, size), 0);
    EXPECT_EQ(listen(socket_.descriptor(), 8), 0);
    getsockname(socket_.descriptor(), generic, &size);
    port_ = ntohs(address.sin_port);
  }

  bool WasReached(int milliseconds) const {
    return WaitToRead(socket_.descriptor(), std::chrono::milliseconds(milliseconds));
  }
  uint16_t port() const { return port_; }

 private:
  File socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "listener"};
  uint16_t port_ = 0;
};

class Sandbox : public team::TeamTest {
 protected:
  void SetUp() override {
    team::TeamTest::SetUp();
    given_ = team_->data_folder.DataPath(UploadCsv("given", "n\n1\n").record.file);
    other_ = team_->data_folder.DataPath(UploadCsv("other", "n\n2\n").record.file);
    WriteFile(planted_, "planted");
    const team::Caller admin = Admin();
    confined_ =
        team::AuthorizedQuery(admin, team::ScriptSql{"FROM given", "duckdb"}, "test").settings();
    free_ = confined_;
    free_.confinement.reset();
  }

  // Empty if it succeeds.
  static std::string FailureOf(const protocol::Settings& settings, protocol::Job job) {
    const protocol::Reply reply = exec::Worker(settings).Call(std::move(job), [](const Rows&) {});
    const protocol::Failure* failure = exec::FindFailure(reply);
    return failure != nullptr ? failure->message : "";
  }
  static protocol::Job Read(const std::string& path) {
    return protocol::QueryJob{.relations = {{.sql = "SELECT md5(content) FROM read_blob(" +
                                                    lang::QuoteText(path) + ")"}}};
  }

  std::string planted_ = folder_ + "/planted.txt";
  std::string given_;
  std::string other_;
  protocol::Settings confined_;
  protocol::Settings free_;
};

TEST_F(Sandbox, ReadsOnlyTheDatasourcesThatItWasGiven) {
  EXPECT_EQ(FailureOf(confined_, Read(given_)), "");
  const std::string data = team_->data_folder.folder();
  for (const std::string& path : {data + "/weir.db", data + "/secret.key", other_, planted_,
                                  "/proc/" + std::to_string(getpid()) + "/environ"}) {
    EXPECT_EQ(FailureOf(free_, Read(path)), "") << path;
    EXPECT_THAT(FailureOf(confined_, Read(path)), HasSubstr("Permission denied")) << path;
  }
}

TEST_F(Sandbox, WritesOnlyInItsOwnFolder) {
  const auto write = [](const std::string& path) {
    return protocol::NodeJob{
        .relations = {{.sql = "SELECT 1 AS n"}},
        .tasks = {{.kind = protocol::Task::Kind::kExport, .path = path, .options = "FORMAT CSV"}}};
  };
  EXPECT_EQ(FailureOf(confined_, write(confined_.temporary + "/own.csv")), "");
  for (const std::string& path : {given_, planted_, folder_ + "/new.csv"})
    EXPECT_THAT(FailureOf(confined_, write(path)), HasSubstr("Permission denied")) << path;
  EXPECT_EQ(ReadFile(planted_), "planted");
}

TEST_F(Sandbox, CannotReachAListener) {
  const Listener listener;
  const protocol::CatalogJob connect{
      {.host = "127.0.0.1", .port = listener.port(), .user = "nobody"}};
  // Not through a Worker, which would hand this job to a fetcher.
  const auto ask = [&](const ChildProcess& child, const protocol::Settings& settings) {
    protocol::Send(child.socket(), protocol::Request{0, settings});
    protocol::Send(child.socket(), protocol::Request{1, connect});
  };
  const std::string program = ProgramFolder() + "/weir-worker";
  const ChildProcess worker(program, ChildProcess::Inherits::kNothing);
  ask(worker, confined_);
  EXPECT_THAT(
      std::get<protocol::Failure>(protocol::ReceiveReply(worker.socket()).value().body).message,
      HasSubstr("socket"));
  EXPECT_FALSE(listener.WasReached(0));

  const ChildProcess control(program, ChildProcess::Inherits::kNothing);
  ask(control, free_);
  EXPECT_TRUE(listener.WasReached(30'000));
}

TEST_F(Sandbox, LeavesNoWayOutByASystemCall) {
  team_.reset();  // It has threads, and this test forks.
  const std::string link = confined_.temporary + "/link";
  const auto attempts = [&] {
    Confine(confined_.confinement.value());
    const std::vector<long> results = {socket(AF_INET, SOCK_DGRAM, 0),
                                       socket(AF_UNIX, SOCK_STREAM, 0),
                                       kill(getppid(), 0),
                                       ptrace(PTRACE_SEIZE, getppid(), nullptr, nullptr),
                                       symlink(planted_.c_str(), link.c_str()),
                                       ::link(planted_.c_str(), link.c_str()),
                                       rename(planted_.c_str(), link.c_str()),
                                       truncate(given_.c_str(), 0),
                                       open(given_.c_str(), O_RDONLY | O_TRUNC),
                                       unlink(given_.c_str()),
                                       fork()};
    const auto allowed = std::ranges::find_if(results, [](long result) { return result != -1; });
    _exit(allowed == results.end() ? 0 : static_cast<int>(1 + (allowed - results.begin())));
  };
  EXPECT_EXIT(attempts(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weir::worker
