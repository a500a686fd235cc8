// Preloaded, this makes a program believe that it has 256 cores.
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <cstring>

constexpr int kCores = 256;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's names are reserved ones
extern "C" int sched_getaffinity(pid_t, std::size_t size, cpu_set_t* cores) noexcept {
  std::memset(cores, 0, size);
  for (int core = 0; core < kCores; ++core) CPU_SET_S(core, size, cores);
  return 0;
}

extern "C" long sysconf(int name) noexcept {
  if (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF) return kCores;
  return reinterpret_cast<long (*)(int)>(dlsym(RTLD_NEXT, "sysconf"))(name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
