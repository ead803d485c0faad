// check -- -DCASE=1 => refused "`movnti $1, $0` in the inline assembly" ".c:15"
// check -- -DCASE=2 => refused "after a write to an output that lacks `&`"
// check -- -DCASE=3 => refused "the constraint `x`"
// check -- -DCASE=4 => refused "`lock add $1, $0`"
// check -- -DCASE=5 => refused "`jmp elsewhere`"
// check -- -DCASE=6 -masm=intel => refused "Intel's syntax"
// check -- -DCASE=7 => uninitialized-read
// check -- -DCASE=8 => trap
int word, one = 1;

int main(void)
{
    long result = 0;
#if CASE == 1
    __asm__ volatile("jmp 1f; movnti %1, %0; 1:" : "=m"(word) : "r"(one));
#elif CASE == 2
    __asm__("mov $1, %0; add %1, %0" : "=r"(word) : "r"(one));
#elif CASE == 3
    __asm__("movq %1, %0" : "=r"(result) : "x"(1.0));
#elif CASE == 4
    __asm__("lock add %1, %0" : "+r"(word) : "r"(one));
#elif CASE == 5
    __asm__("jmp elsewhere");
#elif CASE == 6
    __asm__("mov %0, %1" : "=r"(word) : "r"(one));
#elif CASE == 7
    // The upper half of an `int`'s register may hold anything.
    __asm__("mov %q1, %0" : "=r"(result) : "r"(one));
#else
    __asm__("ud2");
#endif
    if (result >> 32)
        word = 2;
}
