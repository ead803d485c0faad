/* A part of lkmm.h: spin locks. There are no interrupts, so all variants are one. */

typedef struct spinlock {
  int __locked;
} spinlock_t, raw_spinlock_t;

#define __SPIN_LOCK_UNLOCKED(name) {0}
#define __RAW_SPIN_LOCK_UNLOCKED(name) {0}
#define DEFINE_SPINLOCK(name) spinlock_t name = {0}
#define DEFINE_RAW_SPINLOCK(name) spinlock_t name = {0}

#ifdef __cplusplus
extern "C" {
#endif
int __lkmm_spin_lock(spinlock_t *lock);
int __lkmm_spin_trylock(spinlock_t *lock);
int __lkmm_spin_unlock(spinlock_t *lock);
#ifdef __cplusplus
}
#endif

__LKMM_FUNCTION void spin_lock_init(spinlock_t *lock) { lock->__locked = 0; }

__LKMM_FUNCTION void spin_lock(spinlock_t *lock) {
  __LKMM(__LOCK, spin_lock);
  __lkmm_spin_lock(lock);
}

__LKMM_FUNCTION int spin_is_locked(spinlock_t *lock) {
  __LKMM_ON(__IS_LOCKED, spin_is_locked, lock);
  return __atomic_load_n(&lock->__locked, __ATOMIC_RELAXED) != 0;
}

__LKMM_FUNCTION int spin_trylock(spinlock_t *lock) {
  if (__lkmm_loads_first() && spin_is_locked(lock))
    return 0;
  __LKMM(__LOCK, spin_trylock);
  return __lkmm_spin_trylock(lock) == 0;
}

__LKMM_FUNCTION void spin_unlock(spinlock_t *lock) {
  __LKMM(__UNLOCK, spin_unlock);
  __lkmm_spin_unlock(lock);
}

#define spin_lock_bh spin_lock
#define spin_lock_irq spin_lock
#define spin_lock_irqsave(lock, flags) ((flags) = 0, spin_lock(lock))
#define spin_trylock_bh spin_trylock
#define spin_trylock_irq spin_trylock
#define spin_trylock_irqsave(lock, flags) ((flags) = 0, spin_trylock(lock))
#define spin_unlock_bh spin_unlock
#define spin_unlock_irq spin_unlock
#define spin_unlock_irqrestore(lock, flags) ((void)(flags), spin_unlock(lock))

#define raw_spin_lock_init spin_lock_init
#define raw_spin_lock spin_lock
#define raw_spin_lock_bh spin_lock
#define raw_spin_lock_irq spin_lock
#define raw_spin_lock_irqsave spin_lock_irqsave
#define raw_spin_trylock spin_trylock
#define raw_spin_trylock_irqsave spin_trylock_irqsave
#define raw_spin_unlock spin_unlock
#define raw_spin_unlock_bh spin_unlock
#define raw_spin_unlock_irq spin_unlock
#define raw_spin_unlock_irqrestore spin_unlock_irqrestore
#define raw_spin_is_locked spin_is_locked
