mod advice;
mod agreement;
mod ailments;
mod platform;
mod remedies;
