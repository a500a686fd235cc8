#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace rigfit::batch {

struct Blob {
  std::string_view bytes;
};

// What marks a file as ours, and as one that this version can read. It also opens the version before.
struct DatabaseFormat {
  const char* name;
  int application_id;
  int version;
  const char* schema;
};

// One SQLite connection. Every error names the file.
class Database {
 public:
  using Value = std::variant<std::int64_t, double, std::string_view, Blob>;
  using Values = std::initializer_list<Value>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const;  // or a blob's bytes; empty for null

   private:
    sqlite3_stmt* statement_;
  };

  // Creates the file if it is missing. An empty path gives a private database that leaves nothing behind.
  // `patience` is how many seconds to wait for another process's lock.
  Database(std::filesystem::path file, int patience);

  // Creates the tables in an empty file. Throws InputError for another program's file, or another version's.
  void expect_format(const DatabaseFormat& format);

  // Runs `steps` if the file is of the version before. A kill at any moment leaves it wholly of one or the other.
  void upgrade(const DatabaseFormat& format, const std::function<void()>& steps);
  // One such step: replaces each blob in a column.
  void convert(const char* table, const char* column, std::string (*converted)(std::string_view));

  // Lets readers and one writer work side by side, on one host.
  void use_write_ahead_log();

  // These keep the compiled statement. `change` returns how many rows it changed, and `number` the first value.
  void each(const std::string& sql, Values values, const std::function<void(const Row&)>& visit);
  std::int64_t change(const std::string& sql, Values values = {});
  std::int64_t number(const std::string& sql, Values values = {});

  void script(const std::string& sql);

  // All of `work` takes effect, or none of it.
  void write(const std::function<void()>& work) { transact("BEGIN IMMEDIATE", work); }
  // `work` sees the file as it was at one moment.
  void read(const std::function<void()>& work) { transact("BEGIN", work); }

  const std::filesystem::path& file() const { return file_; }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void transact(const char* begin, const std::function<void()>& work);
  sqlite3_stmt* compiled(const std::string& sql);
  void check(int code) const;

  std::filesystem::path file_;
  int patience_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace rigfit::batch
