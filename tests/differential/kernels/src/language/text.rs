//! Parsing and searching strings, and characters.

use core::net::IpAddr;
use core::num::ParseIntError;
use core::time::Duration;

fn kind<T>(result: Result<T, ParseIntError>) -> Result<T, u8> {
    result.map_err(|error| *error.kind() as u8)
}

differential_case::cases! {
    fn parse_narrow(text: &str) { (kind(text.parse::<i8>()), kind(text.parse::<u8>()), kind(text.parse::<u16>())) }
    fn parse_wide(text: &str) { (kind(text.parse::<i32>()), kind(text.parse::<i64>()), kind(text.parse::<u64>())) }
    fn parse_128_bits(text: &str) { (kind(text.parse::<i128>()), kind(text.parse::<u128>())) }
    fn parse_in_radix(text: &str, radix: u32) { kind(i64::from_str_radix(text, 2 + radix % 35)) }
    fn parse_f32(text: &str) { text.parse::<f32>().ok() }
    fn parse_f64(text: &str) { text.parse::<f64>().ok() }
    fn parse_others(text: &str) {
        let address = text.parse().ok().map(|address| match address {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        });
        (text.parse::<bool>().ok(), text.parse::<char>().ok(), address)
    }
    fn validate_utf8(bytes: &[u8]) { str::from_utf8(bytes).map_err(|error| (error.valid_up_to(), error.error_len())) }
    fn characters(text: &str) { (text.chars().count(), text.char_indices().nth_back(2), text.encode_utf16().last()) }
    fn find_character(text: &str, c: char) { (text.find(c), text.rfind(c), text.find(char::is_numeric)) }
    fn find_string(text: &str, part: &str) { (text.find(part), text.rfind(part), text.contains(part)) }
    fn split(text: &str) { (text.split(',').nth(1), text.split_whitespace().count(), text.lines().last(), text.split_once('=')) }
    fn trim(text: &str) { (text.trim(), text.trim_start_matches('0').len(), text.strip_suffix("e").is_some()) }
    fn compare(a: &str, b: &str) { (a.cmp(b), a == b, a.eq_ignore_ascii_case(b), a.starts_with(b)) }
    fn match_strings(text: &str) {
        match text {
            "true" | "false" => 1,
            "größe" => 2,
            "" => 3,
            _ => 4,
        }
    }
    fn unicode_classes(c: char) { (c.is_alphabetic(), c.is_numeric(), c.is_whitespace(), c.is_lowercase(), c.is_control()) }
    fn unicode_case(c: char) { (c.to_uppercase().last(), c.to_lowercase().next(), c.to_uppercase().len()) }
    fn encode(c: char) {
        let (mut bytes, mut units) = ([0; 4], [0; 2]);
        (c.encode_utf8(&mut bytes).len(), c.encode_utf16(&mut units).len(), bytes, units)
    }
    fn durations(nanos: u64, seconds: f64) {
        let sum = Duration::try_from_secs_f64(seconds).ok()?.checked_add(Duration::from_nanos(nanos))?;
        Some((sum.as_micros(), (sum / 7).subsec_nanos(), sum.as_secs_f32()))
    }
}
