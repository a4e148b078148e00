//! The frame around a blob, and the numbers and texts inside it.
//!
//! A blob is a version byte, a body, and the XXH3-64 of both, little-endian. Whole numbers are
//! unsigned LEB128, and a text is its length and its UTF-8.

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Fault;

const VERSION: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed(pub &'static str);

impl From<Malformed> for Fault {
    fn from(Malformed(why): Malformed) -> Self {
        Self::Damaged(format!("a chunk of runs cannot be read: {why}"))
    }
}

pub(super) struct Encoder(Vec<u8>);

impl Encoder {
    pub fn new() -> Self {
        Self(vec![VERSION])
    }

    pub fn bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.0.extend(bytes);
    }

    pub fn whole(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn number(&mut self, number: f64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn text(&mut self, text: &str) {
        self.whole(text.len() as u64);
        self.0.extend_from_slice(text.as_bytes());
    }

    pub fn seal(mut self) -> Vec<u8> {
        let checksum = xxh3_64(&self.0);
        self.0.extend_from_slice(&checksum.to_le_bytes());
        self.0
    }
}

pub(super) struct Decoder<'a>(&'a [u8]);

const TOO_SHORT: Malformed = Malformed("it ends too soon");

impl<'a> Decoder<'a> {
    pub fn open(blob: &'a [u8]) -> Result<Self, Malformed> {
        let (content, checksum) = blob.split_last_chunk().ok_or(TOO_SHORT)?;
        if xxh3_64(content) != u64::from_le_bytes(*checksum) {
            return Err(Malformed("its checksum is wrong"));
        }
        match content {
            [VERSION, body @ ..] => Ok(Self(body)),
            _ => Err(Malformed("its version is unknown")),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..count).ok_or(TOO_SHORT)
    }

    pub fn whole(&mut self) -> Result<u64, Malformed> {
        let mut number = 0_u128;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.0.split_off_first().ok_or(TOO_SHORT)?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return number.try_into().map_err(|_| Malformed("a number is too large"));
            }
        }
        Err(Malformed("a number is too long"))
    }

    pub fn number(&mut self) -> Result<f64, Malformed> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(TOO_SHORT)?;
        self.0 = rest;
        Ok(f64::from_le_bytes(*bytes))
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        let length = self.whole()?.try_into().map_err(|_| TOO_SHORT)?;
        str::from_utf8(self.bytes(length)?).map_err(|_| Malformed("a text is not UTF-8"))
    }
}
