//! A Blob as a seekable stream, so that a file is never in memory whole. Works only in a worker.

use std::{
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

/// Each read of a Blob is a round trip to another process, so a long stretch is read in large steps.
const LONGEST_WINDOW: u64 = 8 << 20;

pub(super) struct BlobReader {
    blob: Blob,
    position: u64,
    /// The latest part to be read, and where it lies.
    window: (Uint8Array, Range<u64>),
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        Self { blob, position: 0, window: (Uint8Array::new_with_length(0), 0..0) }
    }

    fn len(&self) -> u64 {
        self.blob.size() as u64
    }

    /// The window doubles for as long as the reading goes straight on.
    fn move_window(&mut self, wanted: u64) -> Result<(), JsValue> {
        let Range { start, end } = self.window.1;
        let ahead = if end == self.position { (2 * (end - start)).min(LONGEST_WINDOW) } else { 0 };
        let end = self.position.saturating_add(wanted.max(ahead)).min(self.len());
        let slice = self.blob.slice_with_f64_and_f64(self.position as f64, end as f64)?;
        let bytes = Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(&slice)?.into());
        let end = self.position + u64::from(bytes.length());
        self.window = (bytes, self.position..end);
        Ok(())
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.len() {
            return Ok(0);
        }
        if !self.window.1.contains(&self.position) {
            self.move_window(buffer.len() as u64).map_err(|_| {
                io::Error::other("the browser could not read the file; has it changed?")
            })?;
        }
        let (bytes, Range { start, end }) = &self.window;
        let count = (end - self.position).min(buffer.len() as u64) as u32;
        let from = (self.position - start) as u32;
        bytes.subarray(from, from + count).copy_to(&mut buffer[..count as usize]);
        self.position += u64::from(count);
        Ok(count as usize)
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
