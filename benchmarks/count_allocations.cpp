// Preloaded by allocations.py. Counts the calling thread's requests to glibc's allocator.
#include <cstddef>

namespace {
__attribute__((tls_model("initial-exec"))) thread_local long count = 0;
}

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

long allocations() { return count; }
void* malloc(std::size_t size) { return ++count, __libc_malloc(size); }
void* calloc(std::size_t items, std::size_t size) { return ++count, __libc_calloc(items, size); }
void* realloc(void* old, std::size_t size) { return ++count, __libc_realloc(old, size); }
void* aligned_alloc(std::size_t alignment, std::size_t size) {
  return ++count, __libc_memalign(alignment, size);
}
int posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  *block = aligned_alloc(alignment, size);
  return *block == nullptr;
}
}
