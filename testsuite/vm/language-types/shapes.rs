// Each function prints, as the compiler sees it, what shapes-rust.stp prints for it.
#![allow(dead_code)]
use std::{convert::Infallible, marker::PhantomData, num::NonZeroU128};

pub struct Mixed { a: u8, b: u64, unit: (), c: i16, mark: PhantomData<u8>, d: u32 }
pub struct Named { name: String, borrowed: &'static str, boxed: Box<str> }
#[derive(Debug)]
pub enum Shape { Dot, Circle(u32), Rect { w: u16, h: i64 }, Name(String) }
#[derive(Debug)]
#[repr(i32)]
pub enum Level { Low = -2, High = 300 }
pub struct Options {
    number: Option<i32>,
    text: Option<String>,
    flag: Option<Option<bool>>,
    letter: Option<char>,
    wide: Option<i128>,
    niche: Option<NonZeroU128>,
    sure: Result<u8, Infallible>,
    failed: Result<Infallible, u8>,
    level: Option<Level>,
}

#[no_mangle]
#[inline(never)]
pub fn records(m: &Mixed, t: &(u8, i64, u16), b: &Box<Mixed>, c: &[char; 2], w: &(i128, u128)) {
    println!("records {} {} {} {} {} {} {}", m.a, m.b, m.c, m.d, t.1, b.d, c[1] as u32);
    println!("records () {{}} {:?} '\\u{{{:x}}}' {} {}", c[0], c[1] as u32, w.0, w.1);
}

#[no_mangle]
#[inline(never)]
pub fn slices(s: &[i16], v: &Vec<u64>) {
    println!("slices {} {} {} 0 error", s.len(), s[2], v[1]);
}

#[no_mangle]
#[inline(never)]
pub fn shape(s: &Shape) {
    let shown = format!("{:?}", s).replace(" { w: ", "{.w=").replace("h: ", ".h=").replace(" }", "}");
    let name = shown.split(|c| c == '(' || c == '{').next().unwrap();
    let h = if let Shape::Rect { h, .. } = s { h.to_string() } else { "error".into() };
    println!("shape {} {} {}", shown, name, h);
}

#[no_mangle]
#[inline(never)]
pub fn options(o: &Options) {
    println!(
        "options {{.number={:?}, .text={:?}, .flag={}, .letter={:?}, .wide={:?}, .niche={}, \
         .sure={:?}, .failed={:?}, .level={:?}}}",
        o.number, o.text, format!("{:?}", o.flag).replace("true", "1"), o.letter, o.wide,
        if o.niche.is_some() { "Some" } else { "None" }, o.sure, o.failed, o.level
    );
}

#[no_mangle]
#[inline(never)]
pub fn passed(o: Option<u32>) {
    println!("passed {:?} {}", o, o.map_or("error".into(), |n| n.to_string()));
}

#[no_mangle]
#[inline(never)]
pub fn text(s: &str, owned: &String, n: &Named) {
    let t = |s: &str| s.replace('\0', "\\000");
    println!("text {}|{}|{}|{}", t(s), t(owned), t(&n.name), t(&n.boxed));
    println!(
        "text s=\"{}\" owned=\"{}\" \"{}\" \"{}\"",
        t(s), t(owned), t(&n.name), t(n.borrowed)
    );
}

#[no_mangle]
#[inline(never)]
pub fn made(from: &str) -> String {
    println!("made {}! {}", from, from);
    format!("{}!", from)
}

fn main() {
    assert!(made(&std::env::args().count().to_string()) == "1!");
    let mixed = || Mixed { a: 1, b: 2, unit: (), c: -3, mark: PhantomData, d: 4 };
    records(
        &mixed(), &(5, -6, 7), &Box::new(mixed()), &['x', '€'], &(i128::MIN + 5, u128::MAX));
    slices(&[1, 2, -3], &vec![8, 9]);
    for s in [Shape::Dot, Shape::Circle(5), Shape::Rect { w: 1, h: -2 }, Shape::Name("n".into())] {
        shape(&s);
    }
    options(&Options {
        number: None, text: None, flag: Some(None), letter: None, wide: None, niche: None,
        sure: Ok(1), failed: Err(2), level: None,
    });
    options(&Options {
        number: Some(-1), text: Some("".into()), flag: Some(Some(true)), letter: Some('c'),
        wide: Some(-1 << 64), niche: NonZeroU128::new(1 << 64), sure: Ok(3), failed: Err(4),
        level: Some(Level::Low),
    });
    for o in [None, Some(7)] {
        passed(o);
    }
    for s in ["", "plain", "a\0b"] {
        text(s, &s.into(), &Named { name: s.into(), borrowed: s, boxed: s.into() });
    }
}
