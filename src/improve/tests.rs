mod advice;
mod agreement;
mod remedies;
