//! `sha2`, `blake3`, `rand_chacha` and `crypto-bigint`.

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{NonZero, Odd, U256};
use rand_chacha::rand_core::{Rng, SeedableRng};
use rand_chacha::{ChaCha8Rng, ChaCha20Rng};
use sha2::{Digest, Sha256, Sha512};

differential_case::cases! {
    fn sha2_256(message: &[u8]) { <[u8; 32]>::from(Sha256::digest(message)) }
    fn sha2_512_in_pieces(a: &[u8], b: &[u8]) {
        <[u8; 64]>::from(Sha512::new().chain_update(a).chain_update(b).finalize())
    }
    fn blake3_hash(message: &[u8]) { *blake3::hash(message).as_bytes() }
    /// Long enough for a tree of chunks.
    fn blake3_keyed_stream(key: [u8; 32], message: &[u8]) {
        let (mut hasher, mut bytes) = (blake3::Hasher::new_keyed(&key), [0; 100]);
        for _ in 0..20 {
            hasher.update(message);
        }
        hasher.finalize_xof().fill(&mut bytes);
        bytes
    }
    fn rand_chacha_20(seed: [u8; 32]) {
        let (mut rng, mut bytes) = (ChaCha20Rng::from_seed(seed), [0; 301]);
        rng.fill_bytes(&mut bytes);
        (bytes, rng.next_u32(), rng.next_u64())
    }
    fn rand_chacha_8_seeks(seed: u64, stream: u64, position: u128) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        rng.set_word_pos(position >> 62);
        (rng.next_u64(), rng.get_word_pos())
    }
    fn crypto_bigint_arithmetic(a: [u64; 4], b: [u64; 4], shift: u8) {
        let (a, b) = (U256::from_words(a), U256::from_words(b));
        let (low, high) = a.widening_mul(&b);
        let results = [low, high, a.wrapping_add(&b), a.wrapping_sub(&b), a.shl(shift.into())];
        (results.map(U256::to_words), a.cmp(&b), a.bit_width())
    }
    fn crypto_bigint_division(a: [u64; 4], b: [u64; 4], shift: u8) {
        let divisor = NonZero::new(U256::from_words(b).shr(shift.into())).into_option()?;
        let (quotient, remainder) = U256::from_words(a).div_rem(&divisor);
        Some((quotient.to_words(), remainder.to_words()))
    }
    fn crypto_bigint_modular(base: [u64; 4], exponent: [u64; 4], modulus: [u64; 4]) {
        let modulus = Odd::new(U256::from_words(modulus) | U256::from_u8(3)).into_option()?;
        let base = FixedMontyForm::new(&U256::from_words(base), &FixedMontyParams::new(modulus));
        let inverse = base.invert().into_option().map(|inverse| inverse.retrieve().to_words());
        Some((base.pow(&U256::from_words(exponent)).retrieve().to_words(), inverse))
    }
}
