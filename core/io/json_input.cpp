#include "core/io/json_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/base/text.h"
#include "core/io/files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxJsonBytes = 256 << 20;
constexpr std::size_t kMaxNesting = 64;
constexpr std::size_t kMaxValues = 10'000'000;
constexpr std::size_t kMaxEntries = 1'000'000;  // of one list or object
constexpr std::size_t kMaxKeyBytes = 1024;
constexpr std::size_t kMaxTextBytes = 16 << 10;  // of a text that we use
constexpr std::size_t kFewKeys = 32;             // so many are searched sooner than hashed
constexpr double kRigidTolerance = 5e-3;         // lets through a matrix that was typed with three decimals

[[noreturn]] void refuse_size(const std::filesystem::path& file, const std::string& cause) {
  throw InputError(file, cause, "Check that it is the right file", ErrorCode::over_limit);
}

// Each value but the root follows one of these marks. Counting them takes a fraction of the time and none of the
// memory.
void expect_few_values(std::string_view text, const std::filesystem::path& file) {
  if (text.size() <= kMaxValues) return;
  std::size_t marks = 0;
  for (const char letter : text) marks += int(letter == ',') | int(letter == '[') | int(letter == '{');
  if (marks > kMaxValues) refuse_size(file, fmt::format("has more than the limit of {} values", kMaxValues));
}

// Builds the document in linear time. The library's own builder searches an ordered object for each new key, which
// would take a minute on a file that is keyed by episode.
class Builder : public nlohmann::json_sax<Json> {
 public:
  Builder(Json& root, const std::filesystem::path& file) : root_(root), file_(file) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(true); }
  bool start_array(std::size_t) override { return open(false); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (name.size() > kMaxKeyBytes) {
      refuse_size(file_, fmt::format("has a key that is longer than the limit of {} bytes", kMaxKeyBytes));
    }
    auto& [is_object, values, keys, seen] = open_[depth_ - 1];
    if (keys.size() == kFewKeys) seen.insert(keys.begin(), keys.end());
    if (keys.size() < kFewKeys ? std::ranges::count(keys, name) > 0 : !seen.insert(name).second) {
      throw InputError(file_, fmt::format("the key \"{}\" occurs twice in one object", name), "Keep one of them");
    }
    keys.push_back(std::move(name));
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    const std::string_view message = error.what();
    throw InputError(file_, fmt::format("is not valid JSON: {}", message.substr(message.find(' ') + 1, 300)),
                     "Mend it there (save it as UTF-8, with no NaN and no comma before a closing bracket), or copy the "
                     "file again if it was cut short",
                     ErrorCode::damaged);
  }

 private:
  struct Container {
    bool is_object = false;
    Json::array_t values;
    std::vector<std::string> keys;
    std::unordered_set<std::string> seen;
  };

  bool add(Json value) {
    if (depth_ == 0) {
      root_ = std::move(value);
    } else if (Json::array_t& values = open_[depth_ - 1].values; values.size() < kMaxEntries) {
      values.push_back(std::move(value));
    } else {
      refuse_size(file_, fmt::format("has a list or an object with more than the limit of {} entries", kMaxEntries));
    }
    return true;
  }

  bool open(bool is_object) {
    if (depth_ == kMaxNesting) {
      refuse_size(file_, fmt::format("is nested deeper than the limit of {} levels", kMaxNesting));
    }
    if (depth_ == open_.size()) open_.emplace_back();
    open_[depth_++].is_object = is_object;
    return true;
  }

  bool close() {
    auto& [is_object, values, keys, seen] = open_[--depth_];
    Json done = is_object ? Json::value_t::object : Json::value_t::array;
    if (is_object) {
      auto& object = done.get_ref<Json::object_t&>();
      object.reserve(keys.size());
      for (std::size_t i = 0; i < keys.size(); ++i) object.emplace_back(std::move(keys[i]), std::move(values[i]));
    } else {
      done.get_ref<Json::array_t&>().assign(std::move_iterator(values.begin()), std::move_iterator(values.end()));
    }
    values.clear();
    keys.clear();
    if (!seen.empty()) seen = std::unordered_set<std::string>();  // clear() would keep its buckets, to wipe each time
    return add(std::move(done));
  }

  Json& root_;
  const std::filesystem::path& file_;
  std::vector<Container> open_;  // one for each level, kept with its memory for the next container there
  std::size_t depth_ = 0;
};

bool may_be_misspelt(const std::string& key, const std::string& right) {
  const std::string given = plain_key(key);
  const std::string meant = plain_key(right);
  if (std::min(given.size(), meant.size()) >= 4 && (given.starts_with(meant) || meant.starts_with(given))) return true;
  return given.size() <= 2 * meant.size() && edit_distance(given, meant) <= meant.size() / 3;
}

// Windows PowerShell and Notepad's "Unicode" write UTF-16, which the parser takes as such.
std::u16string utf16_units(std::string_view text) {
  const bool low_first = text[0] == '\xFF';
  std::u16string units(text.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = char16_t(std::uint8_t(text[2 * i + low_first]) << 8 | std::uint8_t(text[2 * i + !low_first]));
  }
  return units;
}

}  // namespace

struct JsonInput::Document {
  std::filesystem::path file;
  Json root;
};

bool same_key(std::string_view a, std::string_view b) { return plain_key(a) == plain_key(b); }

JsonInput JsonInput::read(const std::filesystem::path& file) { return parse(read_file(file, kMaxJsonBytes), file); }

JsonInput JsonInput::parse(std::string_view text, const std::filesystem::path& file) {
  const auto document = std::make_shared<Document>(file);
  Builder builder(document->root, file);
  const auto build = [&](const auto& letters) {
    Json::sax_parse(letters, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  };
  expect_few_values(text, file);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    build(utf16_units(text));
  } else {
    build(text);
  }
  JsonInput input;
  input.document_ = document;
  input.value_ = &document->root;
  return input;
}

JsonInput JsonInput::child(const Json& value, const std::string& key, const std::string& step) const {
  JsonInput input;
  input.document_ = document_;
  input.value_ = &value;
  input.key_ = key;
  input.place_ = place_.empty() || step.starts_with('[') ? place_ + step : place_ + "." + step;
  return input;
}

std::optional<JsonInput> JsonInput::find(const std::string& key) const {
  if (!is_object()) fail("is not an object", "Write it as {\"key\": value, ...}");
  const auto& object = value_->get_ref<const Json::object_t&>();
  auto found = object.find(key);
  if (found == object.end()) {
    const auto matches = [&](const auto& member) { return same_key(member.first, key); };
    found = std::ranges::find_if(object, matches);
    if (std::ranges::count_if(object, matches) > 1) fail(fmt::format("spells \"{}\" in two ways", key), "Keep one");
  }
  if (found == object.end() || found->second.is_null()) return std::nullopt;
  return child(found->second, found->first, found->first);
}

JsonInput JsonInput::operator[](const std::string& key) const {
  if (const auto member = find(key)) return *member;
  const std::string cause = fmt::format("has no \"{}\"", key);
  for (const auto& [other, value] : value_->get_ref<const Json::object_t&>()) {
    const bool is_a_slip = may_be_misspelt(other, key) && edit_distance(plain_key(other), plain_key(key)) <= 2;
    if (is_a_slip && !value.is_null()) fail(cause, fmt::format("Add it, or rename \"{}\"", other));
  }
  fail(cause, "Add it, or check its spelling");
}

void JsonInput::expect_keys(const std::vector<std::string>& keys) const {
  for (const std::string& key : keys) {
    if (find(key)) continue;
    for (const JsonInput& member : members()) {
      if (may_be_misspelt(member.key(), key) && !same_key(member.key(), key) && nearest_word(member.key(), keys) == key)
        member.fail("is not a known key", fmt::format("Write \"{}\"", key));
    }
  }
}

std::vector<JsonInput> JsonInput::members() const {
  if (!is_object()) fail("is not an object", "Write it as {\"key\": value, ...}");
  std::vector<JsonInput> result;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) result.push_back(child(value, key, key));
  return result;
}

std::vector<JsonInput> JsonInput::elements() const {
  if (!is_list()) fail("is not a list", "Write it as [first, second, ...]");
  std::vector<JsonInput> result;
  for (const Json& value : *value_) result.push_back(child(value, key_, fmt::format("[{}]", result.size())));
  return result;
}

bool JsonInput::is_null() const { return value_->is_null(); }
bool JsonInput::is_object() const { return value_->is_object(); }
bool JsonInput::is_list() const { return value_->is_array(); }
bool JsonInput::is_number() const { return value_->is_number(); }
bool JsonInput::is_text() const { return value_->is_string(); }

bool JsonInput::flag() const {
  if (!value_->is_boolean()) fail("is not true or false", "Write one of the two, without quotes");
  return value_->get<bool>();
}

double JsonInput::number() const {
  if (!is_number()) fail("is not a number", "Write a finite number there, without quotes");
  return value_->get<double>();
}

double JsonInput::number(double lowest, double highest) const {
  const double value = number();
  if (value < lowest || value > highest) {
    fail(fmt::format("is {}", value), fmt::format("Give a value from {} to {}", lowest, highest));
  }
  return value;
}

int JsonInput::integer(int lowest, int highest) const {
  const double value = number(lowest, highest);
  if (value != std::round(value)) fail(fmt::format("is {}", value), "Give a whole number");
  return int(value);
}

std::string JsonInput::text() const {
  if (!is_text()) fail("is not text", "Write it in double quotes");
  if (value_->get_ref<const std::string&>().size() > kMaxTextBytes) {
    fail(fmt::format("is longer than the limit of {} bytes", kMaxTextBytes), "Check that it is the right file");
  }
  return value_->get<std::string>();
}

std::vector<double> JsonInput::numbers(std::size_t count) const {
  if (!is_list() || value_->size() != count) {
    fail(fmt::format("is not a list of {} numbers", count), "Check it against docs/formats.md");
  }
  std::vector<double> result;
  result.reserve(count);
  for (const Json& value : *value_) {
    result.push_back(value.is_number() ? value.get<double>() : elements()[result.size()].number());  // which fails
  }
  return result;
}

Vector3 JsonInput::vector3() const { return Vector3(numbers(3).data()); }

Eigen::MatrixXd JsonInput::matrix(int rows, int columns) const {
  if (!is_list() || int(value_->size()) != rows) {
    fail(fmt::format("is not a {}x{} matrix", rows, columns), "Write it as a list of rows");
  }
  Eigen::MatrixXd result(rows, columns);
  for (int row = 0; const JsonInput& element : elements()) {
    result.row(row++) = Eigen::RowVectorXd::Map(element.numbers(columns).data(), columns);
  }
  return result;
}

Pose JsonInput::pose() const {
  const Eigen::Matrix4d values = matrix(4, 4);
  const Matrix3 rotation = values.topLeftCorner<3, 3>();
  if (!(rotation.transpose() * rotation).isIdentity(kRigidTolerance) || rotation.determinant() < 0 ||
      !values.row(3).isApprox(Eigen::RowVector4d::UnitW(), kRigidTolerance)) {
    fail("is not a rigid transform", "Give its rows: a rotation, the translation as last column, then [0, 0, 0, 1]");
  }
  Pose result = pose_from_xyz_rpy(values.topRightCorner<3, 1>());
  result.linear() = Eigen::Quaterniond(rotation).normalized().toRotationMatrix();
  return result;
}

const std::filesystem::path& JsonInput::file() const { return document_->file; }

void JsonInput::fail(const std::string& cause, const std::string& remedy, ErrorCode code) const {
  throw InputError(file(), (place_.empty() ? "the content" : place_) + " " + cause, remedy, code);
}

}  // namespace rigfit
