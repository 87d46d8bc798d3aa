//! Seeded tests that hold the library to brute force, and to the pixels of the plain program.

mod checker;
mod mappers;
mod optimiser;
mod oracle;
mod pixels;
mod programs;
mod sample;
