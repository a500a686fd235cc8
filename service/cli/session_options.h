#pragma once

#include <filesystem>

#include "service/cli/command.h"

namespace rigfit {

// What every command that works on one session takes.
struct SessionOptions {
  std::filesystem::path session;
  int threads = 0;
  std::filesystem::path intrinsics;
  std::filesystem::path config;

  void add_to(Command& command) {
    command.option("SESSION", &session, "A DROID episode's folder, or a folder with a session.json").required();
    command.option("--threads", &threads, "CPU threads; 0 takes every core").within(0, 4096);
    command.option("--intrinsics", &intrinsics, "A DROID intrinsics.json, in place of the one that is found");
    command.option("--config", &config, "Settings to change, in the form of config/settings.jsonc");
  }
};

}  // namespace rigfit
