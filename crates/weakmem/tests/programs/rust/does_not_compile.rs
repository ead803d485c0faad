// check => refused "compilation failed" "error[E0308]: mismatched types"
fn main() {
    let _: u32 = "text";
}
