//! Fuzzes the parser, the decoder and the executor with mutants of the forms' PTX.
//!
//! A mutant depends on its seed alone. `MUTANTS=1000000..1200000` runs others.

use fastrand::Rng;
use recorded::Driver;
use std::collections::{BTreeMap, BTreeSet};
use warpsmith_emu::{ChannelFormat, Config, Device, Error, Launch, TextureDesc};

const NUMBERS: [&str; 14] = [
    "0",
    "1",
    "3",
    "31",
    "32",
    "33",
    "64",
    "1024",
    "65536",
    "2147483648",
    "4294967295",
    "9223372036854775808",
    "18446744073709551615",
    "0f7FC00000",
];

const STRAYS: [&str; 12] =
    ["é", "\u{FEFF}", "\0", "\r", "\"", "\\", "/*", "//", "::", "{", "}", "0x"];

/// Splits PTX before each space, dot and piece of punctuation, and after the punctuation.
fn tokens(ptx: &str) -> Vec<&str> {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_$%".contains(&byte);
    let runs = ptx.as_bytes().chunk_by(|&a, &b| in_word(b) && (in_word(a) || a == b'.'));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

/// Mostly a token is replaced by one of its own class, so that many mutants get past the parser.
fn class(token: &str) -> u8 {
    match token.as_bytes() {
        [b'.', b'b' | b's' | b'u' | b'f', b'0'..=b'9', ..] => b't',
        [b'0'..=b'9', ..] => b'0',
        [first @ (b'.' | b'%' | b'$'), ..] => *first,
        [b'a'..=b'z' | b'_', ..] => b'a',
        _ => b';',
    }
}

/// Each kernel, with the rest of its module but not the other kernels.
fn corpus() -> Vec<String> {
    let forms = recorded::all();
    let mut modules: Vec<_> = forms.chunks(1).map(Driver::ptx).collect();
    modules.dedup();
    let mut corpus = Vec::new();
    for module in modules {
        let mut parts = module.split(".visible .entry").map(String::from).collect::<Vec<_>>();
        let mut shared = parts.remove(0);
        for part in &mut parts {
            shared += &part.split_off(part.find("\n}\n").map_or(part.len(), |end| end + 3));
        }
        corpus.extend(parts.iter().map(|kernel| format!("{shared}.visible .entry{kernel}")));
    }
    corpus
}

fn mutate<'a>(rng: &mut Rng, tokens: &mut Vec<&'a str>, words: &BTreeMap<u8, Vec<&'a str>>) {
    // The later tokens are the ones that differ from form to form.
    let mut place = || tokens.len() - 1 - rng.usize(..tokens.len()).min(rng.usize(..tokens.len()));
    let mut places = std::iter::repeat_with(&mut place).filter(|&at| !tokens[at].trim().is_empty());
    let (at, other) = (places.next().unwrap(), places.next().unwrap());
    let statement = |at: usize| {
        let start = tokens[..at].iter().rposition(|&token| token == ";").map_or(0, |end| end + 1);
        start..tokens[at..].iter().position(|&token| token == ";").map_or(at, |end| at + end + 1)
    };
    let (own, other) = (statement(at), statement(other));
    match (rng.u8(..12), class(tokens[at])) {
        (0, _) => drop(tokens.remove(at)),
        (1, _) if rng.bool() => tokens.insert(at, rng.choice(STRAYS).unwrap()),
        (1, _) => tokens.insert(at, rng.choice(&words[&b'.']).unwrap()),
        (2, _) => drop(tokens.drain(own)),
        (3 | 4, _) => drop(tokens.splice(own.start..own.start, tokens[other].to_vec())),
        (5, b'%') | (_, b'0') => tokens[at] = rng.choice(NUMBERS).unwrap(),
        (6 | 7, kind) => tokens[at] = rng.choice(&words[&kind]).unwrap(),
        (_, kind) => {
            let alike: Vec<_> = tokens.iter().filter(|token| class(token) == kind).collect();
            tokens[at] = rng.choice(alike).unwrap();
        }
    }
}

/// Whether the PTX got as far as the executor.
fn runs(ptx: &str, rng: &mut Rng) -> bool {
    let mut config = Config::default();
    (config.memory_limit, config.capture_output) = (16 << 20, true);
    config.checks = rng.choice(["limit=20000", "all,limit=20000"]).unwrap().parse().unwrap();
    let device = Device::new(config);
    let Ok(module) = device.load(ptx) else { return false };
    let Some(Ok(kernel)) = module.kernels().next().map(|name| module.function(name)) else {
        return false;
    };
    let mut bytes = [0; 4096];
    rng.fill(&mut bytes);
    let [input, output] = [(); 2].map(|()| device.alloc(bytes.len()).unwrap());
    device.write(input, &bytes).unwrap();
    let texture = TextureDesc::new([8, 8, rng.u32(..3)], ChannelFormat::F32, 4);
    let values = [input, output, device.create_texture_over(&texture, input, 128).unwrap()];
    let values = values.map(u64::to_le_bytes);
    let params: Vec<_> =
        values.iter().map(|value| &value[..]).take(kernel.params().len()).collect();
    match device.launch(&kernel, &Launch::new([1; 3], [40, 1, 1]), &params) {
        Err(Error::Fault(fault)) => !fault.to_string().is_empty(),
        result => result.is_ok(),
    }
}

#[test]
fn mutants_never_panic() {
    let range = std::env::var("MUTANTS").unwrap_or("0..3000".into());
    let (start, end) = range.split_once("..").expect("MUTANTS is a range such as 0..3000");
    let seeds = start.parse().unwrap()..end.parse::<u64>().unwrap();
    let corpus = corpus();
    let corpus: Vec<_> = corpus.iter().map(|ptx| tokens(ptx)).collect();
    let mut words = BTreeMap::<_, Vec<_>>::new();
    for &token in corpus.iter().flatten().collect::<BTreeSet<_>>() {
        words.entry(class(token)).or_default().push(token);
    }
    let mut executed = 0;
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        // nvcc's kernels come last, and have the calls, loops and barriers.
        let from = if rng.u8(..4) == 0 { corpus.len() - 30 } else { 0 };
        let mut mutant = rng.choice(&corpus[from..]).unwrap().clone();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut rng, &mut mutant, &words));
        let ptx = mutant.concat();
        let outcome = std::panic::catch_unwind(move || runs(&mutant.concat(), &mut rng));
        executed += usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{ptx}")));
    }
    println!("{executed} mutants reached the executor");
    assert!(executed * 20 > seeds.count());
}
