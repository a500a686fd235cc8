#include "core/io/urdf/collada_nodes.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/error.h"

namespace rigfit {
namespace {

using tinyxml2::XMLElement;

constexpr int kMaxLevels = 256;
constexpr std::size_t kMaxNodes = 200'000;

class Nodes : public tinyxml2::XMLVisitor {
 public:
  explicit Nodes(const std::filesystem::path& file) : file_(file) {}

  bool VisitEnter(const XMLElement& element, const tinyxml2::XMLAttribute*) override {
    const std::string_view kind = element.Name();
    if (kind == "visual_scene") scenes.push_back(&element);
    if (kind != "node" && kind != "visual_scene") return true;
    if (const char* id = element.Attribute("id")) by_id_.emplace(id, &element);
    if (const char* name = element.Attribute("name")) by_name_.emplace(name, &element);
    return true;
  }

  void expand(const XMLElement& node, int level) {
    if (level > kMaxLevels || ++count_ > kMaxNodes) {
      throw InputError(file_,
                       fmt::format("has a node that holds itself, or more than the limit of {} nodes or {} levels",
                                   kMaxNodes, kMaxLevels),
                       "Export it again as one mesh");
    }
    for (const XMLElement* child = node.FirstChildElement(); child; child = child->NextSiblingElement()) {
      if (const XMLElement* meant = node_meant_by(*child)) expand(*meant, level + 1);
    }
  }

  std::vector<const XMLElement*> scenes;

 private:
  const XMLElement* node_meant_by(const XMLElement& element) const {
    const std::string_view kind = element.Name();
    if (kind == "node") return &element;
    const char* url = element.Attribute("url");
    if (kind != "instance_node" || !url || url[0] != '#') return nullptr;
    for (const auto* known : {&by_id_, &by_name_}) {
      if (const auto found = known->find(url + 1); found != known->end()) return found->second;
    }
    return nullptr;
  }

  const std::filesystem::path& file_;
  std::unordered_map<std::string_view, const XMLElement*> by_id_;
  std::unordered_map<std::string_view, const XMLElement*> by_name_;
  std::size_t count_ = 0;
};

}  // namespace

void expect_few_collada_nodes(const std::string& text, const std::filesystem::path& file) {
  if (text.find("<node") == text.npos) return;
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED) {
    throw InputError(file, fmt::format("is nested deeper than the limit of {} levels", kMaxLevels),
                     "Export it again as one mesh");
  }
  Nodes nodes(file);
  document.Accept(&nodes);  // empty after any other fault, which Assimp will name
  for (const XMLElement* scene : nodes.scenes) nodes.expand(*scene, 0);
}

}  // namespace rigfit
