//! A Blob as a seekable stream, so that a file is never in memory whole. Works only in a worker.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

pub(super) struct BlobReader {
    blob: Blob,
    position: u64,
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        Self { blob, position: 0 }
    }

    fn len(&self) -> u64 {
        self.blob.size() as u64
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.position.saturating_add(buffer.len() as u64).min(self.len());
        if end <= self.position {
            return Ok(0);
        }
        let slice = self.blob.slice_with_f64_and_f64(self.position as f64, end as f64);
        let bytes =
            slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice)).map_err(
                |_| io::Error::other("the browser could not read the file; has it changed?"),
            )?;
        let bytes = Uint8Array::new(&bytes);
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The Blob's first `most` bytes, or all if it has fewer.
pub(super) fn first_bytes(blob: &Blob, most: usize) -> Result<Vec<u8>, crate::error::Error> {
    let mut bytes = vec![0; most.min(blob.size() as usize)];
    let read = BlobReader::new(blob.clone()).read_exact(&mut bytes);
    read.map(|()| bytes).map_err(|error| crate::error::Error::new(error.to_string()))
}
