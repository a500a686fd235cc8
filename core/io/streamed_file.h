#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace rigfit {

// Text that is made part by part, and so is never in memory as a whole.
using TextSink = std::function<void(std::string_view part)>;
using TextSource = std::function<void(const TextSink& append)>;

// As write_file_atomically.
void stream_file_atomically(const std::filesystem::path& file, const TextSource& content);

}  // namespace rigfit
