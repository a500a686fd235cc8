#include "core/io/urdf/mesh_checks.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/base/text.h"
#include "core/io/json_input.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using tinyxml2::XMLElement;

constexpr int kMaxLevels = 256;
constexpr std::size_t kMaxNodes = 200'000;
constexpr const char* kFlatten = "Export it again as one mesh";

// Each node's children. A node is known by its address in the parsed document.
using Nodes = std::unordered_map<const void*, std::vector<const void*>>;

// What a node becomes once all that it uses is copied.
struct Tree {
  std::size_t nodes = 1;
  int levels = 0;
};

Tree tree_under(const void* node, int level, const Nodes& nodes, std::unordered_map<const void*, Tree>& known,
                const fs::path& file) {
  if (const auto found = known.find(node); found != known.end()) return found->second;
  Tree tree;
  const auto children = nodes.find(node);
  if (children == nodes.end()) return tree;
  for (const void* child : children->second) {
    const Tree part = level < kMaxLevels ? tree_under(child, level + 1, nodes, known, file) : Tree{1, kMaxLevels};
    tree = {tree.nodes + part.nodes, std::max(tree.levels, part.levels + 1)};
    if (tree.nodes <= kMaxNodes && tree.levels <= kMaxLevels) continue;
    throw InputError(file,
                     fmt::format("has a node that holds itself, or more than the limit of {} nodes or {} levels",
                                 kMaxNodes, kMaxLevels),
                     kFlatten);
  }
  return known[node] = tree;
}

void expect_small_trees(const Nodes& nodes, const fs::path& file) {
  std::unordered_map<const void*, Tree> known;
  for (const void* node : std::views::keys(nodes)) tree_under(node, 0, nodes, known, file);
}

bool is_node_library(const XMLElement* element) {
  return element && std::string_view(element->Name()) == "library_nodes";
}

// The nodes of COLLADA, and the objects of 3MF.
class XmlNodes : public tinyxml2::XMLVisitor {
 public:
  bool VisitEnter(const XMLElement& element, const tinyxml2::XMLAttribute*) override {
    const std::string_view kind = element.Name();
    const tinyxml2::XMLNode* parent = element.Parent();
    const char* id = element.Attribute("id");
    if (kind == "library_nodes" || kind == "library_visual_scenes") in_scene_ = kind != "library_nodes";
    if (kind == "visual_scene" || (kind == "node" && is_node_library(parent->ToElement()))) {
      library_[id ? id : ""] = &element;
    } else if (kind == "node") {
      nodes_[parent].push_back(&element);
      for (const char* name : {id, element.Attribute("name")}) {
        if (name && in_scene_) others_.emplace(name, &element);
      }
    }
    if (kind == "instance_node" && element.Attribute("url")) uses_.emplace_back(parent, element.Attribute("url"));
    if (kind == "object") library_.emplace(std::to_string(element.IntAttribute("id")), &element);
    if (kind == "item" || kind == "component") {
      uses_.emplace_back(kind == "item" ? parent : parent->Parent(),
                         fmt::format("#{}", element.IntAttribute("objectid")));
    }
    return true;
  }

  Nodes resolved() && {
    for (const auto& [user, url] : uses_) {
      if (!url.starts_with('#')) continue;
      const auto& names = library_.contains(url.substr(1)) ? library_ : others_;
      if (const auto found = names.find(url.substr(1)); found != names.end()) nodes_[user].push_back(found->second);
    }
    return std::move(nodes_);
  }

 private:
  Nodes nodes_;
  std::vector<std::pair<const void*, std::string>> uses_;
  std::unordered_map<std::string, const void*> library_;
  std::unordered_map<std::string, const void*> others_;  // where Assimp looks for what the library lacks
  bool in_scene_ = false;
};

// glTF 2 has lists and numbers where glTF 1 has objects and names.
Nodes gltf_nodes(const JsonInput& root) {
  const auto entries = [](const JsonInput& holder, const char* key) {
    const std::optional<JsonInput> all = holder.find(key);
    return !all ? std::vector<JsonInput>() : all->is_list() ? all->elements() : all->members();
  };
  const std::vector<JsonInput> listed = entries(root, "nodes");
  std::unordered_map<std::string_view, const JsonInput*> by_name;
  for (const JsonInput& node : listed) by_name.emplace(node.key(), &node);
  const auto meant_by = [&](const JsonInput& use) -> const void* {
    if (!use.is_text()) return &listed[use.integer(0, int(listed.size()) - 1)].raw();
    const auto found = by_name.find(use.text());
    if (found == by_name.end()) use.fail("is not one of the nodes", kFlatten);
    return &found->second->raw();
  };
  Nodes nodes;
  for (std::unordered_set<const void*> children; const JsonInput& node : listed) {
    for (const JsonInput& child : entries(node, "children")) {
      if (!children.insert(meant_by(child)).second) child.fail("is a child twice, which glTF forbids", kFlatten);
      nodes[&node.raw()].push_back(meant_by(child));
    }
  }
  for (const JsonInput& scene : entries(root, "scenes")) {
    for (const JsonInput& top : entries(scene, "nodes")) nodes[&scene.raw()].push_back(meant_by(top));
  }
  return nodes;
}

// Empty unless the content is glTF, as text or in either version of the binary form.
std::string_view gltf_text(std::string_view content) {
  constexpr std::size_t kLengthAt = 12;
  constexpr std::size_t kTextAt = 20;
  if (content.starts_with("glTF") && content.size() > kTextAt) {
    std::uint32_t length = 0;
    std::memcpy(&length, &content[kLengthAt], sizeof length);
    return content.substr(kTextAt, length);
  }
  const std::size_t first = content.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != content.npos && content[first] == '{' ? content : "";
}

void expect_whole_ply(std::string_view text, const fs::path& file) {
  const std::size_t end = text.find("end_header");
  if (end == text.npos)
    throw InputError(file, "is cut short in its header", "Copy or export it again", ErrorCode::damaged);
  std::istringstream header{std::string(text.substr(0, end))};
  double elements = 0;
  bool is_text = false;
  for (std::string line; std::getline(header, line);) {
    std::string keyword, name;
    double count = 0;
    std::istringstream(line) >> keyword >> name >> count;
    is_text = is_text || (keyword == "format" && name == "ascii");
    if (keyword == "element") elements += std::abs(count);
  }
  const std::string_view data = text.substr(end);
  if (elements <= double(is_text ? std::ranges::count(data, '\n') : std::ssize(data))) return;
  throw InputError(file, "is cut short: it holds less than its header says", "Copy or export it again",
                   ErrorCode::damaged);
}

}  // namespace

void expect_safe_mesh(std::string_view content, const fs::path& file) {
  if (lower_case(std::string(content.substr(0, 3))) == "ply") {
    expect_whole_ply(content, file);
  } else if (const std::string_view text = gltf_text(content); !text.empty()) {
    expect_small_trees(gltf_nodes(JsonInput::parse(text, file)), file);
  } else {
    expect_few_xml_nodes(content, file);
  }
}

void expect_few_xml_nodes(std::string_view content, const fs::path& file) {
  if (content.find("<node") == content.npos && content.find("<component") == content.npos) return;
  tinyxml2::XMLDocument document;
  if (document.Parse(content.data(), content.size()) == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED) {
    throw InputError(file, fmt::format("is nested deeper than the limit of {} levels", kMaxLevels), kFlatten,
                     ErrorCode::over_limit);
  }
  XmlNodes nodes;
  document.Accept(&nodes);  // empty after any other fault, which Assimp will name
  expect_small_trees(std::move(nodes).resolved(), file);
}

}  // namespace rigfit
