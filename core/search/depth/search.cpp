#include "core/search/depth/search.h"

#include "core/base/parallel.h"
#include "core/search/depth/fixed_search.h"
#include "core/search/depth/wrist_search.h"

namespace rigfit::surface {
namespace {

// Where nothing ties the rig to the base, the cameras can still be fitted to one another.
void find_beside_stored(SearchBoard& board) {
  bool anchored = false;
  for (const int camera : board.unverified(Mount::base)) {
    if (anchored) {
      FixedSearch(board, camera).find_anywhere();
    } else if (!board.has_partners(camera) && board.problem().cameras[camera].start) {
      anchored = true;
      board.anchor(camera);
    }
  }
}

}  // namespace

std::vector<Sighting> find_cameras(Workspace& workspace, const std::vector<Scope>& scopes) {
  SearchBoard board(workspace, scopes, std::vector<Sighting>(scopes.size()));
  const std::vector<int> fixed = board.unverified(Mount::base);
  std::vector<FixedSearch> searches;
  searches.reserve(fixed.size());
  for (const int camera : fixed) searches.emplace_back(board, camera);
  parallel_for(searches.size(), [&](std::size_t i) { searches[i].find_on_robot(); });

  std::vector<int> lone_wrists;
  for (const int camera : board.unverified(Mount::ee)) {
    find_wrist(board, camera);
    if (!board.sightings()[camera].verified || !board.has_partners(camera)) lone_wrists.push_back(camera);
  }
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (!board.sightings()[fixed[i]].verified) searches[i].find_anywhere();
  }
  find_beside_stored(board);
  for (const int camera : lone_wrists) {
    if (board.has_partners(camera)) find_wrist(board, camera);
  }
  return board.sightings();
}

Sighting find_wrist_again(Workspace& workspace, const std::vector<Scope>& scopes,
                          const std::vector<Sighting>& sightings, int camera, Retry how) {
  SearchBoard board(workspace, scopes, sightings);
  board.record(camera, {});
  find_wrist(board, camera, how);
  return board.sightings()[camera];
}

}  // namespace rigfit::surface
