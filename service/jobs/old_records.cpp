#include "service/jobs/old_records.h"

#include "service/jobs/job.h"
#include "service/jobs/wire.h"

namespace rigfit::batch {
namespace {

// The order of the fields here is the stored one, whatever becomes of the structs.
class OldRecord {
 public:
  explicit OldRecord(std::string_view bytes) : bytes_(bytes) {}

  void take(Recipe& r) { take_all(r.out, r.version, r.method, r.settings, r.side_file, r.side_file_digest, r.starts); }
  void take(Recipes& r) { take_all(r.session, r.scene); }
  void take(CameraFacts& c) {
    take_all(c.name, c.serial, c.verdict, c.shift_mm, c.shift_deg, c.sigma_mm, c.sigma_deg, c.pose);
  }
  void take(ResultFacts& f) { take_all(f.file, f.written, f.trusted, f.uuid, f.scene_id, f.cameras); }
  void take(Footprint& f) { take_all(f.names, f.digest); }
  void take(Answer& a) { take_all(a.job, a.outcome, a.text, a.result, a.footprint); }

 private:
  void take_all(auto&... fields) { (take(fields), ...); }

  template <class Number>
    requires std::is_scalar_v<Number>
  void take(Number& number) {
    number = decode<Number>(wire::take_bytes(bytes_, sizeof number));
  }

  void take(std::string& text) { text = wire::take_bytes(bytes_, count()); }

  template <class Element>
  void take(std::vector<Element>& list) {
    for (std::uint32_t left = count(); left > 0; --left) take(list.emplace_back());
  }

  std::uint32_t count() { return decode<std::uint32_t>(wire::take_bytes(bytes_, sizeof(std::uint32_t))); }

  std::string_view bytes_;
};

template <class Record>
std::string upgraded(std::string_view bytes) {
  Record record;
  OldRecord(bytes).take(record);
  return encode(record);
}

}  // namespace

std::string upgraded_recipe(std::string_view bytes) { return upgraded<Recipe>(bytes); }
std::string upgraded_recipes(std::string_view bytes) { return upgraded<Recipes>(bytes); }
std::string upgraded_result(std::string_view bytes) { return upgraded<ResultFacts>(bytes); }
std::string upgraded_footprint(std::string_view bytes) { return upgraded<Footprint>(bytes); }
std::string upgraded_answer(std::string_view bytes) { return upgraded<Answer>(bytes); }

}  // namespace rigfit::batch
