// Run-time type information: what a handler catches, and `dynamic_cast`.
// The linker leaves one descriptor for each type, so types are compared by address.
#include "runtime.h"

namespace __weakmem {

// A descriptor's kind is told by its virtual table, into which it points at index 2.
#define KIND(name, symbol)                                                                        \
    extern const void *const name[3] SYMBOL("_ZTVN10__cxxabiv1" symbol "_type_infoE");            \
    const void *const name[3] = {};

KIND(FUNDAMENTAL, "23__fundamental")
KIND(ARRAY, "17__array")
KIND(FUNCTION, "20__function")
KIND(ENUMERATION, "16__enum")
KIND(NO_BASE, "17__class")
KIND(ONE_BASE, "20__si_class")
KIND(ANY_BASES, "21__vmi_class")
KIND(POINTER, "19__pointer")
KIND(MEMBER_POINTER, "29__pointer_to_member")

struct OneBase {
    Type type;
    const Type *base;
};

struct AnyBases {
    Type type;
    unsigned flags, count;
    struct {
        const Type *type;
        long offset_and_flags;
    } bases[];
};
enum : long { VIRTUAL = 1, PUBLIC = 2, OFFSET_SHIFT = 8 };

struct Pointer {
    Type type;
    unsigned flags;
    const Type *pointee;
};
enum : unsigned { CONST = 1, QUALIFIERS = 7, NOEXCEPT = 0x40 };

#define BUILT_IN(code)                                                                            \
    extern const Type type_##code SYMBOL("_ZTI" #code);                                           \
    extern const Pointer pointer_##code SYMBOL("_ZTIP" #code);                                    \
    extern const Pointer to_const_##code SYMBOL("_ZTIPK" #code);                                  \
    const Type type_##code{FUNDAMENTAL + 2, #code};                                               \
    const Pointer pointer_##code{{POINTER + 2, "P" #code}, 0, &type_##code};                      \
    const Pointer to_const_##code{{POINTER + 2, "PK" #code}, CONST, &type_##code};

BUILT_IN(v) BUILT_IN(b) BUILT_IN(c) BUILT_IN(a) BUILT_IN(h) BUILT_IN(s) BUILT_IN(t) BUILT_IN(i)
BUILT_IN(j) BUILT_IN(l) BUILT_IN(m) BUILT_IN(x) BUILT_IN(y) BUILT_IN(n) BUILT_IN(o) BUILT_IN(f)
BUILT_IN(d) BUILT_IN(e) BUILT_IN(w) BUILT_IN(Du) BUILT_IN(Ds) BUILT_IN(Di) BUILT_IN(Dn)

// The headers have handlers for the cancellation of a thread, which never happens.
extern const Type cancellation SYMBOL("_ZTIN10__cxxabiv115__forced_unwindE");
const Type cancellation{NO_BASE + 2, "N10__cxxabiv115__forced_unwindE"};

static bool is(const Type *type, const void *const *kind) { return type->vtable == kind + 2; }

bool is_pointer(const Type *type) { return is(type, POINTER); }

namespace {

// An object or one of its bases. That of a null pointer is not `real`, and has a made-up address
// that only tells it from the others.
struct Part {
    const Type *type;
    char *address;
    bool is_public = true;
    bool real = true;
};

template <class Visit> void each_part(Part part, const Visit &visit) {
    visit(part);
    if (is(part.type, ONE_BASE)) {
        part.type = reinterpret_cast<const OneBase *>(part.type)->base;
        each_part(part, visit);
    } else if (is(part.type, ANY_BASES)) {
        auto *all = reinterpret_cast<const AnyBases *>(part.type);
        for (unsigned index = 0; index < all->count; index++) {
            long flags = all->bases[index].offset_and_flags, offset = flags >> OFFSET_SHIFT;
            Part base{all->bases[index].type, part.address + offset,
                      part.is_public && (flags & PUBLIC), part.real};
            if (flags & VIRTUAL)
                base.address = part.real
                                   ? part.address + *(long *)(*(char **)part.address + offset)
                                   : (char *)base.type;
            each_part(base, visit);
        }
    }
}

// The parts that a search has met. A virtual base is met once for each path to it.
struct Matches {
    char *address = nullptr;
    bool any = false, ambiguous = false, is_public = false;

    void add(char *at, bool by_public_path) {
        ambiguous |= any && at != address;
        is_public |= by_public_path;
        any = true;
        address = at;
    }
    bool usable() const { return is_public && !ambiguous; }
};

Matches find(Part whole, const Type *type, const char *only_at = nullptr) {
    Matches matches;
    each_part(whole, [&](const Part &part) {
        if (part.type == type && (!only_at || part.address == only_at))
            matches.add(part.address, part.is_public);
    });
    return matches;
}

bool to_base(const Type *base, const Type *derived, void *&object) {
    Matches matches = find({derived, (char *)object, true, object != nullptr}, base);
    if (matches.usable() && object) object = matches.address;
    return matches.usable();
}

// `outermost` is false below the first level, where qualifiers may only be added under `const`.
bool converts(const Type *to_type, const Type *from_type, void *&value, bool outermost) {
    auto *to = (const Pointer *)to_type, *from = (const Pointer *)from_type;
    if ((from->flags & ~to->flags & QUALIFIERS) || (to->flags & ~from->flags & NOEXCEPT))
        return false;
    if (!outermost && ((to->flags ^ from->flags) & NOEXCEPT)) return false;
    if (to->pointee == from->pointee) return true;
    if (outermost && to->pointee == &type_v) return !is(from->pointee, FUNCTION);
    if (is_pointer(to->pointee) && is_pointer(from->pointee))
        return (to->flags & CONST) && converts(to->pointee, from->pointee, value, false);
    return outermost && to_base(to->pointee, from->pointee, value);
}

} // namespace

// Left undefined, so that a call is refused.
bool convert_member_pointer() SYMBOL("catching a pointer to a member by conversion");

bool handles(const Type *handler, const Type *thrown, void *&object) {
    if (handler != thrown && is(handler, MEMBER_POINTER) &&
        (thrown == &type_Dn || is(thrown, MEMBER_POINTER)))
        return convert_member_pointer();
    if (!is_pointer(handler)) return to_base(handler, thrown, object);
    if (thrown != &type_Dn && !is_pointer(thrown)) return false;
    object = thrown == &type_Dn ? nullptr : *(void **)object;
    return thrown == &type_Dn || converts(handler, thrown, object, true);
}

extern "C" void *__dynamic_cast(char *object, const Type *from, const Type *to, long) {
    long *vtable = *(long **)object;
    Part whole{((const Type **)vtable)[-1], object + vtable[-2]};
    Matches below;
    each_part(whole, [&](const Part &part) {
        if (part.type != to) return;
        Matches within = find({to, part.address}, from, object);
        if (within.any) below.add(part.address, within.is_public);
    });
    if (below.usable()) return below.address;
    Matches across = find(whole, to);
    return across.usable() && find(whole, from, object).usable() ? across.address : nullptr;
}

} // namespace __weakmem
