//! The file that a program writes its results to, and which part of it is the latest run's.
//!
//! The file is the user's, so it is never emptied or moved. A program may replace it, append lines
//! to it, or write its JSON document again with more rows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use sweepgate_ingest::output::{Row, RowReader, Syntax};
use xxhash_rust::xxh3::Xxh3;

use super::error::RunError;

/// The date that the file has during a run, so that a write shows however coarse the clock is.
const STALE: SystemTime = SystemTime::UNIX_EPOCH;
const PIECE_BYTES: u64 = 64 << 10;

pub(super) struct ResultsFile<'a> {
    path: &'a Path,
    syntax: &'a Syntax,
    /// The program is known to keep the rows that it finds in the file.
    is_appended_to: bool,
    own_date: Option<SystemTime>,
    date_at_start: Option<SystemTime>,
    /// `None` if the file had no rows.
    earlier: Option<EarlierContent>,
}

struct EarlierContent {
    length: u64,
    last_bytes: Vec<u8>,
    /// Their number and digest. `None` where reading them before every run would take quadratic time.
    rows: Option<(usize, u128)>,
}

/// Where the rows start that the file did not have before the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NewRows {
    All,
    FromByte(u64),
    FromRow(usize),
}

/// What earlier runs have shown of how a program writes its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Appends {
    Bytes,
    Rows,
}

impl<'a> ResultsFile<'a> {
    /// Notes what the file holds before the program starts.
    pub fn before_run(
        path: &'a Path,
        syntax: &'a Syntax,
        appends: Option<Appends>,
    ) -> Result<Self, RunError> {
        let (own_date, is_appended_to) = (date(path), appends.is_some());
        let mut file =
            Self { path, syntax, is_appended_to, own_date, date_at_start: None, earlier: None };
        if path.is_file() {
            file.earlier = match file.content(appends) {
                // What cannot be read holds no rows to mistake for the run's.
                Err(RunError::Game(_)) => None,
                content => content?,
            };
            set_date(path, STALE);
        }
        file.date_at_start = date(path);
        Ok(file)
    }

    /// Anything but `All` may also be a new file that happens to start like the old one.
    pub fn new_rows(&self) -> Result<NewRows, RunError> {
        if date(self.path).is_none_or(|date| Some(date) == self.date_at_start) {
            return Err("the program did not write the file that `output.from` names".into());
        }
        let Some(earlier) = &self.earlier else { return Ok(NewRows::All) };
        let is_longer = |now, before| now > before || (now == before && self.is_appended_to);
        let length = self.path.metadata().map_err(unreadable)?.len();
        if is_longer(length, earlier.length) && self.before(earlier.length)? == earlier.last_bytes {
            return Ok(NewRows::FromByte(earlier.length));
        }
        let Some((count, digest)) = earlier.rows else { return Ok(NewRows::All) };
        let (now, digest_now) = self.digest(0, count)?;
        let is_kept = is_longer(now as u64, count as u64) && digest_now == digest;
        Ok(if is_kept { NewRows::FromRow(count) } else { NewRows::All })
    }

    /// Feeds the file to `reader`. With `is_whole`, a last line needs no line end.
    pub fn read(
        &self,
        new: NewRows,
        reader: &mut RowReader,
        is_whole: bool,
        found: &mut dyn FnMut(Row),
    ) -> Result<(), RunError> {
        if let NewRows::FromByte(start) = new
            && self.digest(start, 0)?.0 == 0
        {
            self.read_header(start, reader)?;
        }
        let mut old = if let NewRows::FromRow(count) = new { count } else { 0 };
        let mut found = |row| if old == 0 { found(row) } else { old -= 1 };
        self.read_text(new, &mut |bytes| reader.feed(bytes, &mut found))?;
        if is_whole {
            reader.finish(&mut found);
        }
        Ok(())
    }

    /// Hands over what the run wrote, a piece at a time.
    pub fn read_text(&self, new: NewRows, take: &mut TakeBytes) -> Result<(), RunError> {
        let start = if let NewRows::FromByte(start) = new { start } else { 0 };
        self.read_range(start..u64::MAX, take)
    }

    /// Appended CSV rows need the file's header, so `reader` gets the lines up to the first row.
    fn read_header(&self, end: u64, reader: &mut RowReader) -> Result<(), RunError> {
        let mut has_row = false;
        self.read_range(0..end.min(PIECE_BYTES), &mut |bytes| {
            for line in bytes.split(|&byte| byte == b'\n') {
                if !has_row {
                    reader.feed(&[line, b"\n"].concat(), &mut |_| has_row = true)?;
                }
            }
            Ok(())
        })
    }

    fn content(&self, appends: Option<Appends>) -> Result<Option<EarlierContent>, RunError> {
        let length = self.path.metadata().map_err(unreadable)?.len();
        let needs_rows = appends != Some(Appends::Bytes);
        let rows = needs_rows.then(|| self.digest(0, usize::MAX)).transpose()?;
        let content = EarlierContent { length, last_bytes: self.before(length)?, rows };
        Ok(Some(content).filter(|_| length > 0 && rows.is_none_or(|(count, _)| count > 0)))
    }

    /// The number of rows from byte `start` on, and a digest of the first `most`.
    fn digest(&self, start: u64, most: usize) -> Result<(usize, u128), RunError> {
        let (mut reader, mut count, mut hasher) = (self.syntax.reader(), 0, Xxh3::new());
        let mut add = |row: Row| {
            if count < most {
                hasher.update(format!("{row:?}").as_bytes());
            }
            count += 1;
        };
        self.read_range(start..u64::MAX, &mut |bytes| reader.feed(bytes, &mut add))?;
        reader.finish(&mut add);
        Ok((count, hasher.digest128()))
    }

    /// The piece that ends at byte `end`.
    fn before(&self, end: u64) -> Result<Vec<u8>, RunError> {
        let mut bytes = Vec::new();
        let mut piece = self.open(end.saturating_sub(PIECE_BYTES)..end)?;
        piece.read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    /// Turns UTF-16 into UTF-8. Its byte-order mark is at the file's start, also for appended rows.
    fn read_range(&self, range: Range<u64>, take: &mut TakeBytes) -> Result<(), RunError> {
        let encoding = Encoding::for_bom(&self.before(2)?).map(|(found, _)| found);
        let mut file = DecodeReaderBytesBuilder::new().encoding(encoding).build(self.open(range)?);
        loop {
            let mut bytes = Vec::new();
            if (&mut file).take(PIECE_BYTES).read_to_end(&mut bytes).map_err(unreadable)? == 0 {
                return Ok(());
            }
            take(&bytes)?;
        }
    }

    fn open(&self, range: Range<u64>) -> Result<impl Read, RunError> {
        let mut file = File::open(self.path).map_err(unreadable)?;
        file.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;
        Ok(file.take(range.end - range.start))
    }
}

type TakeBytes<'a> = dyn FnMut(&[u8]) -> Result<(), String> + 'a;

impl Drop for ResultsFile<'_> {
    fn drop(&mut self) {
        if let Some(own_date) = self.own_date.filter(|_| date(self.path) == Some(STALE)) {
            set_date(self.path, own_date);
        }
    }
}

fn date(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// Only the owner may set a date. For anybody else, the file's own date has to show a write.
fn set_date(path: &Path, date: SystemTime) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(date));
}

fn unreadable(error: io::Error) -> RunError {
    RunError::of("cannot read the results", &error)
}
