// `std::cout`, `cerr` and `clog`, in the "C" locale. No other stream can be constructed.
//
// Printing only reads a stream, unless a width is set. So threads that print neither race nor
// synchronise.
#include "runtime.h"
#include <stdio.h>

namespace __weakmem {

enum Flags : int {
    BOOLALPHA = 1 << 0,
    DEC = 1 << 1,
    FIXED = 1 << 2,
    HEX = 1 << 3,
    INTERNAL = 1 << 4,
    LEFT = 1 << 5,
    OCT = 1 << 6,
    RIGHT = 1 << 7,
    SCIENTIFIC = 1 << 8,
    SHOWBASE = 1 << 9,
    SHOWPOINT = 1 << 10,
    SHOWPOS = 1 << 11,
    SKIPWS = 1 << 12,
    UNITBUF = 1 << 13,
    UPPERCASE = 1 << 14,
    BASES = DEC | HEX | OCT,
};

// Left undefined, so that code which reaches for them is refused.
extern char buffer[1024] SYMBOL("std::ostream::rdbuf()");
extern char facet[1024] SYMBOL("std::locale::facet");

// The layout of `std::ostream`, whose members the inline code of the headers reads and writes.
struct Stream {
    const long *vtable;
    // From here on it is the virtual base `std::ios`.
    const long *base_vtable;
    long precision, width;
    int flags, throwing, state;
    void *callbacks_words_and_locale[22];
    Stream *tied;
    char fill;
    bool has_fill;
    void *buffer, *facets[3];
};
static_assert(sizeof(Stream) == 272);

// The offset of the virtual base is three words before where an object points.
static const long VTABLE[4] = {sizeof(void *)};

#define STREAM(name, symbol, flags, tied)                                                         \
    extern Stream name SYMBOL(symbol);                                                            \
    Stream name{VTABLE + 3, VTABLE + 3, 6,    0,      DEC | SKIPWS | flags, 0, 0, {},             \
                tied,       ' ',        true, buffer, {facet, facet, facet}};

STREAM(cout, "_ZSt4cout", 0, nullptr)
STREAM(cerr, "_ZSt4cerr", UNITBUF, &cout)
STREAM(clog, "_ZSt4clog", 0, nullptr)

#define DEFINE(symbol, declarator)                                                                \
    Stream &declarator SYMBOL(symbol);                                                            \
    Stream &declarator

DEFINE("_ZNSo5writeEPKcl", write(Stream &out, const char *text, long size)) {
    fwrite(text, 1, size, &out == &cout ? stdout : stderr);
    return out;
}

DEFINE("_ZNSo3putEc", put(Stream &out, char character)) { return write(out, &character, 1); }
DEFINE("_ZNSo5flushEv", flush(Stream &out)) { return out; }
DEFINE("_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_", endl(Stream &out)) {
    return put(out, '\n');
}

// Internal padding goes after the first `prefix` characters.
static Stream &pad(Stream &out, const char *text, long size, long prefix = 0) {
    long width = out.width;
    if (width == 0) return write(out, text, size);
    out.width = 0;
    int side = out.flags & (LEFT | RIGHT | INTERNAL);
    long before = side == LEFT ? size : side == INTERNAL ? prefix : 0;
    write(out, text, before);
    for (long column = size; column < width; column++) put(out, out.fill);
    return write(out, text + before, size - before);
}

DEFINE("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
       insert(Stream &out, const char *text, long size)) {
    return pad(out, text, size);
}

template <class... Values>
static Stream &number(Stream &out, const char *format, Values... values) {
    char *text;
    int size = asprintf(&text, format, values...);
    bool has_sign = text[0] == '-' || text[0] == '+';
    bool has_base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    pad(out, text, size, has_sign ? 1 : has_base ? 2 : 0);
    free(text);
    return out;
}

template <class Unsigned, class Integer> static Stream &integer(Stream &out, Integer value) {
    int flags = out.flags;
    unsigned long bits = Unsigned(value);
    bool marked = flags & SHOWBASE;
    if ((flags & BASES) == OCT) return number(out, marked ? "%#lo" : "%lo", bits);
    if ((flags & BASES) == HEX && flags & UPPERCASE)
        return number(out, marked ? "%#lX" : "%lX", bits);
    if ((flags & BASES) == HEX) return number(out, marked ? "%#lx" : "%lx", bits);
    if (Integer(-1) > 0) return number(out, "%lu", bits);
    return number(out, flags & SHOWPOS ? "%+ld" : "%ld", long(value));
}

template <class Real> static Stream &real(Stream &out, Real value) {
    int flags = out.flags, style = flags & (FIXED | SCIENTIFIC);
    bool is_hex = style == (FIXED | SCIENTIFIC);
    char format[8], *end = format;
    *end++ = '%';
    if (flags & SHOWPOS) *end++ = '+';
    if (flags & SHOWPOINT) *end++ = '#';
    if (!is_hex) *end++ = '.', *end++ = '*';
    if (sizeof value > sizeof(double)) *end++ = 'L';
    const char *letters = is_hex ? "aA" : style == FIXED ? "ff" : style ? "eE" : "gG";
    *end++ = letters[(flags & UPPERCASE) != 0];
    *end = 0;
    if (is_hex) return number(out, format, value);
    return number(out, format, out.precision < 0 ? 6 : int(out.precision), value);
}

#define INSERT(code, Value) \
    DEFINE("_ZNSo9_M_insertI" code "EERSoT_", insert(Stream &out, Value value))

DEFINE("_ZNSolsEs", insert(Stream &out, short value)) {
    return integer<unsigned short>(out, value);
}
DEFINE("_ZNSolsEi", insert(Stream &out, int value)) { return integer<unsigned>(out, value); }
INSERT("l", long) { return integer<unsigned long>(out, value); }
INSERT("m", unsigned long) { return integer<unsigned long>(out, value); }
INSERT("x", long long) { return integer<unsigned long>(out, value); }
INSERT("y", unsigned long long) { return integer<unsigned long>(out, value); }
INSERT("d", double) { return real(out, value); }
INSERT("e", long double) { return real(out, value); }
INSERT("PKv", const void *) { return number(out, "%#lx", (unsigned long)value); }

INSERT("b", bool) {
    if (!(out.flags & BOOLALPHA)) return insert(out, long(value));
    return value ? pad(out, "true", 4) : pad(out, "false", 5);
}

} // namespace __weakmem

// <iostream> makes one of these in each file. The streams need no setting up.
namespace std {
struct ios_base {
    struct Init {
        Init();
        ~Init();
    };
};
ios_base::Init::Init() {}
ios_base::Init::~Init() {}
} // namespace std
