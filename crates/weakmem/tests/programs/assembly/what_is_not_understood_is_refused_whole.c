// check -- -DCASE=1 => refused "`movnti $1, $0` in the inline assembly" ".c:23"
// check -- -DCASE=2 => refused "after a write to an output that lacks `&`"
// check -- -DCASE=3 => refused "the constraint `x`"
// check -- -DCASE=4 => refused "`lock add $1, $0`"
// check -- -DCASE=5 => refused "`jmp elsewhere`"
// check -- -DCASE=6 -masm=intel => refused "Intel's syntax"
// check -- -DCASE=7 => uninitialized-read
// check -- -DCASE=8 => trap
// check -- -DCASE=9 => refused "`jmp 0f`"
// check -- -DCASE=10 => refused "`jmp 1f`"
// check -- -DCASE=11 => refused "`.pushsection .text`"
// check -- -DCASE=12 => refused "`.pushsection`"
// check -- -DCASE=13 => refused "`jnz 1b`, after a write to an output that lacks `&`"
// check -- -DCASE=14 => refused "after a write to an output that lacks `&`"
// check -- -DCASE=15 => refused "no output and no clobber"
// check -- -DCASE=16 => refused "no output and no clobber"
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
#elif CASE == 9
    __asm__("jmp 0f; lock; 0: incl %0" : "+m"(word));
#elif CASE == 10
    __asm__("jmp 1f; .pushsection .slow; 1: ud2; .popsection; 1:");
#elif CASE == 11
    __asm__(".pushsection .text; ud2; .popsection");
#elif CASE == 12
    __asm__(".pushsection .names; .ascii \"#\"; .popsection; ud2");
#elif CASE == 13
    __asm__("1: cmpl $1, %1; mov $0, %0; jnz 1b" : "=r"(word) : "r"(one));
#elif CASE == 14
    __asm__("mov $1, %0; add %1, %0" : "=r"(word) : "a"(one));
#elif CASE == 15
    __asm__("lock xadd %1, %0" : "+m"(word) : "r"(one));
#elif CASE == 16
    __asm__("mov $1, %%ecx; mov %%ecx, %0" : "=m"(word));
#else
    __asm__("ud2");
#endif
    if (result >> 32)
        word = 2;
}
