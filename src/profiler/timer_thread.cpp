#include "profiler/timer_thread.hpp"

#include "profiler/error.hpp"

#ifdef __EMSCRIPTEN__

namespace wasmscope {

std::unique_ptr<TimerThread> TimerThread::start(double /*interval_ms*/) {
  throw_error("this build has no timer thread: use the work budget");
}

}  // namespace wasmscope

#else

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "profiler/random.hpp"

namespace wasmscope {
namespace {

/// A thread started while this lives inherits the mask, so signals such as Ctrl-C go to the program's own threads.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

class NativeTimerThread final : public TimerThread {
 public:
  explicit NativeTimerThread(double interval_ms) {
    const BlockedSignals blocked;
    thread_ = std::thread([this, interval_ms] { run(interval_ms); });
  }

  ~NativeTimerThread() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    stop_requested_.notify_one();
    thread_.join();
  }

  void add(Alarm& alarm) override {
    const std::scoped_lock lock(mutex_);
    alarms_.push_back(&alarm);
  }

  void remove(Alarm& alarm) override {
    const std::scoped_lock lock(mutex_);
    std::erase(alarms_, &alarm);
  }

 private:
  void run(double interval_ms) {
    using std::chrono::steady_clock;
    steady_clock::time_point due = steady_clock::now();
    Random random(due.time_since_epoch().count());
    std::unique_lock lock(mutex_);
    while (true) {
      // The jitter keeps a program with a rhythm of its own from always being caught at the same point.
      const auto wait = std::chrono::duration_cast<steady_clock::duration>(
          std::chrono::duration<double, std::milli>(interval_ms * random.between(0.5, 1.5)));
      // Make up for a wake-up that was a little late, but not with a burst of ticks.
      due = std::max(due + wait, steady_clock::now() + wait / 2);
      if (stop_requested_.wait_until(lock, due, [this] { return stopping_; })) return;
      for (Alarm* alarm : alarms_) alarm->tick();
    }
  }

  std::mutex mutex_;
  std::condition_variable stop_requested_;
  std::vector<Alarm*> alarms_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<TimerThread> TimerThread::start(double interval_ms) {
  try {
    return std::make_unique<NativeTimerThread>(interval_ms);
  } catch (const std::system_error& error) {
    throw_error("cannot start the profiler's timer thread: ", error.what());
  }
}

}  // namespace wasmscope

#endif
