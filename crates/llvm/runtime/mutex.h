// Found in place of <mutex>. This `std::lock` is preferred to the library's, in which two threads
// can make way for each other without end. The standard leaves the sequence of calls open.
#pragma once
#if __cplusplus >= 201103L
extern "C" void __weakmem_redundant() noexcept;
extern "C" {
// Whether a try has failed at a lock of the library that this thread holds, since it last asked.
bool __weakmem_has_tried_own() noexcept;
[[noreturn]] void __weakmem_fail(const char *) noexcept;
}

#define _WEAKMEM_HIDDEN __attribute__((nodebug))

namespace __weakmem {

// An object and its type, since a first member has the address of its owner.
struct _Identity {
    const void *_M_address;
    void (*_M_type)();
};

template <typename _Tp>
_WEAKMEM_HIDDEN void __type() {}

template <typename _Tp>
_WEAKMEM_HIDDEN _Identity __identify(const _Tp *__it) {
    return {__it, __type<_Tp>};
}

// The part of an object that is the lock, which may be a base.
template <typename _Lockable, typename _Base>
_WEAKMEM_HIDDEN auto __owner_of(_Lockable *__it, bool (_Base::*)())
    -> decltype(__weakmem::__identify<_Base>(__it)) {
    return __weakmem::__identify<_Base>(__it);
}

template <typename _Lockable>
_WEAKMEM_HIDDEN auto __lock_in(_Lockable *__it, int)
    -> decltype(__weakmem::__owner_of(__it, &_Lockable::try_lock)) {
    return __weakmem::__owner_of(__it, &_Lockable::try_lock);
}

template <typename _Lockable>
_WEAKMEM_HIDDEN _Identity __lock_in(_Lockable *__it, long) {
    return __weakmem::__identify(__it);
}

// The mutex behind a lockable, which may be a `unique_lock` or the like.
template <typename _Lockable>
_WEAKMEM_HIDDEN auto __mutex_of(_Lockable &__it, int)
    -> decltype(__weakmem::__lock_in(__it.mutex(), 0)) {
    return __weakmem::__lock_in(__it.mutex(), 0);
}

template <typename _Lockable>
_WEAKMEM_HIDDEN _Identity __mutex_of(_Lockable &__it, long) {
    return __weakmem::__lock_in(__builtin_addressof(__it), 0);
}

// A lockable of any type, which it unlocks on the way out unless it is kept.
struct _Claim {
    enum _Request { _S_lock, _S_try, _S_unlock };

    void *_M_lockable;
    bool (*_M_ask)(void *, _Request);
    _Identity (*_M_mutex)(void *);
    bool _M_held;

    template <typename _Lockable>
    _WEAKMEM_HIDDEN static bool _S_ask(void *__it, _Request __request) {
        _Lockable &__lockable = *static_cast<_Lockable *>(__it);
        if (__request == _S_try) return __lockable.try_lock();
        __request == _S_lock ? (void)__lockable.lock() : (void)__lockable.unlock();
        return __request == _S_lock;
    }

    template <typename _Lockable>
    _WEAKMEM_HIDDEN static _Identity _S_mutex(void *__it) {
        return __weakmem::__mutex_of(*static_cast<_Lockable *>(__it), 0);
    }

    _WEAKMEM_HIDDEN bool _M_is_like(const _Claim &__other) const {
        _Identity __own = _M_mutex(_M_lockable), __its = __other._M_mutex(__other._M_lockable);
        return __own._M_address == __its._M_address && __own._M_type == __its._M_type;
    }
    _WEAKMEM_HIDDEN bool _M_do(_Request __request) {
        if (__request == _S_try) __weakmem_has_tried_own();
        return _M_held = _M_ask(_M_lockable, __request);
    }
    _WEAKMEM_HIDDEN ~_Claim() { _M_held && _M_do(_S_unlock); }
};

// Waits for one lock and tries the others. If one is busy, it lets go and waits for that one.
_WEAKMEM_HIDDEN inline void __lock_all(_Claim *__claims, int __count) {
    for (int __round = 0, __awaited = 0; __round < 2; __round++) {
        __claims[__awaited]._M_do(_Claim::_S_lock);
        int __busy = 0;
        while (__busy < __count && (__busy == __awaited || __claims[__busy]._M_do(_Claim::_S_try)))
            __busy++;
        for (int __index = 0; __index < __count; __index++) {
            if (__busy == __count) __claims[__index]._M_held = false;
            if (!__claims[__index]._M_held) continue;
            if (__weakmem_has_tried_own() || __claims[__index]._M_is_like(__claims[__busy]))
                __weakmem_fail("one mutex is given twice to `std::lock`, which never returns");
            __claims[__index]._M_do(_Claim::_S_unlock);
        }
        if (__busy == __count) return;
        __awaited = __busy;
    }
    // It holds nothing. What follows also follows if the first round comes later.
    __weakmem_redundant();
}

} // namespace __weakmem

namespace std {

template <typename _L1, typename _L2, typename... _L3>
_WEAKMEM_HIDDEN void lock(_L1 &__l1, _L2 &__l2, _L3 &...__l3) __attribute__((enable_if(true, ""))) {
    using __weakmem::_Claim;
    _Claim __claims[] = {
        {__builtin_addressof(__l1), _Claim::_S_ask<_L1>, _Claim::_S_mutex<_L1>, false},
        {__builtin_addressof(__l2), _Claim::_S_ask<_L2>, _Claim::_S_mutex<_L2>, false},
        {__builtin_addressof(__l3), _Claim::_S_ask<_L3>, _Claim::_S_mutex<_L3>, false}...};
    __weakmem::__lock_all(__claims, 2 + sizeof...(_L3));
}

} // namespace std

#undef _WEAKMEM_HIDDEN
#endif
#include_next <mutex>
