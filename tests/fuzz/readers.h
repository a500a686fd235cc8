#pragma once

#include <string_view>

namespace rigfit::fuzz {

// `input` is a file's name, a line break and the file's content, so that a saved input says what it is. Gives the file
// to the reader of that name, and returns whether it was accepted. A refusal must be an InputError: any other exception
// passes through, and so does std::logic_error where the reader hands on what it should not.
bool read_input(std::string_view input);

}  // namespace rigfit::fuzz
