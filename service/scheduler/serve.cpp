#include "service/scheduler/serve.h"

#include <thread>

#include "service/jobs/failure_notes.h"
#include "service/jobs/messages.h"
#include "service/page/status_page.h"
#include "service/queue/progress_display.h"
#include "service/queue/serve_lock.h"
#include "service/scheduler/local_machine.h"
#include "service/scheduler/supervisor.h"

namespace rigfit::batch {
namespace {

using namespace std::chrono_literals;

// Two supervisors would each count on the whole machine, so a second one only waits to take over. Returns false if
// there is no longer any reason to.
bool take_over(ServeLock& lock, Queue& queue, Machine& machine, bool until_idle) {
  if (lock.try_to_take()) return true;
  inform("another rigfit serve has this queue; this one stands by to take over");
  while (!lock.try_to_take()) {
    if (machine.stop_requests() > 0 || (until_idle && queue.is_idle())) return false;
    std::this_thread::sleep_for(100ms);
  }
  return true;
}

}  // namespace

ExitStatus serve(const Serving& serving) {
  const bool is_new = !std::filesystem::exists(serving.queue);
  Queue queue(serving.queue, serving.until_idle ? Queue::Missing::refuse : Queue::Missing::create);
  if (is_new) warn(serving.queue.string() + " did not exist, so it starts empty. If jobs are waiting, check --queue.");
  queue.upgrade();
  ServeLock lock(serving.queue);
  ProgressDisplay display(queue);
  const std::unique_ptr<Machine> machine = make_local_machine();
  if (take_over(lock, queue, *machine, serving.until_idle)) {
    Supervisor supervisor(queue, *machine, serving.workers, note_if_failed);
    std::optional<StatusPage> page;
    if (serving.page.port >= 0) page.emplace(serving.queue, serving.page);
    supervisor.run(serving.until_idle, [&] { display.update(); });
    if (supervisor.is_held_up() && machine->stop_requests() == 0) {
      throw std::runtime_error("results cannot be written. Mend that and run rigfit serve again; no job is lost.");
    }
  }
  const bool failures = display.conclude().failed > 0 && machine->stop_requests() == 0;
  if (failures) inform("rigfit status groups the failures by cause, and rigfit logs shows each");
  return failures ? ExitStatus::failure : ExitStatus::done;
}

}  // namespace rigfit::batch
