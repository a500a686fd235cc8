#include "core/io/fields.h"

#include "core/io/c_stream.h"
#include "core/io/files.h"
#include "core/io/staged_files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxRecordBytes = 256 << 20;

std::string content_or_none(const std::filesystem::path& file) {
  try {
    return input_exists(file) ? read_file(file, kMaxRecordBytes) : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

std::string join_fields(const std::vector<std::string>& fields) {
  std::string text;
  for (const std::string& field : fields) text.append(field, 0, field.find('\0')).push_back('\0');
  return text;
}

void try_to_write_record(const std::filesystem::path& file, const std::string& text) {
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  StagedFiles leftover;  // never committed, so it removes the temporary file
  const std::filesystem::path temporary = leftover.add(file);
  const Stream stream(std::fopen(temporary.c_str(), "wbxe"));
  if (!stream || std::fwrite(text.data(), 1, text.size(), stream.get()) != text.size()) return;
  if (std::fflush(stream.get()) == 0) std::filesystem::rename(temporary, file, error);
}

std::vector<std::string> read_fields(const std::filesystem::path& file) {
  const std::string text = content_or_none(file);
  std::vector<std::string> fields;
  if (!text.ends_with('\0')) return fields;
  for (std::size_t at = 0; at < text.size(); at += fields.back().size() + 1) fields.emplace_back(&text[at]);
  return fields;
}

}  // namespace rigfit
