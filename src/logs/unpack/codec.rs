//! Decoders for Spark's compression framings, gzip, bzip2 and UTF-16.
//!
//! Each gives out everything before a fault, then fails: with `UnexpectedEof` if the data was cut.

use std::io::{self, BufRead, Cursor, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::logs::read::meter::{Meter, Work};

const LZ4_MAGIC: &[u8] = b"LZ4Block";
const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
/// The largest block that lz4-java can write. Spark's are 32 kB unless set otherwise.
const LARGEST_BLOCK: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::logs) enum Codec {
    Gzip,
    Bzip2,
    Zstd,
    Lz4,
    Snappy,
    Lzf,
    Utf16 { big_endian: bool },
}

impl Codec {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Bzip2,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'Z', b'V', 0 | 1, ..] => Self::Lzf,
            [0xff, 0xfe, ..] | [b'{', 0, b'"', 0, ..] => Self::Utf16 { big_endian: false },
            [0xfe, 0xff, ..] | [0, b'{', 0, b'"', ..] => Self::Utf16 { big_endian: true },
            _ if head.starts_with(LZ4_MAGIC) => Self::Lz4,
            _ if head.starts_with(SNAPPY_MAGIC) => Self::Snappy,
            _ => return None,
        })
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Utf16 { .. })
    }

    /// The window that the data at `head` asks for, if that is more than the decoder gives.
    pub fn refused_window(self, head: &[u8]) -> Option<u64> {
        match (self == Self::Zstd).then(|| FrameDecoder::new().reset(head))? {
            Err(FrameDecoderError::WindowSizeTooBig { requested, .. }) => Some(requested),
            _ => None,
        }
    }

    pub fn decoder<'a>(self, input: impl BufRead + 'a, meter: &'a Meter) -> Box<dyn Read + 'a> {
        let work = if self.is_text() { Work::TextByte } else { Work::PackedByte };
        let input = meter.charging(work, input);
        match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Zstd => Box::new(Zstd { input, meter, frame: FrameDecoder::new(), fault: None }),
            Self::Lz4 => blocks(input, lz4_block),
            Self::Snappy => blocks(input, snappy_block),
            Self::Lzf => blocks(input, lzf_block),
            Self::Utf16 { big_endian: true } => blocks(input, utf16_block::<true>),
            Self::Utf16 { big_endian: false } => blocks(input, utf16_block::<false>),
        }
    }
}

/// Spark closes a frame at every flush, and a running application's last frame is still open.
struct Zstd<'m, R: BufRead> {
    input: R,
    meter: &'m Meter,
    frame: FrameDecoder,
    fault: Option<ErrorKind>,
}

impl<R: BufRead> Zstd<'_, R> {
    fn advance(&mut self) -> Result<(), FrameDecoderError> {
        if !self.frame.is_finished() {
            self.meter.work(Work::ZstdBlock, 1);
            let one = BlockDecodingStrategy::UptoBlocks(1);
            return self.frame.decode_blocks(&mut self.input, one).map(drop);
        }
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                // A fault beneath shows again at the next read.
                let _ = io::copy(&mut (&mut self.input).take(length.into()), &mut io::sink());
                Ok(())
            }
            other => other,
        }
    }

    /// The decoder holds a window of output back until its frame ends, so this ends the frame.
    fn close_frame(&mut self) {
        const EMPTY_LAST_BLOCK_AND_CHECKSUM: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        let _ = self.frame.decode_blocks(EMPTY_LAST_BLOCK_AND_CHECKSUM, BlockDecodingStrategy::All);
    }
}

/// What was held back is work too, though nobody read it.
impl<R: BufRead> Drop for Zstd<'_, R> {
    fn drop(&mut self) {
        if !self.frame.is_finished() {
            self.close_frame();
        }
        self.meter.work(Work::UnpackedByte, self.frame.can_collect());
    }
}

impl<R: BufRead> Read for Zstd<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(fault) = self.fault {
                return Err(fault.into());
            }
            if self.frame.is_finished() && self.input.fill_buf()?.is_empty() {
                return Ok(0);
            }
            if self.advance().is_err() {
                let cut = self.input.fill_buf()?.is_empty();
                self.fault =
                    Some(if cut { ErrorKind::UnexpectedEof } else { ErrorKind::InvalidData });
                self.close_frame();
            }
        }
        self.frame.read(out)
    }
}

type NextBlock = fn(&mut dyn BufRead) -> io::Result<Vec<u8>>;

struct Blocks<R> {
    input: R,
    next: NextBlock,
    block: Cursor<Vec<u8>>,
}

fn blocks<'a>(input: impl BufRead + 'a, next: NextBlock) -> Box<dyn Read + 'a> {
    Box::new(Blocks { input, next, block: Cursor::default() })
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.input.fill_buf()?.is_empty() {
            self.block = Cursor::new((self.next)(&mut self.input)?);
        }
        self.block.read(out)
    }
}

/// lz4-java's block stream. An empty block ends a stream, and another may follow.
fn lz4_block(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let magic = array::<8>(input)?;
    let [token] = array(input)?;
    let packed_len = u32::from_le_bytes(array(input)?) as usize;
    let plain_len = u32::from_le_bytes(array(input)?) as usize;
    let _checksum = array::<4>(input)?;
    // LZ4 cannot expand more than 255-fold, so a larger claim is not given memory.
    if magic != LZ4_MAGIC || plain_len > LARGEST_BLOCK.min(packed_len.saturating_mul(255)) {
        return Err(invalid(()));
    }
    let packed = body(input, packed_len)?;
    match token >> 4 {
        1 => Ok(packed),
        2 => {
            let mut plain = vec![0; plain_len];
            let len = lz4_flex::block::decompress_into(&packed, &mut plain).map_err(invalid)?;
            if len == plain_len { Ok(plain) } else { Err(invalid(())) }
        }
        _ => Err(invalid(())),
    }
}

/// snappy-java's stream, whose header comes again where streams were joined.
fn snappy_block(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let lead = array::<4>(input)?;
    if SNAPPY_MAGIC.starts_with(&lead) {
        return array::<12>(input).map(|_rest_of_header| Vec::new());
    }
    let packed = body(input, u32::from_be_bytes(lead) as usize)?;
    // Nor can snappy expand more than 22-fold.
    if snap::raw::decompress_len(&packed).map_err(invalid)? > LARGEST_BLOCK.min(packed.len() * 22) {
        return Err(invalid(()));
    }
    snap::raw::Decoder::new().decompress_vec(&packed).map_err(invalid)
}

/// compress-lzf's chunks, each stored or compressed.
fn lzf_block(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let [b'Z', b'V', compressed @ (0 | 1), high, low] = array(input)? else {
        return Err(invalid(()));
    };
    let packed_len = u16::from_be_bytes([high, low]).into();
    if compressed == 0 {
        return body(input, packed_len);
    }
    let plain_len = u16::from_be_bytes(array(input)?).into();
    let plain = lzf::decompress(&body(input, packed_len)?, plain_len).map_err(invalid)?;
    if plain.len() == plain_len { Ok(plain) } else { Err(invalid(())) }
}

/// The standard library's decoder, since an encoding crate's tables would outweigh this reader.
fn utf16_block<const BIG_ENDIAN: bool>(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let unit = if BIG_ENDIAN { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut bytes = Vec::new();
    input.take(32 << 10).read_to_end(&mut bytes)?;
    let mut units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    if let Some(0xd800..0xdc00) = units.last() {
        units.extend(array(input).map(unit));
    }
    Ok(String::from_utf16_lossy(&units).into_bytes())
}

fn array<const N: usize>(input: &mut dyn BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn body(input: &mut dyn BufRead, len: usize) -> io::Result<Vec<u8>> {
    if len > LARGEST_BLOCK {
        return Err(invalid(()));
    }
    let mut bytes = Vec::with_capacity(len.min(64 << 10));
    let read = input.take(len as u64).read_to_end(&mut bytes)?;
    if read == len { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

fn invalid<Cause>(_: Cause) -> io::Error {
    ErrorKind::InvalidData.into()
}
