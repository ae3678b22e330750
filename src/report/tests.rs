mod agreement;
mod from_log;
mod pool;
mod words;
