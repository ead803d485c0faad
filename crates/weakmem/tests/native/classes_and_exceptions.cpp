#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <typeinfo>
#include <variant>
#include <vector>

struct Noisy {
    const char *name;
    Noisy(const char *name) : name(name) { printf("+%s\n", name); }
    Noisy(const Noisy &other) : name(other.name) { printf("=%s\n", name); }
    ~Noisy() { printf("-%s %d\n", name, std::uncaught_exceptions()); }
};
Noisy global("global");

struct Top { int top = 1; virtual ~Top() = default; virtual int id() const { return 0; } };
struct Left : virtual Top { int left = 2; int id() const override { return left; } };
struct Right : virtual Top { int right = 3; };
struct Diamond : Left, Right { int id() const override { return 10 + right; } };
struct Base { int base = 4; virtual ~Base() = default; };
struct One : Base {};
struct Two : Base {};
struct Twice : One, Two {};
struct Secret : private Base, public Top { Base *inner() { return this; } };
struct alignas(128) Wide { char byte = 5; };
enum class Colour { red = 7 };

void report(const std::function<void()> &action) {
    try {
        action();
        puts("nothing");
    } catch (const std::system_error &error) {
        printf("system %d %s\n", error.code() == std::errc::invalid_argument, error.what());
    } catch (const std::logic_error &error) {
        printf("logic %s %s\n", typeid(error).name(), error.what());
    } catch (const std::exception &error) {
        printf("standard %s\n", error.what());
    } catch (const Right &right) {
        printf("right %d %d\n", right.right, right.id());
    } catch (Base &) {
        puts("base");
    } catch (Right *right) {
        printf("pointer %d\n", right ? right->right : -1);
    } catch (const Top *top) {
        printf("top %d\n", top ? top->top : -1);
    } catch (const char *const &text) {
        puts(text);
    } catch (const int *const *) {
        puts("two levels");
    } catch (const void *) {
        puts("void");
    } catch (Noisy copy) {
        puts(copy.name);
    } catch (int number) {
        printf("int %d\n", number);
    } catch (Colour colour) {
        printf("colour %d\n", int(colour));
    } catch (...) {
        puts("other");
    }
}

int flaky() {
    static int tries;
    static int value = ++tries < 2 ? throw tries : tries;
    return value;
}

void exceptions() {
    static Diamond diamond;
    static int *number;
    report([] { Noisy local("local"); throw 3; });
    report([] { throw 3L; });
    report([] { throw Colour::red; });
    report([] { throw "text"; });
    report([] { throw Noisy("thrown"); });
    report([] { throw Diamond(); });
    report([] { throw Twice(); });
    report([] { throw Secret(); });
    report([] { throw &diamond; });
    report([] { throw (const Diamond *)&diamond; });
    report([] { throw (Diamond *)nullptr; });
    report([] { throw nullptr; });
    report([] { throw &number; });
    report([] { throw number; });
    report([] { (void)std::vector<int>(2).at(5); });
    report([] { (void)std::string("ab").substr(3); });
    report([] { std::stoi("x"); });
    report([] { std::function<void()>()(); });
    report([] { std::optional<int>().value(); });
    report([] { std::get<1>(std::variant<int, char>()); });
    report([] { std::shared_ptr<int>{std::weak_ptr<int>()}; });
    report([] { Top top; (void)dynamic_cast<Left &>(top); });
    report([] { throw std::system_error(EINVAL, std::system_category(), "call"); });
    report([] { try { throw Noisy("again"); } catch (...) { report([] { throw; }); throw; } });
    report([] { try { throw Noisy("first"); } catch (...) { throw std::range_error("second"); } });
    report(flaky);
    report(flaky);
    std::exception_ptr kept;
    try { throw Noisy("kept"); } catch (...) { kept = std::current_exception(); }
    report([&] { std::rethrow_exception(kept); });
    kept = std::make_exception_ptr(std::domain_error(std::string(30, 'd')));
    report([&] { std::rethrow_exception(kept); });
    try {
        try { throw 8; } catch (...) { std::throw_with_nested(std::runtime_error("outer")); }
    } catch (const std::exception &error) {
        report([&] { std::rethrow_if_nested(error); });
    }
}

void casts() {
    std::unique_ptr<Top> top = std::make_unique<Diamond>();
    Left *left = dynamic_cast<Left *>(top.get());
    printf("%d %d %d\n", top->id(), left->left, dynamic_cast<Right *>(left)->right);
    printf("%d %d\n", !dynamic_cast<Base *>(left), dynamic_cast<void *>(top.get()) == left);
    Twice twice;
    Base *second = static_cast<Two *>(&twice);
    printf("%d %d\n", dynamic_cast<One *>(second) == &twice, dynamic_cast<Twice *>(second) == &twice);
    Secret secret;
    printf("%d %d\n", !dynamic_cast<Top *>(secret.inner()), !dynamic_cast<Base *>((Top *)&secret));
    printf("%d %s\n", typeid(*left) == typeid(Diamond), typeid(const char *).name());
}

int main() {
    exceptions();
    casts();
    Wide *wide = new Wide[2];
    printf("%d %d\n", int((size_t)wide % 128), wide[1].byte);
    delete[] wide;
    delete new (std::nothrow) Diamond;
    static Noisy late("late");
    thread_local Noisy own("own");
}
