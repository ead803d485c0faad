// Padding and `MaybeUninit` may be copied. Only a use is an error.
// check => uninitialized-read "uninitialised_bytes.rs:13"
use std::hint::black_box;
use std::mem::MaybeUninit;

fn main() {
    let padded = black_box([(1u8, 2u32); 2]);
    let copies = vec![padded; 2];
    assert_eq!(copies[1][1], (1, 2));

    let nothing = black_box(MaybeUninit::<u32>::uninit());
    let value = unsafe { nothing.assume_init() };
    if value == 7 {
        println!("seven");
    }
}
