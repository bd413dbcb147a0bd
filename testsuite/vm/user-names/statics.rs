use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

mod front {
    pub static mut LEVEL: i64 = 1;

    #[inline(never)]
    pub fn visit() -> i64 {
        unsafe { LEVEL }
    }
}

mod back {
    pub static mut LEVEL: i64 = 2;
}

static TURNS: AtomicI64 = AtomicI64::new(0);

fn main() {
    unsafe {
        front::LEVEL += 10;
        back::LEVEL += 20;
    }
    TURNS.fetch_add(front::visit(), Relaxed);
}
