// A stack of its own for each unit of a native run. swapcontext would cost two system calls a
// switch, and units switch every few words.
#ifndef OPEN_HLS_FIBER_H_
#define OPEN_HLS_FIBER_H_

#include <string.h>
#include <sys/mman.h>

#include <cstddef>
#include <new>

// Weak, so that they are null unless the program runs under that sanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((weak)) void __sanitizer_start_switch_fiber(void**, const void*, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void*, const void**, size_t*);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void*, size_t);
__attribute__((weak)) void* __tsan_get_current_fiber();
__attribute__((weak)) void* __tsan_create_fiber(unsigned);
__attribute__((weak)) void __tsan_destroy_fiber(void*);
__attribute__((weak)) void __tsan_switch_to_fiber(void*, unsigned);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace open_hls {

class Fiber {
 public:
  // `body` never returns.
  Fiber(void (*body)(void*), void* argument) : body_(body), argument_(argument) {
    void* pages = mmap(nullptr, kGuardBytes + kStackBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    stack_ = static_cast<char*>(pages) + kGuardBytes;
    if (mprotect(stack_, kStackBytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    madvise(stack_, kStackBytes, MADV_DONTDUMP);  // it will hold keys
    rewind();
  }

  // From outside: runs the body until it yields.
  void resume() {
    void* frames = nullptr;
    if (__sanitizer_start_switch_fiber)
      __sanitizer_start_switch_fiber(&frames, stack_, kStackBytes);
    if (__tsan_switch_to_fiber) {
      caller_thread_ = __tsan_get_current_fiber();
      __tsan_switch_to_fiber(own_thread_, 0);
    }
    jump(this, &caller_, own_);
    if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
  }

  // From inside. After a last yield, only wipe() may follow.
  void yield(bool is_last = false) {
    void* frames = nullptr;
    if (__sanitizer_start_switch_fiber) {
      __sanitizer_start_switch_fiber(is_last ? nullptr : &frames, caller_stack_, caller_bytes_);
    }
    if (__tsan_switch_to_fiber) __tsan_switch_to_fiber(caller_thread_, 0);
    jump(this, &own_, caller_);
    arrive(frames);
  }

  // From outside: clears the stack, and starts the body afresh at the next resume().
  void wipe() {
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(stack_, kStackBytes);
    explicit_bzero(stack_, kStackBytes);
    if (__tsan_destroy_fiber) __tsan_destroy_fiber(own_thread_);
    rewind();
  }

 private:
  static constexpr size_t kStackBytes = size_t{256} << 10;
  static constexpr size_t kGuardBytes = size_t{1} << 20;  // so that a large frame cannot skip it

  void rewind() {
    void** frame = reinterpret_cast<void**>(stack_ + kStackBytes) - 2;
    frame[0] = reinterpret_cast<void*>(&start);
    own_ = static_cast<void*>(frame);
    if (__tsan_create_fiber) own_thread_ = __tsan_create_fiber(0);
  }

  static void start(Fiber* fiber) noexcept {
    fiber->arrive(nullptr);
    fiber->body_(fiber->argument_);
  }

  void arrive(void* frames) {
    if (__sanitizer_finish_switch_fiber) {
      __sanitizer_finish_switch_fiber(frames, &caller_stack_, &caller_bytes_);
    }
  }

  // Leaves where to go on, and the frame pointer, on this stack, and takes them from the other.
  // The compiler saves the other registers, as they are clobbered. `fiber` stays in the register of
  // a first argument, for start().
  __attribute__((noinline, no_sanitize("address", "thread"))) static void jump(Fiber* fiber,
                                                                               void** from,
                                                                               void* to) {
#if defined(__x86_64__)
    asm volatile(
        "lea -128(%%rsp), %%rsp; push %%rbp; lea 1f(%%rip), %%rax; push %%rax;"
        "mov %%rsp, (%1); mov %2, %%rsp; pop %%rax; jmp *%%rax;"
        "1: pop %%rbp; lea 128(%%rsp), %%rsp"
        : "+D"(fiber), "+S"(from), "+d"(to)
        :
        : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
          "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
          "xmm13", "xmm14", "xmm15", "cc", "memory");
#elif defined(__aarch64__)
    register Fiber* x0 asm("x0") = fiber;
    register void** x1 asm("x1") = from;
    register void* x2 asm("x2") = to;
    asm volatile(
        "adr x3, 1f; stp x3, x29, [sp, #-16]!; mov x3, sp; str x3, [x1];"
        "mov sp, x2; ldp x3, x29, [sp], #16; mov x30, xzr; ret x3; 1:"
        : "+r"(x0), "+r"(x1), "+r"(x2)
        :
        : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
          "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30",
          "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13",
          "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26",
          "v27", "v28", "v29", "v30", "v31", "cc", "memory");
#else
#error "Native runs of hls::task need x86-64 or AArch64"
#endif
  }

  void (*body_)(void*);
  void* argument_;
  char* stack_;
  void* own_ = nullptr;  // stack pointers, while that side does not run
  void* caller_ = nullptr;
  const void* caller_stack_ = nullptr;  // for AddressSanitizer
  size_t caller_bytes_ = 0;
  void* own_thread_ = nullptr;  // for ThreadSanitizer
  void* caller_thread_ = nullptr;
};

}  // namespace open_hls

#endif  // OPEN_HLS_FIBER_H_
