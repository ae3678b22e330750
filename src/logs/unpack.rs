//! Opens archives and codecs, judged by content, down to the engines' own files.

pub(super) mod codec;

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::rc::Rc;

use rawzip::CompressionMethod;

use super::{
    read::{
        Limit, LogError, ReadSeek, SNIFF_BYTES, Source, lenient, lines,
        meter::{Meter, Work},
        readers::{Log, Readers},
    },
    recording::{Gap, Recording},
};
use codec::Codec;

const SOURCE_BLOCK: u64 = 1 << 20;
/// The tar crate holds a member's long name and extended headers in memory.
const LARGEST_TAR_HEADER: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Log(Log),
    /// Events in an array, or each spread over several lines.
    Reformatted,
    Packed(Codec),
    Zip,
    Tar,
    Unsupported(&'static str),
    Other,
}

impl Format {
    pub fn of(head: &[u8]) -> Self {
        match head {
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => Self::Tar,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Unsupported("xz data"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Unsupported("a 7z archive"),
            [b'R', b'a', b'r', b'!', ..] => Self::Unsupported("a RAR archive"),
            [4, 0x22, 0x4d, 0x18, ..] => Self::Unsupported("an LZ4 frame, not Spark's own lz4"),
            _ => match Codec::of(head) {
                Some(codec) => Self::Packed(codec),
                None if let Some(log) = Log::of(head) => Self::Log(log),
                None if lines::is_json_of_events(head) => Self::Reformatted,
                None => Self::Other,
            },
        }
    }
}

/// What a stream lies inside.
#[derive(Clone, Copy, Default)]
struct Nesting {
    archives: u64,
    /// Since the innermost archive.
    codecs: u64,
    layers: usize,
}

pub(super) struct Unpacker<'m> {
    meter: &'m Meter,
    readers: Readers<'m>,
    /// Bytes unpacked at each depth, so that a `.tar.gz` of `.zstd` files is not counted thrice.
    unpacked: Vec<Rc<Cell<u64>>>,
    /// Files that may be logs but gave no event, and why.
    unopened: Vec<(String, LogError)>,
    /// What to say if no file holds an event.
    excuse: LogError,
}

impl<'m> Unpacker<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        let readers = Readers::new(meter);
        Self { meter, readers, unpacked: vec![], unopened: vec![], excuse: LogError::Empty }
    }

    pub fn source(
        &mut self,
        source: &Source,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), LogError> {
        let name = &source.name;
        self.meter.spend(Limit::Files, 1)?;
        let mut file = (source.open)().map_err(|cause| unreadable(name, &cause))?;
        let mut magic = Vec::new();
        let sniffed = (&mut file).take(4).read_to_end(&mut magic).and_then(|_| file.rewind());
        sniffed.map_err(|cause| unreadable(name, &cause))?;
        let mut file = Watched { file, name, meter: self.meter, consumed: 0, progress };
        if Format::of(&magic) == Format::Zip {
            self.zip(name, &mut file, Nesting::default())?;
        } else {
            self.layer(name, &mut buffered(file, source.len), Nesting::default())?;
        }
        self.meter.verdict()
    }

    pub fn finish(mut self) -> Result<Vec<Recording>, LogError> {
        match self.readers.files_read() {
            0 if self.unopened.is_empty() => Err(self.excuse),
            0 => Err(self.unopened.swap_remove(0).1),
            _ => self.readers.finish(self.unopened),
        }
    }

    /// Reads one stream, keeping whatever comes before a fault in it.
    fn layer(&mut self, name: &str, input: &mut dyn Read, at: Nesting) -> Result<(), LogError> {
        self.meter.check(Limit::Depth, at.archives.max(at.codecs))?;
        if self.unpacked.len() <= at.layers {
            self.unpacked.resize_with(at.layers + 1, Rc::default);
        }
        let unpacked = Rc::clone(&self.unpacked[at.layers]);
        let mut input = Guarded { input, meter: self.meter, unpacked, fault: None };
        let files_before = self.readers.files_read();
        self.stream(name, &mut input, Nesting { layers: at.layers + 1, ..at })?;
        self.meter.verdict()?;
        if let Some(fault) = input.fault {
            self.note_fault(name, fault, files_before);
        }
        Ok(())
    }

    fn stream(&mut self, name: &str, input: &mut Guarded, at: Nesting) -> Result<(), LogError> {
        let mut head = Vec::new();
        // A guarded stream does not fail: it ends.
        let _ = input.take(SNIFF_BYTES as u64).read_to_end(&mut head);
        let format = Format::of(&head);
        let mut input = BufReader::with_capacity(head.len() * 4, head.as_slice().chain(input));
        match format {
            Format::Log(log) => return self.readers.read(log, name, &mut input),
            Format::Packed(codec) => {
                self.meter.check(Limit::ZstdWindow, codec.refused_window(&head).unwrap_or(0))?;
                let at = Nesting { codecs: at.codecs + 1, ..at };
                return self.layer(name, &mut codec.decoder(input, self.meter), at);
            }
            Format::Zip => return self.inner_zip(name, &mut input, at),
            Format::Tar => return self.tar(name, &mut input, at),
            Format::Reformatted => self.excuse = LogError::NotOneEventALine,
            Format::Unsupported(format) => self.unsupported(name, format),
            Format::Other if head.is_empty() || is_litter(name) => {}
            Format::Other if self.excuse == LogError::Empty => {
                self.excuse = LogError::NotAnEventLog { name: lenient::short(name) };
            }
            Format::Other => {}
        }
        Ok(())
    }

    fn member(&mut self, name: &str, input: &mut dyn Read, at: Nesting) -> Result<(), LogError> {
        self.layer(name, input, Nesting { archives: at.archives + 1, codecs: 0, ..at })
    }

    /// A zip's directory is at its end, and a stream cannot seek.
    fn inner_zip(&mut self, name: &str, input: &mut dyn Read, at: Nesting) -> Result<(), LogError> {
        self.meter.check(Limit::Depth, at.archives + 1)?;
        let mut bytes = Vec::new();
        let _ = input.take(self.meter.bound(Limit::InnerZipBytes) + 1).read_to_end(&mut bytes);
        self.meter.check(Limit::InnerZipBytes, bytes.len() as u64)?;
        self.zip(name, &mut Cursor::new(bytes), at)
    }

    fn zip(&mut self, name: &str, file: &mut dyn ReadSeek, at: Nesting) -> Result<(), LogError> {
        let files_before = self.readers.files_read();
        if self.zip_members(name, file, at).is_none() {
            self.note_fault(name, ErrorKind::InvalidData, files_before);
        }
        self.meter.verdict()
    }

    /// Gives `None` if the archive is damaged or reading was refused.
    fn zip_members(&mut self, name: &str, file: &mut dyn ReadSeek, at: Nesting) -> Option<()> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let Ok(archive) = rawzip::ZipArchive::from_seekable(file, &mut buffer) else {
            self.unopened.push((name.into(), LogError::CutZip { name: lenient::short(name) }));
            return Some(());
        };
        // Members that overlap would have the same bytes unpacked again and again.
        let mut unclaimed = archive.directory_offset();
        let mut headers = archive.entries(&mut buffer);
        while let Some(header) = headers.next_entry().ok()? {
            self.meter.spend(Limit::Files, 1).map_err(|over| self.meter.refuse(over)).ok()?;
            unclaimed = unclaimed.checked_sub(header.compressed_size_hint())?;
            let path = member_path(name, header.file_path().as_ref());
            let entry = archive.get_entry(header.wayfinder()).ok()?;
            let packed = buffered(entry.reader(), header.compressed_size_hint());
            let plain: Box<dyn Read> = match header.compression_method() {
                _ if header.flags().is_encrypted() => {
                    self.unsupported(&path, "encrypted");
                    continue;
                }
                CompressionMethod::STORE => Box::new(packed),
                CompressionMethod::DEFLATE => {
                    let packed = self.meter.charging(Work::PackedByte, packed);
                    Box::new(flate2::bufread::DeflateDecoder::new(packed))
                }
                _ => {
                    self.unsupported(&path, "zipped with something other than deflate");
                    continue;
                }
            };
            let read = self.member(&path, &mut entry.verifying_reader(plain), at);
            read.map_err(|refusal| self.meter.refuse(refusal)).ok()?;
        }
        Some(())
    }

    fn tar(&mut self, name: &str, input: &mut dyn Read, at: Nesting) -> Result<(), LogError> {
        let files_before = self.readers.files_read();
        if let Err(fault) = self.tar_members(name, input, at) {
            self.note_fault(name, fault.kind(), files_before);
        }
        self.meter.verdict()
    }

    fn tar_members(&mut self, name: &str, input: &mut dyn Read, at: Nesting) -> io::Result<()> {
        let allowance = Cell::new(LARGEST_TAR_HEADER);
        for entry in tar::Archive::new(Rationed { input, allowance: &allowance }).entries()? {
            let mut entry = entry?;
            self.meter.spend(Limit::Files, 1).map_err(|over| self.meter.refuse(over))?;
            if entry.header().entry_type().is_file() {
                allowance.set(u64::MAX);
                let path = member_path(name, &entry.path_bytes());
                self.member(&path, &mut entry, at).map_err(|refusal| self.meter.refuse(refusal))?;
                io::copy(&mut entry, &mut io::sink())?;
            }
            allowance.set(LARGEST_TAR_HEADER);
        }
        Ok(())
    }

    fn unsupported(&mut self, name: &str, format: &'static str) {
        self.unopened
            .push((name.into(), LogError::Unsupported { name: lenient::short(name), format }));
    }

    fn note_fault(&mut self, name: &str, fault: ErrorKind, files_before: usize) {
        let (path, name) = (name.into(), lenient::short(name));
        if self.readers.files_read() == files_before {
            self.unopened.push((path, LogError::Damaged { name }));
        } else if fault == ErrorKind::UnexpectedEof {
            self.readers.note(Gap::Truncated);
        } else {
            self.readers.note(Gap::DamagedFile { name });
        }
    }
}

/// Hidden files: checksums, `.DS_Store` and macOS's resource forks.
pub(crate) fn is_litter(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|file| file.starts_with('.'))
}

/// Members lie beside their archive, so that parts of one log zipped one by one still meet.
fn member_path(archive: &str, member: &[u8]) -> String {
    let folder = archive.rfind('/').map_or("", |slash| &archive[..=slash]);
    let member = &member[member.len().saturating_sub(1024)..];
    format!("{folder}{}", String::from_utf8_lossy(member).replace('\\', "/"))
}

fn buffered(input: impl Read, len: u64) -> impl BufRead {
    BufReader::with_capacity(len.clamp(4096, SOURCE_BLOCK) as usize, input)
}

fn unreadable(name: &str, cause: &io::Error) -> LogError {
    LogError::Unreadable { name: lenient::short(name), cause: cause.to_string() }
}

/// A source, reporting progress. Its failure is a refusal: a retry may well give the whole log.
struct Watched<'a> {
    file: Box<dyn ReadSeek>,
    name: &'a str,
    meter: &'a Meter,
    consumed: u64,
    progress: &'a mut dyn FnMut(u64),
}

impl Read for Watched<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(out).map_err(|cause| match cause.kind() {
            ErrorKind::Interrupted => cause,
            _ => self.meter.refuse(unreadable(self.name, &cause)),
        })?;
        self.meter.given(count);
        self.consumed += count as u64;
        (self.progress)(self.consumed);
        Ok(count)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// A counted stream that ends at its first fault, or once the meter holds a refusal.
struct Guarded<'a> {
    input: &'a mut dyn Read,
    meter: &'a Meter,
    unpacked: Rc<Cell<u64>>,
    fault: Option<ErrorKind>,
}

impl Read for Guarded<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.fault.is_none() && self.meter.verdict().is_ok() {
            match self.input.read(out) {
                Ok(count) => {
                    self.meter.work(Work::UnpackedByte, count);
                    self.unpacked.set(self.unpacked.get() + count as u64);
                    match self.meter.check(Limit::UnpackedBytes, self.unpacked.get()) {
                        Ok(()) => return Ok(count),
                        Err(over) => drop(self.meter.refuse(over)),
                    }
                }
                Err(fault) if fault.kind() == ErrorKind::Interrupted => {}
                Err(fault) => self.fault = Some(fault.kind()),
            }
        }
        Ok(0)
    }
}

/// A stream that fails once it has given out its allowance.
struct Rationed<'a> {
    input: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(out)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or(ErrorKind::InvalidData)?);
        Ok(count)
    }
}
