#include "core/io/markers/lens_markup.h"

#include <fmt/format.h>
#include <tinyxml2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

#include "core/io/files.h"
#include "core/io/json_input.h"
#include "core/io/json_output.h"
#include "rigfit/error.h"

namespace rigfit::markers {
namespace {

constexpr std::size_t kMaxBytes = 4 << 20;
constexpr std::size_t kMaxWords = 100;  // of an element; far more than a lens's own have

// Each element under the root, with the words of its text or of its matrix's data.
YAML::Node from_xml(const std::string& text, const std::filesystem::path& file) {
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS || !document.RootElement())
    throw InputError(file, fmt::format("is not valid XML: line {}", document.ErrorLineNum()), "Mend it there",
                     ErrorCode::damaged);
  YAML::Node root;
  for (const auto* entry = document.RootElement()->FirstChildElement(); entry; entry = entry->NextSiblingElement()) {
    const char* content = (entry->FirstChildElement("data") ? entry->FirstChildElement("data") : entry)->GetText();
    std::istringstream stream(content ? content : "");
    std::vector<std::string> words;
    for (std::string word; words.size() < kMaxWords && stream >> word;) words.push_back(word);
    root.force_insert(std::string(entry->Name()), words.size() == 1 ? YAML::Node(words[0]) : YAML::Node(words));
  }
  return root;
}

// TOML's numbers, texts and lists are YAML's too, so only its tables and keys need rewriting.
std::string toml_as_yaml(const std::string& text) {
  std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  std::string yaml;
  std::string indent;
  std::ptrdiff_t open_lists = 0;
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.starts_with('#')) continue;
    if (open_lists > 0) {
      yaml += "    " + line;
    } else if (line.starts_with('[')) {
      yaml += line.substr(1, line.find(']') - 1) + ":";
      indent = "  ";
    } else if (const std::size_t equals = line.find('='); equals != std::string::npos) {
      yaml += indent + line.replace(equals, 1, ": ");
    }
    yaml += '\n';
    open_lists += std::ranges::count(line, '[') - std::ranges::count(line, ']');
  }
  return yaml;
}

}  // namespace

YAML::Node read_lens_markup(const std::filesystem::path& file) {
  const std::string text = read_file(file, kMaxBytes);
  const std::string extension = extension_of(file);
  if (extension == ".xml") return from_xml(text, file);
  if (extension == ".json") return YAML::Load(json_line(JsonInput::parse(text, file).raw()));
  return YAML::Load(extension == ".toml" ? toml_as_yaml(text) : text);
}

}  // namespace rigfit::markers
