#include "service/queue/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <system_error>

#include "rigfit/error.h"
#include "service/jobs/messages.h"

namespace rigfit::batch {
namespace {

struct Binder {
  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text(statement, index, text.empty() ? "" : text.data(), int(text.size()), SQLITE_STATIC);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob(statement, index, blob.bytes.data(), int(blob.bytes.size()), SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

}  // namespace

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Database::Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Database::Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return bytes ? std::string(bytes, sqlite3_column_bytes(statement_, column)) : "";
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path file, int patience) : file_(std::move(file)), patience_(patience) {
  sqlite3* connection = nullptr;
  // SQLite gives ":memory:" and "file:..." a meaning of its own, but not an absolute path.
  const int code = sqlite3_open(file_.empty() ? "" : std::filesystem::absolute(file_).c_str(), &connection);
  connection_.reset(connection);
  check(code);
  sqlite3_busy_timeout(connection, 1000 * patience);
}

void Database::expect_format(const DatabaseFormat& format) {
  const auto is_empty = [&] { return number("SELECT count(*) FROM sqlite_schema") == 0; };
  if (is_empty()) {
    write([&] {
      if (!is_empty()) return;  // another process was quicker
      script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", format.application_id,
                         format.version, format.schema));
    });
  }
  if (number("PRAGMA application_id") != format.application_id) {
    throw InputError(file_, fmt::format("is not a rigfit {}", format.name), "Give another file");
  }
  if (const std::int64_t version = number("PRAGMA user_version");
      version != format.version && version != format.version - 1) {
    throw InputError(file_, fmt::format("has format {}, and this rigfit reads format {}", version, format.version),
                     "Use the version of rigfit that wrote it", ErrorCode::unsupported);
  }
}

void Database::upgrade(const DatabaseFormat& format, const std::function<void()>& steps) {
  const auto is_old = [&] { return number("PRAGMA user_version") < format.version; };
  if (!is_old()) return;
  write([&] {
    if (!is_old()) return;  // another process was quicker
    steps();
    script(fmt::format("PRAGMA user_version = {}", format.version));
  });
}

void Database::convert(const char* table, const char* column, std::string (*converted)(std::string_view)) {
  const std::string update = fmt::format("UPDATE {} SET {} = ? WHERE rowid = ?", table, column);
  // In the order of the rows themselves, a changed one does not come up again.
  each(fmt::format("SELECT rowid, {1} FROM {0} NOT INDEXED WHERE length({1}) > 0", table, column), {},
       [&](const Row& row) {
         std::string bytes;
         try {
           bytes = converted(row.text(1));
         } catch (const std::runtime_error& error) {
           throw InputError(file_, error.what(), "Remove the file and start again; results stay", ErrorCode::damaged);
         }
         change(update, {Blob{bytes}, row.integer(0)});
       });
}

void Database::use_write_ahead_log() {
  // Someone who may only read needs the log's two files to be there, and must not become their owner.
  int keep = 1;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  // The change of mode turns a read lock into a write lock, and for that SQLite does not wait by itself.
  const auto try_to_switch = [&] {
    return sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
  };
  const double deadline = wall_time() + patience_;
  int code = 0;
  while ((code = try_to_switch()) == SQLITE_BUSY && wall_time() < deadline) sqlite3_sleep(10);
  check(code);
  // Without a limit, the log would stay as large as the largest transaction.
  script("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864");
}

sqlite3_stmt* Database::compiled(const std::string& sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &made, nullptr));
    statement.reset(made);
  }
  return statement.get();
}

void Database::each(const std::string& sql, Values values, const std::function<void(const Row&)>& visit) {
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(compiled(sql), &sqlite3_reset);
  for (int index = 0; const Value& value : values) check(std::visit(Binder{statement.get(), ++index}, value));
  int code = 0;
  while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) visit(Row(statement.get()));
  check(code);
}

std::int64_t Database::change(const std::string& sql, Values values) {
  each(sql, values, [](const Row&) {});
  return sqlite3_changes64(connection_.get());
}

std::int64_t Database::number(const std::string& sql, Values values) {
  std::int64_t value = 0;
  each(sql, values, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::transact(const char* begin, const std::function<void()>& work) {
  change(begin);
  try {
    work();
    change("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  const std::string file = file_.empty() ? "SQLite's temporary file, in $TMPDIR or /var/tmp" : file_.string();
  std::string cause = sqlite3_errmsg(connection_.get());
  if (const int error = sqlite3_system_errno(connection_.get()); error != 0 && code == SQLITE_IOERR) {
    cause += ": " + std::generic_category().message(error);
  }
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) {
    throw InputError(file, cause, "Check the path. If the file is damaged, remove it and start again; results stay",
                     ErrorCode::damaged);
  }
  if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY) {
    throw InputError(file, cause,
                     "Check that you may write to it, to its folder, and to any -wal and -shm file beside it");
  }
  const char* remedy = "Check the disk and its free space, and run this again; no job is lost";
  // SQLite takes ENOLCK, as from NFS without its lock service, for another process's lock.
  if (code == SQLITE_BUSY)
    remedy = "Another rigfit is using it, or its disk gives no locks: run this again when it is free";
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_LOCK) {
    remedy = "Put it on a disk that has file locks; Lustre needs the mount option flock";
  }
  throw std::runtime_error(fmt::format("{}: {}. {}.", file, cause, remedy));
}

}  // namespace rigfit::batch
