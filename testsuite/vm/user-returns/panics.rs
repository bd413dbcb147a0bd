#[inline(never)]
#[no_mangle]
pub fn t_panics(x: i64) -> i64 {
    if x % 3 == 0 {
        std::panic::resume_unwind(Box::new(x));
    }
    x + 1
}

fn main() {
    let count = 29 + std::env::args().count() as i64;
    let results = (0..count).map(|x| std::panic::catch_unwind(|| t_panics(x)));

    println!("sum {}", results.flatten().sum::<i64>());
}
