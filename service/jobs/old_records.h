#pragma once

#include <string>
#include <string_view>

// Version 0.1 stored a record's fields in a row, without their names. These give such a record as encode() would.
namespace rigfit::batch {

std::string upgraded_recipe(std::string_view bytes);
std::string upgraded_recipes(std::string_view bytes);
std::string upgraded_result(std::string_view bytes);
std::string upgraded_footprint(std::string_view bytes);
std::string upgraded_answer(std::string_view bytes);

}  // namespace rigfit::batch
